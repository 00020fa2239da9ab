"""One turn, drawn from its events. The popup shows one of these, and the typed window a column of them."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QApplication, QPushButton, QWidget

from sayso.events import Activity, Cancelled, Event, Failed, Started
from sayso.inserting import TYPED
from sayso.replay import Typed
from sayso.team_turns import Aside
from sayso.ui import markup
from sayso.ui.cards import error_card, notice_card, question_card
from sayso.ui.glyphs import mark
from sayso.ui.remote import Remote
from sayso.ui.request_view import RequestView, chips
from sayso.ui.streams import Prose, Thought
from sayso.ui.text_block import TextBlock
from sayso.ui.widgets import Flow, Line, announce, button, discard, layout_of, row
from sayso.wording import footer, progress_text
from sayso_agent.events import (
    Answered,
    Approval,
    Compacting,
    Lookup,
    Result,
    Retrying,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from sayso_agent.history import Attachment
from sayso_agent.tools.replies import clipped
from sayso_speech.events import Heard, Listening, Notice, Progress, Transcript

_REDRAW_MS = 40
_RECEIPT_CHARACTERS = 12_000


class TurnView(Flow):
    # The first three carry this view.
    changed = Signal(object)
    ended = Signal(object, object)
    correction_wanted = Signal(object)
    insertion_wanted = Signal(str)

    def __init__(self, remote: Remote, turn: str) -> None:
        super().__init__((0, 0, 0, 0), 10)
        self._remote, self.turn = remote, turn
        self.is_over = self.is_held = self.has_body = False
        self.words = 0  # For the reading time.
        self.question: tuple[str, QWidget] | None = None  # The call that waits for the user, and its card.
        self._attachments: Sequence[Attachment] = ()
        self._listens = self._is_spoken = self._is_request = self._has_prose = False
        self._tools: list[str] = []
        self._said = ""
        self._prose = Prose(self._place)
        self._backlog: list[Event] = []  # What came after prose that is still being drawn.
        self._thought: Thought | None = None
        self._is_latest, self._is_paused = True, False
        self._wrong: QPushButton | None = None
        self.request = RequestView()
        self.request.chosen.connect(self._begin_correction)
        self._status = Line(name="small")
        self._stop = button("Stop", lambda: remote(lambda app: app.stop(turn)))
        self._actions = row(self._stop, spacing=0)
        self.footer = row(self._status, None, self._actions, spacing=2)
        self.column.addWidget(self.request)
        self.request.hide()
        self._stop.hide()
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._catch_up)

    def take(self, event: Event) -> None:
        if isinstance(event, Activity):
            return
        if self._backlog or (not isinstance(event, Text | Thinking) and not self._draw_prose()):
            self._backlog.append(event)
            return
        # Until the agent has them, spoken words may be dictation, which must never be run as a request.
        if self._is_spoken and not self._is_request and isinstance(event, Lookup | Text | Thinking | ToolCall):
            self._is_request = True
            self._offer_correction()
        match event:
            case Started():
                self._begin(event)
            case Listening(device):
                self._status.setText(f"Listening · {device}")
            case Heard():
                self._status.setText("Transcribing…")
            case Transcript(text):
                self._is_spoken = True
                self._ask(text)
            case Progress():
                self._status.setText(progress_text(event))
            case Retrying(message):
                self._status.setText(f"{message[:60]} Trying again…")
            case Notice(message, remedy):
                self._add(notice_card(event), f"{message} {remedy}")
            case Text() | Thinking():
                self._stream(event)
                return
            case ToolCall():
                self._tools.append(event.name)
                self._offer_correction()
                self._status.setText("Working…")
            case Compacting():
                self._status.setText("Summing up the conversation so far…")
            case Approval():
                self.question = event.id, question_card(event, self._remote)
                self._add(self.question[1], "")
                self._status.setText("Waiting for you")
                announce(self, f"{event.question} {event.detail}")
            case Answered():
                self._drop_question()
                self._status.setText("Working…")
            case ToolResult():
                self._receipt(event)
            case Result() | Failed() | Cancelled():
                self._finish(event)
                self.changed.emit(self)
                self.ended.emit(self, event)
                return
            case _:
                return
        self.changed.emit(self)

    def give_way(self) -> None:
        """To a later turn, which "That's wrong" would now be taken to mean."""
        self._is_latest = False
        if self._wrong:
            self._wrong.hide()

    def pause(self, is_paused: bool) -> None:
        """Its prose waits, and so does all that comes after that."""
        self._is_paused = is_paused
        self._catch_up()

    def correction(self) -> Callable[[str], None]:
        """Takes what was meant. It still works when this view has gone."""
        turn, heard, remote = self.turn, self.request.whole if self._is_spoken else "", self._remote
        return lambda meant: remote(lambda app: app.correct(turn, heard, meant))

    def _begin(self, started: Started) -> None:
        self._listens = started.listening
        if isinstance(started, Typed):
            self._attachments = started.attachments
            self._is_request = not (started.is_past or started.text.startswith("/"))
        self._ask(started.text)
        if self._attachments:
            self.column.addWidget(chips(self._attachments))
        self._stop.setVisible(not isinstance(started, Aside))

    def _begin_correction(self) -> None:
        if not self.is_over:  # What was misheard should go no further while it is being corrected.
            self._stop.click()
        self.correction_wanted.emit(self)

    def _drop_question(self) -> None:
        if self.question:
            discard(self.question[1])
            self.question = None

    def _ask(self, text: str) -> None:
        self.request.ask(text)
        self._status.setText("Thinking…" if text else "")

    def _offer_correction(self) -> None:
        """A click stops a turn that is running, so a job that has begun to act is not open to one."""
        is_free = self.is_over or (self._is_spoken and not self._tools)
        self.request.offer_correction(self._is_request and is_free and not self._attachments)

    def _add(self, widget: QWidget, text: str) -> None:
        self._prose.break_off()
        self._place(widget)
        self.words += len(text.split())

    def _place(self, widget: QWidget) -> None:
        self._drop_thought()
        self.column.addWidget(widget)
        widget.show()
        self.has_body = True

    def _stream(self, event: Text | Thinking) -> None:
        if isinstance(event, Text):
            self._drop_thought()
            self._prose.add(event.delta)
            self._said += event.delta
            self._has_prose = True
            self.words += len(event.delta.split())
        else:
            if self._thought is None:
                self._thought = Thought()
                self.column.addWidget(self._thought)
                self._thought.show()
            self._thought.add(event.delta)
        if not self._redraw.isActive():
            self._catch_up()
            self._redraw.start()

    def _catch_up(self) -> None:
        if self._thought:
            self._thought.draw()
            self.changed.emit(self)
        if self._draw_prose():
            backlog, self._backlog = self._backlog, []
            for event in backlog:
                self.take(event)

    def _draw_prose(self) -> bool:
        """Says whether all of it is now drawn."""
        if not (self._prose.is_drawn or self._is_paused):
            self._prose.draw()
            self.changed.emit(self)
            self._redraw.start()  # Even if no more is waiting, or the next word would be drawn straight after this.
        return self._prose.is_drawn

    def _drop_thought(self) -> None:
        if self._thought:
            discard(self._thought)
        self._thought = None

    def _receipt(self, result: ToolResult) -> None:
        text, remote = clipped(result.summary or result.text, _RECEIPT_CHARACTERS), self._remote
        parts: list[QWidget] = [mark(result.ok), TextBlock(text, markup.receipt)]
        if result.undoable:
            undo = button("Undo", lambda: remote(lambda app: app.undo(result.id)), "link", text[:100])
            undo.clicked.connect(undo.hide)
            parts.append(undo)
        self._add(row(*parts), text)
        self._said += "" if result.summary else f"\n{result.text}\n"
        self._status.setText("Thinking…")

    def _finish(self, final: Result | Failed | Cancelled) -> None:
        self._drop_thought()
        self._status.setText("Cancelled" if isinstance(final, Cancelled) else "")
        turn, text, attachments, remote = self.turn, self.request.whole, self._attachments, self._remote
        if isinstance(final, Result) and final.text:
            self._status.setText(footer(final))
            if not self._said:
                self._add(TextBlock(final.text), final.text)
            if final.kept:
                self._offer("Ask again", lambda: remote(lambda app: app.ask_again(text)))
            elif final.route == "cache" and self._is_latest and self._is_request and set(self._tools) - {"undo"}:
                self._wrong = self._offer("That’s wrong", lambda: remote(lambda app: app.dispute(turn)))
            announce(self, final.text * bool(final.ms))
        elif isinstance(final, Failed) and final.code != "tool_failed":
            again = None
            if self._is_request and not self._tools:
                again = lambda: remote(lambda app: app.ask(text, attachments))  # noqa: E731
            self._add(error_card(final, remote, again), final.message + final.remedy)
            self.is_held = final.code != "no_speech"  # A stray key press should not leave a card to dismiss.
            is_unheard = self._listens and not text
            self._status.setText("Nothing was done" * ((self._is_request or is_unheard) and not self._tools))
            announce(self, final.message)
        self._drop_question()
        self.is_over = True
        self._offer_correction()
        self._stop.hide()
        # Dictated words may have gone into the wrong window.
        is_dictated = isinstance(final, Result) and final.text == TYPED
        if said := self._said.strip() or text * is_dictated:
            self._offer("Copy", lambda: QApplication.clipboard().setText(said))
        if self._has_prose:
            self._offer("Insert", self._insert).setToolTip("Type this into the app that you were in")

    def _insert(self) -> None:
        self.insertion_wanted.emit(self._said.strip())

    def _offer(self, text: str, action: Callable[[], object]) -> QPushButton:
        offered = button(text, action)
        layout_of(self._actions).addWidget(offered)
        offered.show()
        return offered
