"""The conversation in the typed window: a column of turns, of which the older ones are read in when asked for."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QWidget

from sayso.events import Stamped, Started
from sayso.replay import Replay
from sayso.team_turns import Aside
from sayso.ui.remote import Remote
from sayso.ui.turn_view import TurnView
from sayso.ui.widgets import Flow, Scroller, button, discard, rule
from sayso_speech.events import Level, Transcript

_KEPT_TURNS = 30


class Thread(Scroller):
    correction_wanted = Signal(object)
    insertion_wanted = Signal(str)

    def __init__(self, remote: Remote) -> None:
        super().__init__((24, 4, 22, 8), 0)
        self.setAccessibleName("Conversation")
        self._remote = remote
        self.conversation = ""
        self._turns: dict[str, tuple[TurnView, QWidget]] = {}
        self._unseen: dict[str, list[Stamped]] = {}  # Drawing what nobody sees would only slow the popup.
        self._earlier = button("Show earlier requests", self._ask_for_earlier)
        self.column.addWidget(self._earlier)
        self._earlier.hide()

    @property
    def is_busy(self) -> bool:
        return not all(view.is_over for view, _ in self._turns.values())

    @property
    def is_empty(self) -> bool:
        return not (self._turns or self._unseen)

    def has(self, turn: str) -> bool:
        return turn in self._turns or turn in self._unseen

    def reset(self, past: Replay) -> None:
        self.conversation, self._unseen = past.conversation, {}
        while self._turns:
            self._drop_oldest()
        self._earlier.setVisible(past.has_earlier)
        for stamped in past.events:
            self.take(stamped)

    def take(self, stamped: Stamped) -> None:
        event, turn = stamped.event, stamped.turn
        if isinstance(event, Started):
            self._unseen[turn] = []
            while len(self._turns) + len(self._unseen) > _KEPT_TURNS:
                self._drop_oldest()
                self._earlier.show()
        if turn in self._turns:
            if self.isVisible() or not _is_fleeting(stamped):
                self._turns[turn][0].take(event)
        elif turn in self._unseen and not _is_fleeting(stamped):
            self._unseen[turn].append(stamped)
            self._draw_unseen()

    def showEvent(self, _: QEvent) -> None:
        self._pause(False)
        self._draw_unseen()

    def hideEvent(self, _: QEvent) -> None:
        self._pause(True)

    def _pause(self, is_paused: bool) -> None:
        for view, _ in self._turns.values():
            view.pause(is_paused)

    def _draw_unseen(self) -> None:
        while self._unseen and self.isVisible():
            turn = next(iter(self._unseen))
            if not isinstance(self._unseen[turn][0].event, Aside):
                for view, _ in self._turns.values():
                    view.give_way()
            self._turns[turn] = self._draw(turn, self._unseen.pop(turn), -1)
            self.follows = True

    def _draw(self, turn: str, events: list[Stamped], index: int) -> tuple[TurnView, QWidget]:
        view = TurnView(self._remote, turn)
        view.correction_wanted.connect(self.correction_wanted)
        view.insertion_wanted.connect(self.insertion_wanted)
        holder = Flow((0, 0, 0, 10), 6)
        for widget in (rule(), view, view.footer):
            holder.column.addWidget(widget)
        holder.column.insertSpacing(1, 8)
        for stamped in events:
            view.take(stamped.event)
        self.column.insertWidget(index, holder)
        return view, holder

    def _drop_oldest(self) -> None:
        if self._turns:
            discard(self._turns.pop(next(iter(self._turns)))[1])
        else:
            del self._unseen[next(iter(self._unseen))]

    def _ask_for_earlier(self) -> None:
        conversation, shown = self.conversation, set(self._turns)
        self._remote.fetch(lambda app: app.conversations.earlier(conversation, shown), self._put_before)

    def _put_before(self, past: Replay) -> None:
        if past.conversation != self.conversation:
            return
        turns: dict[str, list[Stamped]] = {}
        for stamped in past.events:
            if stamped.turn not in self._turns:
                turns.setdefault(stamped.turn, []).append(stamped)
        self.follows = False
        drawn = {turn: self._draw(turn, events, index) for index, (turn, events) in enumerate(turns.items(), 1)}
        self._turns = drawn | self._turns
        self._earlier.setVisible(past.has_earlier)


def _is_fleeting(stamped: Stamped) -> bool:
    return isinstance(stamped.event, Level) or (isinstance(stamped.event, Transcript) and not stamped.event.final)
