"""The small pieces that the views are built from."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextOption, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from sayso.ui import markup


class TextBlock(QTextBrowser):
    """Selectable text that wraps anywhere, and is as tall as it needs to be."""

    def __init__(self, html: str = "", name: str = "") -> None:
        super().__init__()
        self.setObjectName(name)
        self.setOpenLinks(False)
        self.anchorClicked.connect(_open)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(22)
        self.document().setDefaultStyleSheet(markup.stylesheet())
        self.set(html)

    def set(self, html: str) -> None:
        self._heights: dict[int, int] = {}
        self.setHtml(html)
        self.updateGeometry()

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            document = self.document()
            shown_at = document.textWidth()
            document.setTextWidth(width)
            self._heights[width] = math.ceil(document.size().height())
            if shown_at != width and self.isVisible():
                document.setTextWidth(shown_at)
        return self._heights[width]

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Scroller(QScrollArea):
    """A column that keeps to its end as it grows, unless the reader has scrolled away."""

    def __init__(self, margins: tuple[int, int, int, int], spacing: int) -> None:
        super().__init__()
        self.page = QWidget()
        self.page.setObjectName("page")
        self.column = QVBoxLayout(self.page)
        self.column.setContentsMargins(*margins)
        self.column.setSpacing(spacing)
        self.column.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setWidget(self.page)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.follows = True
        bar = self.verticalScrollBar()
        bar.actionTriggered.connect(lambda _: setattr(self, "follows", bar.sliderPosition() >= bar.maximum()))
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end) if self.follows else None)


def label(text: str = "", name: str = "") -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(name)
    return widget


def button(text: str, action: Callable[[], object], name: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setObjectName(name)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.clicked.connect(lambda: action())
    return widget


def row(*widgets: QWidget | None, spacing: int = 8) -> QFrame:
    """None is a stretch. Text takes the room that is left, and the rest keep to its first line."""
    frame = QFrame()
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, frame)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    has_text = any(isinstance(widget, TextBlock) for widget in widgets)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        elif isinstance(widget, TextBlock) or not has_text:
            layout.addWidget(widget, int(has_text))
        else:
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignTop)
    return frame


def panel(*widgets: QWidget) -> QFrame:
    frame = QFrame()
    frame.setObjectName("panel")
    layout = QVBoxLayout(frame)
    layout.setContentsMargins(14, 12, 14, 12)
    layout.setSpacing(7)
    for widget in widgets:
        layout.addWidget(widget)
    return frame


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def _open(url: QUrl) -> None:
    # A link in an answer must not start a program or open a local file.
    if url.scheme() in ("http", "https", "mailto"):
        QDesktopServices.openUrl(url)
