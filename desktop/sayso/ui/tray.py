"""The tray icon, whose colour and tip say what Sayso is doing."""

from collections.abc import Callable
from enum import Enum

from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from sayso.events import Cancelled, Failed, Ready, Stamped, Started
from sayso.ui import theme
from sayso.wording import progress_text
from sayso_agent.events import Rang, Result
from sayso_speech.events import Heard, Listening, Progress


class State(Enum):
    STARTING = "#8a8a96"
    READY = theme.BRAND
    LISTENING = "#e5484d"
    WORKING = "#e08a00"


class Tray(QSystemTrayIcon):
    def __init__(self, menu: QMenu, show_window: Callable[[], None]) -> None:
        super().__init__()
        self.setContextMenu(menu)
        self.activated.connect(lambda reason: show_window() if reason == self.ActivationReason.Trigger else None)
        self._invitation = ""
        self._idle = State.STARTING, "Starting…"
        self._turns: dict[str, tuple[State, str]] = {}
        self._team: dict[str, str] = {}
        self._shown: tuple[State, str] | None = None
        self._refresh()
        self.show()

    def invite(self, talk_key: str) -> None:
        self._invitation = f"Hold {talk_key} and speak"
        if self._idle[0] is State.READY:
            self.take(Stamped(Ready()))

    def show_team(self, states: dict[str, str]) -> None:
        self._team = states
        self._refresh()

    def take(self, stamped: Stamped) -> None:
        match stamped.event:
            case Progress() as progress if not stamped.turn and self._idle[0] is State.STARTING:
                self._idle = State.STARTING, progress_text(progress)
            case Rang(text=text):
                # Notification servers read the body as markup, and the title as plain text.
                self.showMessage(text, "", theme.icon())
            case Ready():
                self._idle = State.READY, self._invitation
            case Listening(device):
                self._turns[stamped.turn] = State.LISTENING, f"Listening on {device}"
            case Started(listening=False) | Heard():
                self._turns[stamped.turn] = State.WORKING, "Working…"
            case Result() | Failed() | Cancelled():
                self._turns.pop(stamped.turn, None)
        self._refresh()

    def _refresh(self) -> None:
        state, tip = max([*self._turns.values(), self._idle], key=lambda turn: turn[0] is State.LISTENING)
        if state is State.READY and "working" in self._team.values():
            state = State.WORKING
        now = state, "\n".join([tip, *(f"{name} is {doing}" for name, doing in self._team.items())])
        if now != self._shown:
            self._shown = now
            self.setIcon(theme.icon(now[0].value))
            self.setToolTip(f"Sayso: {now[1]}")
