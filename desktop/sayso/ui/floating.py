"""A rounded window that floats above the others, and as a rule never takes the keyboard."""

import os

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QBitmap,
    QColor,
    QCursor,
    QGuiApplication,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QResizeEvent,
    QScreen,
)
from PySide6.QtWidgets import QWidget

from sayso.ui import theme

PILL_HEIGHT = 50
_RADIUS = 16


def active_screen() -> QScreen:
    return QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()


class Floating(QWidget):
    def __init__(self, title: str, *, takes_keyboard: bool = False) -> None:
        kind = Qt.WindowType
        flags = kind.FramelessWindowHint | kind.WindowStaysOnTopHint
        flags |= kind.Dialog if takes_keyboard else kind.Tool | kind.WindowDoesNotAcceptFocus
        if os.environ.get("WAYLAND_DISPLAY") and not takes_keyboard:
            flags |= kind.X11BypassWindowManagerHint
        super().__init__(None, flags)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not takes_keyboard)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setWindowTitle(title)

    def resizeEvent(self, _: QResizeEvent) -> None:
        """With no compositor, the corners would be black."""
        mask = QBitmap(self.size())
        mask.clear()
        with QPainter(mask) as painter:
            painter.fillPath(self._outline(0), Qt.GlobalColor.color1)
        self.setMask(mask)

    def _outline(self, inset: float) -> QPainterPath:
        radius = self.height() / 2 if self.height() <= PILL_HEIGHT else _RADIUS
        path = QPainterPath()
        path.addRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), radius, radius)
        return path

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().line))  # The mask is coarser than the outline.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.current().line))
            painter.setBrush(QColor(theme.current().surface))
            painter.drawPath(self._outline(0.5))
