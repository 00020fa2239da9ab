# Installs whatever is missing, with no administrator, and runs `sayso` with these arguments.
# It talks on standard error only, so that the program's own output stays clean.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'  # Windows PowerShell's progress bar slows a download tenfold.
$Root = Split-Path -Parent $PSScriptRoot
$Venv = Join-Path $Root '.venv'

function Get-Uv {
    $found = Get-Command uv -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
    if ($found) { return $found.Source }
    $folder = Join-Path $Root '.uv'
    $uv = Join-Path $folder 'uv.exe'
    if (-not [IO.File]::Exists($uv)) {
        $version = [regex]::Match([IO.File]::ReadAllText("$Root\constraints.txt"), '(?m)^uv==(\S+)').Groups[1].Value
        $release = $env:UV_DOWNLOAD_URL  # The name that uv's own installer gives to a mirror.
        if (-not $release) { $release = "https://github.com/astral-sh/uv/releases/download/$version" }
        [Console]::Error.WriteLine("Fetching uv, which installs Python and the rest, from $release.")
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        $zip = Invoke-WebRequest -UseBasicParsing "$release/uv-x86_64-pc-windows-msvc.zip"
        $entry = [IO.Compression.ZipArchive]::new($zip.RawContentStream).GetEntry('uv.exe')
        [void][IO.Directory]::CreateDirectory($folder)
        [IO.Compression.ZipFileExtensions]::ExtractToFile($entry, "$uv.part", $true)
        [IO.File]::Move("$uv.part", $uv)
    }
    return $uv
}

# It does nothing until the checkout moves or its dependencies change.
function Install-Sayso {
    $wanted = $Root + [IO.File]::ReadAllText("$Root\pyproject.toml") + [IO.File]::ReadAllText("$Root\constraints.txt")
    $stamp = Join-Path $Venv 'installed'
    if ([IO.File]::Exists($stamp) -and [IO.File]::ReadAllText($stamp) -ceq $wanted) { return }
    [Console]::Error.WriteLine("Installing Sayso in $Venv. This takes a minute or two, once.")
    $uv = Get-Uv
    # x86-64 even on Arm, for which CTranslate2 has no wheels.
    & $uv venv --quiet --clear --python 'cpython->=3.11,<3.15-windows-x86_64-none' $Venv
    if ($LASTEXITCODE) { throw 'uv could not set up Python.' }
    & $uv pip install --quiet --directory $Root --python $Venv --compile-bytecode -c constraints.txt -e .
    if ($LASTEXITCODE) { throw 'uv could not install the packages.' }
    # The speech runtimes need Visual C++'s libraries, whose own installer needs an administrator. Qt brings a copy.
    if (-not [IO.File]::Exists("$env:SystemRoot\System32\msvcp140_1.dll")) {
        $line = "import os, sys; os.add_dll_directory(os.path.join(sys.prefix, 'Lib', 'site-packages', 'shiboken6'))"
        [IO.File]::WriteAllText("$Venv\Lib\site-packages\visual_cpp.pth", $line)
    }
    [IO.File]::WriteAllText($stamp, $wanted)
}

try {
    Install-Sayso
} catch {
    [Console]::Error.WriteLine("Sayso could not be installed: $_")
    [Console]::Error.WriteLine('Check the connection, quit Sayso if it is running, and run this again.')
    exit 1
}

# Run at a prompt, this script shares its variables with the user's shell.
$before = $env:SAYSO_ENV_FILE, $env:SAYSO_COMMAND
try {
    if (-not $env:SAYSO_ENV_FILE -and [IO.File]::Exists("$Root\.env")) { $env:SAYSO_ENV_FILE = "$Root\.env" }
    $env:SAYSO_COMMAND = "powershell -ExecutionPolicy Bypass -File `"$PSCommandPath`""
    $ErrorActionPreference = 'Continue'  # Or a redirected line of standard error would end the run.
    & "$Venv\Scripts\sayso.exe" @args
    exit $LASTEXITCODE
} finally {
    $env:SAYSO_ENV_FILE, $env:SAYSO_COMMAND = $before
}
