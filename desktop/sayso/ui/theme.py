"""Colours, styles and the app's icon, light or dark as the system is."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from sayso_assets import FOLDER

BRAND = "#6552e8"  # As it stands in icon.svg.


@dataclass(frozen=True)
class Theme:
    surface: str
    side: str
    raised: str
    field: str
    line: str
    text: str
    quiet: str
    accent: str
    tint: str
    good: str
    bad: str
    code_style: str


LIGHT = Theme(
    surface="#ffffff",
    side="#f8f8fb",
    raised="#f5f5f8",
    field="#ffffff",
    line="#e3e3ea",
    text="#1b1b21",
    quiet="#696976",
    accent=BRAND,
    tint="#edeafd",
    good="#147d44",
    bad="#c93035",
    code_style="friendly",
)
DARK = Theme(
    surface="#1d1d22",
    side="#18181c",
    raised="#26262d",
    field="#1d1d22",
    line="#373741",
    text="#ededf2",
    quiet="#9d9daa",
    accent="#a195ff",
    tint="#2f2b4b",
    good="#4fd08a",
    bad="#ff7b7f",
    code_style="github-dark",
)


def current() -> Theme:
    app = QApplication.instance()
    return DARK if app and app.property("dark") else LIGHT


def apply(app: QApplication, choice: str) -> None:
    font = app.font()
    font.setPointSizeF(max(font.pointSizeF(), 10.5))  # It is read at a glance, from wherever the eyes were.
    app.setFont(font)
    app.setStyle("Fusion")
    app.styleHints().colorSchemeChanged.connect(lambda: choose(app.property("choice")))
    choose(choice)


def choose(choice: str) -> None:
    app = cast(QApplication, QApplication.instance())
    is_dark = choice == "dark" or (choice == "system" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    app.setProperty("choice", choice)
    if is_dark == app.property("dark"):
        return
    app.setProperty("dark", is_dark)
    colours, size = current(), app.font().pointSizeF()
    palette = QPalette(QColor(colours.raised), QColor(colours.surface))  # For Qt's own dialogs.
    palette.setColor(QPalette.ColorRole.Base, colours.field)
    palette.setColor(QPalette.ColorRole.Highlight, colours.accent)
    app.setPalette(palette)
    sizes = {"small": f"{size * 0.9:.1f}pt", "large": f"{size * 1.5:.1f}pt"}
    app.setStyleSheet(Template((FOLDER / "style.qss").read_text()).substitute(asdict(colours) | sizes))


@cache
def icon(colour: str = BRAND) -> QIcon:
    pixmap = QPixmap()
    pixmap.loadFromData((FOLDER / "icon.svg").read_text().replace(BRAND, colour).encode())
    return QIcon(pixmap)
