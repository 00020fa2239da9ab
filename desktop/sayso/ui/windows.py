"""The app's `Screen`: every window, and which of them shows what. Its calls are carried over to Qt's thread."""

import threading
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from sayso.choices import Choices
from sayso.events import Hushed, Ready, Stamped, Started
from sayso.replay import Replay
from sayso.team_turns import Aside
from sayso.ui import collector, markup, theme
from sayso.ui.alarms import Alarms
from sayso.ui.menu import Menu
from sayso.ui.popup import Popup
from sayso.ui.remote import Remote
from sayso.ui.tray import Tray
from sayso.ui.window import Window
from sayso_agent.events import Approval, Rang, TeammateNews, ToolCall

if TYPE_CHECKING:
    from sayso.ui.doctor import Doctor
    from sayso.ui.settings.window import SettingsWindow
    from sayso.ui.welcome import Welcome

_TRAY_WAIT_MS = 2000  # At login, the panel may start after Sayso does.
_CLIPBOARD_S = 10


class Windows(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.remote = Remote()
        self.menu = Menu(self.remote, self.show_window)
        self.tray = Tray(self.menu, self.show_window)
        self.popup = Popup(self.remote)
        self._alarms = Alarms(self.remote)
        self.window = Window(self.remote, self.menu)
        self.welcome: Welcome | None = None
        self.remote.page_wanted.connect(self._open)
        self.remote.changed.connect(self._follow)
        QTimer.singleShot(_TRAY_WAIT_MS, self, self._stand_in_for_the_tray)

    @cached_property
    def settings(self) -> "SettingsWindow":
        from sayso.ui.settings.window import SettingsWindow

        return SettingsWindow(self.remote)

    @cached_property
    def doctor(self) -> "Doctor":
        from sayso.ui.doctor import Doctor

        return Doctor(self.remote)

    def show_events(self, events: list[Stamped]) -> None:
        self.remote.post(lambda: self._take_all(events))

    def show_choices(self, choices: Choices) -> None:
        self.remote.post(lambda: self.remote.changed.emit(choices))

    def show_conversation(self, past: Replay) -> None:
        self.remote.post(lambda: self._turn_to(past))

    def show_window(self) -> None:
        self.remote.post(self.window.bring_up)
        self.remote.post(self.popup.make_way)

    def show_welcome(self) -> None:
        self.remote.post(self._welcome)

    def read(self) -> str:
        text: Future[str] = Future()
        self.remote.post(lambda: text.set_result(QApplication.clipboard().text()))
        return text.result(_CLIPBOARD_S)

    def write(self, text: str) -> None:
        self.remote.post(lambda: QApplication.clipboard().setText(text))

    def _turn_to(self, past: Replay) -> None:
        self.popup.give_way()
        self.window.reset(past)

    def _stand_in_for_the_tray(self) -> None:
        if not (QSystemTrayIcon.isSystemTrayAvailable() or self.window.isVisible()):
            self.window.bring_up(asked=False)
            if self.welcome and self.welcome.isVisible():
                self.welcome.raise_()

    def _welcome(self) -> None:
        from sayso.ui.welcome import Welcome

        self.welcome = Welcome(self.remote)
        self.welcome.bring_up(asked=False)

    def _open(self, page: str) -> None:
        if page == "Doctor":
            self.doctor.bring_up()
        else:
            self.settings.open(page)

    def _follow(self, choices: Choices) -> None:
        theme.choose(choices.settings.theme)
        self.tray.invite(choices.settings.talk_key)
        self.window.invite(choices.settings.talk_key)

    def _take_all(self, events: list[Stamped]) -> None:
        for stamped in events:
            self._take(stamped)

    def _take(self, stamped: Stamped) -> None:
        event, turn = stamped.event, stamped.turn
        if isinstance(event, Started) and (event.listening or not self.window.isActiveWindow()):
            self.popup.follow(turn, waits=isinstance(event, Aside))
        elif isinstance(event, Approval) and not self.popup.follows(turn):
            if not (self.window.isActiveWindow() and self.window.turns.has(turn)):
                self.popup.follow(turn)
        elif isinstance(event, Rang):
            self._alarms.add(event)
        elif isinstance(event, Hushed):
            self._alarms.settle(0)
        elif isinstance(event, ToolCall) and event.name == "reminder_snooze":
            self._alarms.settle(event.arguments.get("id", 0))
        elif isinstance(event, TeammateNews):
            self.menu.team.take(event)
            self.tray.show_team(self.menu.team.states)
        elif isinstance(event, Ready):
            threading.Thread(target=_settle_in, daemon=True).start()
        self.popup.take(stamped)
        self.tray.take(stamped)
        self.window.take(stamped)
        if self.welcome and self.welcome.isVisible():
            self.welcome.take(stamped)


def _settle_in() -> None:
    markup.warm_up()
    collector.resume()
