"""The app bundle's facts, and its disk image."""

import platform
import subprocess
import tempfile
from pathlib import Path

from sayso import __version__
from sayso.platform.launcher_macos import _FACTS

FACTS = _FACTS | {"CFBundleExecutable": "sayso", "LSMinimumSystemVersion": "14.0", "NSHighResolutionCapable": True}


def pack(frozen: Path, dist: Path, quick: bool) -> list[Path]:
    image = dist / f"Sayso-{__version__}-macos-{platform.machine()}.dmg"
    with tempfile.TemporaryDirectory(dir=frozen) as stage:
        subprocess.run(["ditto", frozen / "Sayso.app", Path(stage, "Sayso.app")], check=True)  # Keeps the signature.
        Path(stage, "Applications").symlink_to("/Applications")
        options = ["-volname", "Sayso", "-fs", "HFS+", "-format", "ULFO" if quick else "ULMO", "-ov"]
        subprocess.run(["hdiutil", "create", "-srcfolder", stage, *options, image], check=True)
    return [image]
