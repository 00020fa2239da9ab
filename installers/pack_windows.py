"""The Windows installer."""

import os
import shutil
import subprocess
from pathlib import Path

from product import HERE, icon
from sayso import __version__


def pack(frozen: Path, dist: Path, quick: bool) -> list[Path]:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (makensis := shutil.which("makensis") or shutil.which("makensis", path=usual)):
        raise SystemExit("The installer is made by NSIS, which is not installed. Run `winget install NSIS.NSIS`.")
    setup = dist / f"Sayso-{__version__}-windows-setup.exe"
    values = {
        "VERSION": __version__,
        "PROGRAM": frozen / "sayso",
        "ICON": icon("ico", 256),
        "SETUP": setup,
        "COMPRESSOR": "zlib" if quick else "lzma",
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    subprocess.run([makensis, "-V2", "-WX", *definitions, HERE / "sayso.nsi"], check=True)
    return [setup]
