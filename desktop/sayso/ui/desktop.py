"""Runs the tray app: Qt on the main thread, and the app on an event loop beside it."""

import asyncio
import signal
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from PySide6.QtCore import QObject, QSocketNotifier, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QSystemTrayIcon

from sayso.app import App, Choices
from sayso.assembly import Options
from sayso.events import Hushed, Stamped, Started
from sayso.explaining import explain
from sayso.settings import Sources
from sayso.ui import theme
from sayso.ui.alarms import Alarms
from sayso.ui.menu import Menu
from sayso.ui.popup import Popup
from sayso.ui.tray import Tray
from sayso.ui.window import Window
from sayso_agent.events import Approval, Rang, ToolCall

_TRAY_WAIT_MS = 2000  # At login, the panel may start after Sayso does.
_CLIPBOARD_S = 10
_COMPLAINT_MS = 15_000


class Desktop(QObject):
    """The app's `Screen`. Signals carry each call over to Qt's thread."""

    _posted = Signal(object)

    def __init__(self, talk_key: str) -> None:
        super().__init__()
        self.app: Future[App] = Future()
        self._posted.connect(self._run)
        self._menu = Menu(self.remote, self.show_window)
        self._tray = Tray(self._menu, self.show_window, talk_key)
        self._popup = Popup(self.remote)
        self._alarms = Alarms(self.remote)
        self._window = Window(self.remote, self._menu, talk_key)
        QTimer.singleShot(
            _TRAY_WAIT_MS, lambda: None if QSystemTrayIcon.isSystemTrayAvailable() else self.show_window()
        )

    def remote(self, action: Callable[[App], object]) -> None:
        def deliver(started: Future[App]) -> None:
            if not started.exception():
                with suppress(RuntimeError):  # It has already ended.
                    started.result().call(lambda: action(started.result()))

        self.app.add_done_callback(deliver)

    def post(self, action: Callable[[], object]) -> None:
        self._posted.emit(action)

    def show_event(self, stamped: Stamped) -> None:
        self.post(lambda: self._take(stamped))

    def show_choices(self, choices: Choices) -> None:
        self.post(lambda: self._menu.offer(choices))

    def show_conversation(self, past: list[Stamped]) -> None:
        self.post(lambda: self._window.reset(past))

    def show_window(self) -> None:
        self.post(lambda: self._window.bring_up())
        self.post(lambda: self._popup.make_way())

    def read(self) -> str:
        text: Future[str] = Future()
        self.post(lambda: text.set_result(QApplication.clipboard().text()))
        return text.result(_CLIPBOARD_S)

    def write(self, text: str) -> None:
        self.post(lambda: QApplication.clipboard().setText(text))

    def _run(self, action: Callable[[], object]) -> None:
        action()

    def _take(self, stamped: Stamped) -> None:
        event = stamped.event
        if (isinstance(event, Started) and (event.listening or not self._window.isActiveWindow())) or (
            isinstance(event, Approval) and not self._window.isActiveWindow() and not self._popup.follows(stamped.turn)
        ):
            self._popup.follow(stamped.turn)
        elif isinstance(event, Rang):
            self._alarms.add(event)
        elif isinstance(event, Hushed):
            self._alarms.settle(0)
        elif isinstance(event, ToolCall) and event.name == "reminder_snooze":
            self._alarms.settle(event.arguments.get("id", 0))
        self._popup.take(stamped)
        self._tray.take(stamped)
        self._window.take(stamped)


def run_desktop(arguments: list[str], sources: Sources, options: Options) -> None:
    qt = QApplication(arguments)
    qt.setApplicationName("Sayso")
    qt.setQuitOnLastWindowClosed(False)
    try:
        _run(qt, sources, options)
    except Exception as error:
        if not sys.stderr.isatty():  # Started from a launcher, where nobody would see it printed.
            failed = explain(error)
            box = QMessageBox(QMessageBox.Icon.Warning, "Sayso", f"{failed.message}\n\n{failed.remedy}")
            box.setTextFormat(Qt.TextFormat.PlainText)
            QTimer.singleShot(_COMPLAINT_MS, box.close)
            box.exec()
        raise


def _run(qt: QApplication, sources: Sources, options: Options) -> None:
    settings = sources.settings()
    theme.apply(qt, settings.theme)
    qt.setWindowIcon(theme.icon())
    desktop = Desktop(settings.talk_key)
    ended: Future[None] = Future()

    async def live() -> None:
        app = App(sources, options, desktop)
        desktop.app.set_result(app)
        await app.run()

    def serve() -> None:
        try:
            ended.set_result(asyncio.run(live()))
        except Exception as error:
            ended.set_exception(error)
        desktop.post(lambda: qt.exit())

    # Python runs a signal's handler only when it next runs code, so the signal must wake Qt.
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    QSocketNotifier(woken.fileno(), QSocketNotifier.Type.Read, qt).activated.connect(lambda: woken.recv(1))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: desktop.remote(App.quit))

    threading.Thread(target=serve, name="app", daemon=True).start()
    qt.exec()
    desktop.remote(App.quit)  # The desktop session may have ended Qt first.
    ended.result()
