"""The popup: a pill while listening, which grows into a card. It never takes the keyboard."""

from PySide6.QtCore import QEvent, QRect, QSize, Qt, QTimer
from PySide6.QtGui import (
    QGuiApplication,
    QScreen,
)
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout

from sayso.events import Cancelled, Event, Failed, Stamped, Started
from sayso.team_turns import Aside
from sayso.ui.corrector import Corrector
from sayso.ui.floating import PILL_HEIGHT, Floating, active_screen
from sayso.ui.meter import Meter
from sayso.ui.remote import Remote
from sayso.ui.turn_view import TurnView
from sayso.ui.widgets import GlyphButton, Scroller, discard, label, layout_of, row
from sayso.wording import progress_text
from sayso_agent.events import Approval, Result, ServerFault
from sayso_agent.trust import Verdict
from sayso_speech.events import Heard, Level, Listening, Notice, Progress, Transcript

_PILL_WIDTH, _CARD_WIDTH = 380, 560
_ABOVE_BOTTOM, _MARGIN = 56, 20
_LISTENING = "Listening…"
_STAY_MS, _MS_PER_WORD = 3500, 280


def placed(size: QSize, screen: QRect) -> QRect:
    """At the bottom centre of the screen, and whole however small that is."""
    size = size.boundedTo(QSize(screen.width() - 2 * _MARGIN, screen.height() * 2 // 3))
    left = screen.x() + (screen.width() - size.width()) // 2
    return QRect(left, screen.y() + screen.height() - size.height() - _ABOVE_BOTTOM, size.width(), size.height())


class Popup(Floating):
    def __init__(self, remote: Remote) -> None:
        super().__init__("Sayso popup")
        self._remote = remote
        self._views: dict[str, TurnView] = {}
        self._shown: str | None = None  # A turn, or "" for news that belongs to none.
        self._screen: QScreen | None = None
        self._is_listening = False
        self._shows_progress = True

        self._meter, self._words, self._device = Meter(), label(), label(name="small")
        self._words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._pill = row(self._meter, self._words, self._device, spacing=12)
        layout_of(self._pill).setStretchFactor(self._words, 1)
        self._pill.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        self._pill.setFixedHeight(PILL_HEIGHT)
        self._card = Scroller((_MARGIN, 18, _MARGIN, 12), 0)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self._layout.addWidget(self._card, 1)
        self._layout.addWidget(self._pill)
        self._fade = QTimer(self, singleShot=True)
        self._fade.timeout.connect(self.dismiss)
        self._corrector: Corrector | None = None

    def follow(self, turn: str, *, waits: bool = False) -> None:
        """Shows this turn from now on, or if it `waits`, once what is shown has gone."""
        self._views[turn] = view = TurnView(self._remote, turn)
        view.hide()
        view.footer.hide()
        view.footer.setObjectName("bar")
        layout_of(view.footer).setContentsMargins(_MARGIN, 6, _MARGIN - 8, 7)
        layout_of(view.footer).addWidget(GlyphButton("close", "Close", self._close, size=24))
        view.changed.connect(self._refit)
        view.ended.connect(self._ended)
        view.correction_wanted.connect(self._correct)
        view.insertion_wanted.connect(self._insert)
        self._card.column.addWidget(view)
        self._layout.insertWidget(1, view.footer)
        view.setProperty("waits", waits)
        if not waits or self._shown is None:
            self._switch_to(turn)

    def follows(self, turn: str) -> bool:
        return turn in self._views

    def take(self, stamped: Stamped) -> None:
        event, turn = stamped.event, stamped.turn
        if not turn:
            self._take_news(event)
            return
        if isinstance(event, Started) and not isinstance(event, Aside):
            self.give_way(turn)
        if (view := self._views.get(turn)) is None:
            return
        match event:
            case Started(listening=True):
                self._is_listening = True
                self._say("", "")
            case Listening(device):
                self._say(self._words.accessibleName() or _LISTENING, device)
            case Level(value):
                self._meter.add(value)
            case Transcript(text, final=False):
                self._say(text, "")
            case Heard():
                self._meter.rest()
                if turn == self._shown and self._words.accessibleName() == _LISTENING:
                    self._say("Transcribing…", "")
            case Approval() if turn != self._shown and not self._is_listening:
                self._switch_to(turn)
            case Transcript() | Result() | Failed() | Cancelled() if turn == self._shown:
                self._is_listening = False
        view.take(event)

    def give_way(self, to: str = "") -> None:
        """To a later turn, or to another conversation."""
        for turn, view in self._views.items():
            if turn != to:
                view.give_way()

    def dismiss(self) -> None:
        """A question or a report that waits behind what is dismissed comes forward."""
        others = [view for turn, view in self._views.items() if turn != self._shown]
        waiting = [view for view in others if view.question]
        waiting += [view for view in others if view.property("waits") and not view.property("seen")]
        self._switch_to(waiting[0].turn if waiting else None)
        if waiting:
            self._fit()
            self._start_fade()
        else:
            self.hide()

    def _close(self) -> None:
        """Closing a question is a no."""
        if (view := self._views.get(self._shown or "")) and (question := view.question):
            self._remote(lambda app: app.answer(question[0], Verdict(False)))
        self.dismiss()

    def _correct(self, view: TurnView) -> None:
        self._corrector = self._corrector or Corrector()
        self._corrector.begin(view, self.geometry())
        view.setProperty("seen", True)
        self.dismiss()

    def _insert(self, text: str) -> None:
        self._remote(lambda app: app.talking.insert(text))
        self.dismiss()

    def make_way(self) -> None:
        """For the typed window, which shows the same turn."""
        if self._shown and not self._is_listening:
            self.dismiss()

    def _take_news(self, event: Event) -> None:
        view = self._views.get(self._shown) if self._shown else None
        is_busy = view is not None and not view.is_over
        if isinstance(event, ServerFault):
            event = Notice(f"The MCP server {event.server} failed: {event.message}", "See `sayso mcp list`.")
        if isinstance(event, Notice):
            if not is_busy and self._shown != "":
                self._drop("")
                self.follow("")
            view = self._views[self._shown or ""]
            view.take(event)
            if not is_busy:
                view.is_over, view.is_held = True, bool(event.remedy)
                self._start_fade()
        elif isinstance(event, Progress) and view and is_busy:
            # A request that waits for the speech model needs its Stop button.
            self._is_listening = self._is_listening and self._meter.is_live
            view.take(event)
        elif isinstance(event, Progress) and view is None and self._shown != "" and self._shows_progress:
            is_done = event.stage == "convert" and event.done == event.total
            self._say("The speech model is ready." if is_done else progress_text(event), "")
            if is_done:
                self._fade.start(_STAY_MS)

    def _ended(self, view: TurnView, final: Result | Failed | Cancelled) -> None:
        turn = view.turn
        is_put_off = isinstance(final, Failed) and final.code == "question_waiting"
        is_empty = not view.words if view.property("waits") else isinstance(final, Cancelled) and not view.has_body
        if is_put_off or is_empty or view.property("seen"):
            view.setProperty("seen", True)
            self.dismiss() if turn == self._shown else self._drop(turn)
        elif turn == self._shown:
            self._start_fade()
        elif view.property("waits"):
            return
        elif any(other.question for other in self._views.values()):
            self._drop(turn)  # The typed window still has it.
        elif not self._is_listening:  # A long job has finished behind a later request.
            self._switch_to(turn)
            self._start_fade()

    def _switch_to(self, turn: str | None) -> None:
        self._fade.stop()
        self._shown, self._is_listening, self._card.follows = turn, False, True
        self._meter.rest()
        for other, view in list(self._views.items()):
            view.hide()
            view.footer.hide()
            if other != turn and view.is_over and view.property("seen"):
                self._drop(other)
        if turn is not None:
            self._screen = None

    def _drop(self, turn: str) -> None:
        if view := self._views.pop(turn, None):
            discard(view.footer)
            discard(view)

    def _start_fade(self) -> None:
        if (view := self._views.get(self._shown) if self._shown is not None else None) and view.is_over:
            view.setProperty("seen", True)
            self._fit()
            is_in_the_way = any(other.question for other in self._views.values())
            if not ((view.is_held and not is_in_the_way) or self.underMouse()):
                self._fade.start(_STAY_MS + view.words * _MS_PER_WORD)

    def _say(self, words: str, device: str) -> None:
        self._words.setAccessibleName(words)
        self._device.setText(self.fontMetrics().elidedText(device, Qt.TextElideMode.ElideRight, 170))
        self._device.setVisible(bool(device))
        self._fit()

    def _refit(self, view: TurnView) -> None:
        if view.turn == self._shown:
            self._fit()

    def _fit(self) -> None:
        view = self._views.get(self._shown) if self._shown is not None else None
        has_card = view is not None and (view.has_body or not self._is_listening)
        has_pill = view is None or self._is_listening
        self._card.setVisible(has_card)
        self._pill.setVisible(has_pill)
        words = self._words.accessibleName()
        room = _CARD_WIDTH - 2 * _MARGIN - self._meter.width() - 30
        self._words.setText(self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideLeft, room))
        needed = _CARD_WIDTH - room + self.fontMetrics().horizontalAdvance(words + self._device.text())
        width = _CARD_WIDTH if has_card else min(_CARD_WIDTH, max(_PILL_WIDTH, needed))
        height = PILL_HEIGHT * has_pill
        if view:
            view.setVisible(has_card)
            view.footer.setVisible(has_card and not has_pill)
        if view and has_card:
            view.updateGeometry()  # Or its layout would give the height that it had before the last words.
            bar = self._card.verticalScrollBar()
            height += self._card.column.totalHeightForWidth(width - bar.width() * bar.isVisible())
            height += view.footer.sizeHint().height() * (not has_pill)
        if self._screen not in QGuiApplication.screens():
            self._screen = active_screen()
        assert self._screen is not None
        self.setGeometry(placed(QSize(width, height), self._screen.availableGeometry()))
        self.show()

    def mousePressEvent(self, _: QEvent) -> None:
        """A click puts a download's pill away; the tray's tip still has it."""
        if self._shown is None:
            self._shows_progress = False
            self.dismiss()

    def enterEvent(self, _: QEvent) -> None:
        if self._shown is not None:
            self._fade.stop()

    def leaveEvent(self, _: QEvent) -> None:
        self._start_fade()
