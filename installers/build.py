"""Builds this system's packages in dist/. Run it with a Python that has Sayso's `package` extra."""

import argparse
import subprocess
import sys

import pack_linux
import pack_macos
import pack_windows
from product import BUILD, HERE, ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="compress lightly")
    quick = parser.parse_args().quick
    frozen, dist = BUILD / "frozen", ROOT / "dist"
    folders = ["--distpath", str(frozen), "--workpath", str(BUILD / "work")]
    subprocess.run([sys.executable, "-m", "PyInstaller", "--noconfirm", *folders, str(HERE / "sayso.spec")], check=True)
    dist.mkdir(exist_ok=True)
    pack = {"win32": pack_windows.pack, "darwin": pack_macos.pack}.get(sys.platform, pack_linux.pack)
    for package in pack(frozen, dist, quick):
        print(f"{package} ({package.stat().st_size / 1e6:.0f} MB)")


if __name__ == "__main__":
    main()
