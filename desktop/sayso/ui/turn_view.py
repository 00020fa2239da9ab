"""One turn, drawn from its events. The popup shows one of these, and the typed window a column of them."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QVBoxLayout, QWidget

from sayso.events import Cancelled, Event, Failed, Started, as_launched
from sayso.ui import markup
from sayso.ui.cards import error_card, question_card
from sayso.ui.remote import Remote
from sayso.ui.widgets import TextBlock, button, discard, label, panel, row
from sayso.wording import footer, progress_text
from sayso_agent.events import Answered, Approval, Compacting, Result, Retrying, Text, ToolCall, ToolResult
from sayso_agent.tools.replies import clipped
from sayso_speech.events import Heard, Listening, Notice, Progress, Transcript

_REDRAW_MS = 40
_BLOCK_CHARACTERS = 1500
_RECEIPT_CHARACTERS = 12_000


class TurnView(QWidget):
    changed = Signal()

    def __init__(self, remote: Remote) -> None:
        super().__init__()
        self._remote = remote
        self.is_over = self.is_held = self.has_body = False
        self.words = 0  # For the reading time.
        self.question: tuple[str, QWidget] | None = None  # The call that waits for the user, and its card.
        self._said = self._prose = ""
        self._block: TextBlock | None = None
        self._request = TextBlock(name="quiet")
        self._status = label(name="quiet")
        self._stop = button("Stop", lambda: remote(lambda app: app.talking.cancel()))
        self._copy = button("Copy", lambda: QApplication.clipboard().setText(self._said.strip()))
        self.footer = row(self._status, None, self._copy, self._stop, spacing=2)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(10)
        self._column.addWidget(self._request)
        for widget in (self._request, self._copy, self._stop):
            widget.hide()
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw_prose)

    def take(self, event: Event) -> None:
        match event:
            case Started(text):
                self._ask(text)
                self._stop.show()
            case Listening(device):
                self._status.setText(f"Listening · {device}")
            case Heard():
                self._status.setText("Transcribing…")
            case Transcript(text):
                self._ask(text)
            case Progress():
                self._status.setText(progress_text(event))
            case Retrying(message):
                self._status.setText(f"{message[:60]} Trying again…")
            case Notice(message, remedy):
                self._add(panel(TextBlock(markup.advice(f"{message} {as_launched(remedy)}".strip()))), message + remedy)
            case Text(delta):
                self._said += delta
                self._prose += delta
                self.words += delta.count(" ")
                if self._block is None:
                    self._draw_prose()
                elif not self._redraw.isActive():
                    self._redraw.start()
                return
            case ToolCall():
                self._status.setText("Working…")
            case Compacting():
                self._status.setText("Summing up the conversation so far…")
            case Approval():
                self.question = event.id, question_card(event, self._remote)
                self._add(self.question[1], "")
                self._status.setText("Waiting for you")
            case Answered():
                self._drop_question()
                self._status.setText("Working…")
            case ToolResult():
                self._receipt(event)
            case Result() | Failed() | Cancelled():
                self._finish(event)
            case _:
                return
        self.changed.emit()

    def _drop_question(self) -> None:
        if self.question:
            discard(self.question[1])
            self.question = None

    def _ask(self, text: str) -> None:
        self._request.set(markup.plain(text if len(text) <= 600 else f"{text[:400]} … {text[-200:]}"))
        self._request.setVisible(bool(text))
        self._status.setText("Thinking…" if text else "")

    def _add(self, widget: QWidget, text: str) -> None:
        self._draw_prose()
        self._block, self._prose = None, ""
        self._place(widget)
        self.words += len(text.split())

    def _place(self, widget: QWidget) -> None:
        self._column.addWidget(widget)
        widget.show()
        self.has_body = True

    def _draw_prose(self) -> None:
        """A long answer is split between paragraphs, so that only its last part is ever drawn again."""
        while self._prose.strip():
            if self._block is None:
                self._block = TextBlock()
                self._place(self._block)
            cut = markup.paragraph_break(self._prose, _BLOCK_CHARACTERS)
            self._block.set(markup.markdown(self._prose[:cut]))
            self.changed.emit()
            if cut is None:
                return
            self._block, self._prose = None, self._prose[cut:]

    def _receipt(self, result: ToolResult) -> None:
        text = clipped(result.summary or result.text, _RECEIPT_CHARACTERS)
        parts: list[QWidget] = [
            label(*(("✓", "done") if result.ok else ("✕", "failed"))),
            TextBlock(markup.receipt(text)),
        ]
        if result.undoable:
            undo = button("Undo", lambda: self._remote(lambda app: app.undo(result.id)), "link")
            undo.setStyleSheet("padding: 0 6px; border: none")
            undo.clicked.connect(undo.hide)
            parts.append(undo)
        self._add(row(*parts), text)
        self._said += "" if result.summary else f"\n{result.text}\n"
        self._status.setText("Thinking…")

    def _finish(self, final: Result | Failed | Cancelled) -> None:
        self._draw_prose()
        self._status.setText("Cancelled" if isinstance(final, Cancelled) else "")
        if isinstance(final, Result) and final.text:
            self._status.setText(footer(final))
            if not self._said:
                self._add(TextBlock(markup.plain(final.text)), final.text)
        elif isinstance(final, Failed) and final.code != "tool_failed":
            self._add(error_card(final, self._remote), final.message + final.remedy)
            self.is_held = final.code != "no_speech"  # A stray key press should not leave a card to dismiss.
        self._drop_question()
        self.is_over = True
        self._stop.hide()
        self._copy.setVisible(bool(self._said))
