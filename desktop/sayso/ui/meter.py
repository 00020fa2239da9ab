"""The level meter: the last moments of the voice, as bars."""

from collections import deque

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from sayso.ui import theme

_PITCH, _WIDTH, _HEIGHT = 5, 3, 22


class Meter(QWidget):
    def __init__(self, bars: int = 9) -> None:
        super().__init__()
        self._levels = deque([0.0] * bars, bars)
        self.is_live = False
        self.setFixedSize(bars * _PITCH, _HEIGHT)
        self.setAccessibleName("Voice level")

    def add(self, level: float) -> None:
        self._levels.append(level)
        self.is_live = True
        self.update()

    def rest(self) -> None:
        self._levels.extend([0.0] * len(self._levels))
        self.is_live = False
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.current().accent if self.is_live else theme.current().quiet))
            for index, level in enumerate(self._levels):
                height = _WIDTH + level**2 * (_HEIGHT - _WIDTH)
                painter.drawRoundedRect(QRectF(index * _PITCH, (_HEIGHT - height) / 2, _WIDTH, height), 1.5, 1.5)
