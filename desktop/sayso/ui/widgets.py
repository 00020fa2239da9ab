"""The small pieces that the views are built from."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from sayso.ui import glyphs
from sayso.ui.text_block import TextBlock

Margins = tuple[int, int, int, int]
_NONE = (0, 0, 0, 0)


class Flow(QWidget):
    """A column of text. Asked for its best size, Qt would wrap all that text at a width that it never has."""

    def __init__(self, margins: Margins, spacing: int) -> None:
        super().__init__()
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(*margins)
        self.column.setSpacing(spacing)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()


class Scroller(QScrollArea):
    """A column that, if it `follows`, keeps to its end as it grows, unless the reader has scrolled away."""

    def __init__(self, margins: Margins, spacing: int, *, follows: bool = True) -> None:
        super().__init__()
        page, content = Flow(_NONE, 0), Flow(margins, spacing)
        page.setObjectName("page")
        page.column.addWidget(content)
        page.column.addStretch(1)
        self.column = content.column
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.follows = follows
        if follows:
            self.verticalScrollBar().actionTriggered.connect(self._scrolled)
            self.verticalScrollBar().rangeChanged.connect(self._grown)

    def _scrolled(self) -> None:
        self.follows = self.verticalScrollBar().sliderPosition() >= self.verticalScrollBar().maximum()

    def _grown(self, _: int, end: int) -> None:
        if self.follows:
            self.verticalScrollBar().setValue(end)


class Line(QLabel):
    """One line, which gives way at its end where room is short."""

    def __init__(self, text: str = "", name: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(name)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
            painter.drawText(self.rect(), self.alignment(), text)


class GlyphButton(QPushButton):
    """A glyph alone, whose `meaning` is its name and its tip."""

    def __init__(self, glyph: str, meaning: str, action: Callable[[], object], name: str = "", size: int = 30) -> None:
        super().__init__()
        self.set(glyph, meaning)
        self.setFixedSize(size, size)
        _prepare(self, action, name)

    def set(self, glyph: str, meaning: str) -> None:
        self._glyph = glyph
        self.setAccessibleName(meaning)
        self.setToolTip(meaning)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colour = "surface" if self.objectName() == "main" and self.isEnabled() else "quiet"
        glyphs.draw(self, self._glyph, colour, (self.width() - glyphs.SIZE) // 2)


class Entry(QPushButton):
    """A glyph and a line, as in a sidebar."""

    def __init__(self, glyph: str, text: str, action: Callable[[], object]) -> None:
        super().__init__(text)
        self._glyph = glyph
        _prepare(self, action, "entry")

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        glyphs.draw(self, self._glyph, "accent" if self.isChecked() else "quiet", 10)


def label(text: str = "", name: str = "", *, centred: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(name)
    if centred:
        widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
        widget.setWordWrap(True)
    return widget


def button(text: str, action: Callable[[], object], name: str = "", about: str = "") -> QPushButton:
    """`about` tells it from others with the same text, for those who cannot see where it stands."""
    widget = QPushButton(text)
    widget.setAccessibleName(f"{text}: {about}" if about else "")
    _prepare(widget, action, name)
    return widget


def _prepare(widget: QPushButton, action: Callable[[], object], name: str) -> None:
    widget.setObjectName(name)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the cursor where it was.
    widget.setAutoDefault(True)  # Enter presses it, as Space does.
    widget.clicked.connect(lambda: action())


def row(*widgets: QWidget | None, spacing: int = 8, margins: Margins = _NONE, name: str = "") -> QFrame:
    """None is a stretch. Text takes the room that is left, and the rest keep to its first line."""
    frame, layout = _frame(QBoxLayout.Direction.LeftToRight, spacing, margins, name)
    has_text = any(isinstance(widget, TextBlock) for widget in widgets)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        elif isinstance(widget, TextBlock) or not has_text:
            layout.addWidget(widget, int(has_text))
        else:
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignTop)
    return frame


def column(*widgets: QWidget | None, spacing: int = 8, margins: Margins = _NONE, name: str = "") -> QFrame:
    frame, layout = _frame(QBoxLayout.Direction.TopToBottom, spacing, margins, name)
    for widget in widgets:
        layout.addStretch() if widget is None else layout.addWidget(widget)
    return frame


def _frame(direction: QBoxLayout.Direction, spacing: int, margins: Margins, name: str) -> tuple[QFrame, QBoxLayout]:
    frame = QFrame()
    frame.setObjectName(name)
    layout = QBoxLayout(direction, frame)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    return frame, layout


def layout_of(frame: QWidget) -> QBoxLayout:
    layout = frame.layout()
    assert isinstance(layout, QBoxLayout)
    return layout


def panel(*widgets: QWidget) -> QFrame:
    return column(*widgets, spacing=9, margins=(14, 12, 14, 12), name="panel")


def rule() -> QFrame:
    return column(name="rule")


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)


def announce(widget: QWidget, text: str) -> None:
    """Has a screen reader say it, although the focus is elsewhere."""
    if text and QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))
