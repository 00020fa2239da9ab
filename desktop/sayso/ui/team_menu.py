"""The teammates who are at work, each with a way to stop it. With none, the menu is hidden."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from sayso.ui.remote import Remote
from sayso_agent.events import TeammateNews
from sayso_agent.team.roster import BUSY


class TeamMenu(QMenu):
    def __init__(self, parent: QMenu, remote: Remote, show_window: Callable[[], None]) -> None:
        super().__init__(parent)
        self._remote, self._show_window = remote, show_window
        self.states: dict[str, str] = {}  # By name.
        self._fill()

    def take(self, news: TeammateNews) -> None:
        states = {name: state for name, state in (self.states | {news.name: news.state}).items() if state in BUSY}
        if states != self.states:
            self.states = states
            self._fill()

    def _fill(self) -> None:
        self.clear()
        self.setTitle(f"Te&ammates ({len(self.states)})")
        self.menuAction().setVisible(bool(self.states))
        self.addAction("Show their work", self._show_work)
        self.addSeparator()
        for name, state in self.states.items():
            self.addAction(f"Stop {name} ({state})", partial(self._stop, name))

    def _show_work(self) -> None:
        self._show_window()
        self._remote(lambda app: app.ask("/team"))

    def _stop(self, name: str) -> None:
        self._remote(lambda app: app.stop_teammate(name))
