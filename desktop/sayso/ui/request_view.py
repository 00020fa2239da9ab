"""The request at the head of a turn, which a click or Enter corrects."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QWidget

from sayso.ui.glyphs import Glyph
from sayso.ui.text_block import TextBlock
from sayso.ui.widgets import Line, row
from sayso_agent.history import Attachment


class RequestView(TextBlock):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__(name="request")
        self.whole = ""

    def ask(self, text: str) -> None:
        self.whole = text
        self.set(text if len(text) <= 600 else f"{text[:400]} … {text[-200:]}")
        self.setVisible(bool(text))

    def offer_correction(self, offered: bool) -> None:
        self.setProperty("correctable", offered)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if offered else Qt.FocusPolicy.ClickFocus)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if offered else Qt.CursorShape.ArrowCursor)
        self.setToolTip("Click to correct" * offered)
        self.setAccessibleDescription("Press Enter to correct this request" * offered)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and self.property("correctable"):
            self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.property("correctable"):
            self.chosen.emit()
        else:
            super().keyPressEvent(event)


def chip(attachment: Attachment, *more: QWidget) -> QFrame:
    glyph, name = Glyph("image" if attachment.image else "file", "accent"), Line(attachment.name)
    name.setMaximumWidth(220)
    return row(glyph, name, *more, spacing=5, margins=(7, 3, 3 if more else 9, 3), name="chip")


def chips(attachments: Sequence[Attachment]) -> QFrame:
    return row(*map(chip, attachments), None, spacing=6)
