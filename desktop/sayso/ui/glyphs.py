"""The line icons, drawn in the theme's colours at the screen's own resolution."""

from functools import cache

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from sayso.ui import theme
from sayso_assets import FOLDER

SIZE = 16


def draw(widget: QWidget, name: str, colour: str, left: float) -> None:
    """Halfway down the widget. `colour` is one of the theme's."""
    with QPainter(widget) as painter:
        place = QRectF(left, (widget.height() - SIZE) // 2, SIZE, SIZE)
        _sheet(getattr(theme.current(), colour)).render(painter, name, place)


@cache
def _sheet(colour: str) -> QSvgRenderer:
    return QSvgRenderer((FOLDER / "glyphs.svg").read_text().replace("currentColor", colour).encode())


class Glyph(QWidget):
    """As high as a line of text, to stand beside one."""

    def __init__(self, name: str, colour: str = "quiet", meaning: str = "") -> None:
        super().__init__()
        self.setFixedSize(SIZE, max(SIZE, self.fontMetrics().height()))
        self.set(name, colour, meaning)

    def set(self, name: str, colour: str, meaning: str = "") -> None:
        self._name, self._colour = name, colour
        self.setAccessibleName(meaning)
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        draw(self, self._name, self._colour, 0)


def mark(ok: bool) -> Glyph:
    return Glyph("done", "good", "Done") if ok else Glyph("failed", "bad", "Failed")
