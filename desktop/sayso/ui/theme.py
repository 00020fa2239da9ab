"""Colours, styles and icons, light or dark as the system is."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QApplication

from sayso_assets import FOLDER

BRAND = "#6552e8"  # As it stands in icon.svg.


@dataclass(frozen=True)
class Theme:
    surface: str
    raised: str
    line: str
    text: str
    quiet: str
    accent: str
    good: str
    bad: str
    code_style: str


LIGHT = Theme("#ffffff", "#f4f4f7", "#e2e2e9", "#1b1b21", "#6c6c79", BRAND, "#178a4c", "#cf3338", "friendly")
DARK = Theme("#1d1d22", "#28282f", "#393943", "#ededf2", "#9d9daa", "#a195ff", "#4fd08a", "#ff7b7f", "github-dark")


def current() -> Theme:
    app = QApplication.instance()
    return DARK if app and app.property("dark") else LIGHT


def apply(app: QApplication, choice: str) -> None:
    def restyle() -> None:
        scheme = app.styleHints().colorScheme()
        app.setProperty("dark", choice == "dark" or (choice == "system" and scheme == Qt.ColorScheme.Dark))
        app.setStyleSheet(Template((FOLDER / "style.qss").read_text()).substitute(asdict(current())))

    font = app.font()
    font.setPointSizeF(max(font.pointSizeF(), 10.5))  # It is read at a glance, from wherever the eyes were.
    app.setFont(font)
    app.setStyle("Fusion")
    app.styleHints().colorSchemeChanged.connect(restyle)
    restyle()


@cache
def icon(colour: str = BRAND) -> QIcon:
    pixmap = QPixmap()
    pixmap.loadFromData((FOLDER / "icon.svg").read_text().replace(BRAND, colour).encode())
    return QIcon(pixmap)
