# Builds each system's packages, installs them, runs the sample and uninstalls them.
name: Packages

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["installers/**", "pyproject.toml", "constraints.txt", ".github/workflows/packages.yml"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # An old Ubuntu, since a package needs at least the C library that it was built with.
        os: [ubuntu-22.04, windows-2022, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install the build tools
        run: |
          python -m venv .venv
          bin=$(python -c 'import os; print(os.path.abspath(".venv/Scripts" if os.name == "nt" else ".venv/bin"), end="")')
          "$bin/python" -m pip install -c constraints.txt -e ".[package]"
          echo "$bin" >> "$GITHUB_PATH"
      - name: Install the libraries that the archive carries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python -m sayso.platform.libraries desktop | xargs sudo apt-get install -y xvfb
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - run: python installers/build.py

      - name: Try the Debian package and the archive
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run -a python installers/check.py /usr/bin/sayso --app /usr/bin/sayso
          /usr/bin/sayso ask "add tea to my shopping list"
          sudo apt-get purge -y sayso
          test ! -e /opt/sayso

          tar -xf dist/*.tar.xz -C "$RUNNER_TEMP"
          sh "$RUNNER_TEMP"/sayso-*/install.sh
          xvfb-run -a python installers/check.py ~/.local/bin/sayso --app ~/.local/bin/sayso
          ~/.local/bin/sayso ask "what is on my shopping list" | grep tea
          sh ~/.local/lib/sayso/uninstall.sh
          test ! -e ~/.local/lib/sayso
          test -e ~/.local/share/sayso/sayso.db

      - name: Try the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $folder = "$env:LOCALAPPDATA\Programs\Sayso"
          Start-Process (Get-Item dist\*.exe) /S -Wait
          python installers\check.py "$folder\sayso.exe" --app "$folder\saysow.exe"
          & "$folder\sayso.exe" ask "add tea to my shopping list"
          Start-Process "$folder\uninstall.exe" /S -Wait
          if (Test-Path $folder) { throw "The program is still there." }
          if (-not (Test-Path "$env:LOCALAPPDATA\sayso\sayso.db")) { throw "The data is gone." }

      - name: Try the disk image
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg -nobrowse -mountpoint "$RUNNER_TEMP/image"
          ditto "$RUNNER_TEMP/image/Sayso.app" /Applications/Sayso.app
          hdiutil detach "$RUNNER_TEMP/image"
          app=/Applications/Sayso.app
          codesign --verify --deep --strict $app
          plutil -extract NSMicrophoneUsageDescription raw $app/Contents/Info.plist
          test "$(plutil -extract LSUIElement raw $app/Contents/Info.plist)" = true
          python installers/check.py $app/Contents/MacOS/sayso --app $app/Contents/MacOS/sayso

      - uses: actions/upload-artifact@v4
        with:
          name: sayso-${{ runner.os }}
          path: dist/*
          compression-level: 0
          if-no-files-found: error

  checkout-on-windows:
    runs-on: windows-2022
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Run the README's line
        shell: cmd
        run: powershell -ExecutionPolicy Bypass -File installers\run.ps1 ask --audio sample
