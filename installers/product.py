"""What the packages for all systems share: where they are built, and the icon."""

from pathlib import Path

from sayso_assets import FOLDER

ROOT = Path(__file__).resolve().parent.parent
HERE, BUILD = ROOT / "installers", ROOT / "build"
ICON = FOLDER / "icon.svg"


def icon(kind: str, pixels: int) -> Path:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader, path = QImageReader(str(ICON)), BUILD / f"sayso.{kind}"
    reader.setScaledSize(QSize(pixels, pixels))
    BUILD.mkdir(exist_ok=True)
    if not reader.read().save(str(path)):
        raise SystemExit(f"Qt could not write {path}.")
    return path
