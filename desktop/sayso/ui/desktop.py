"""Runs the tray app: Qt on the main thread, and the app on an event loop beside it."""

import asyncio
import signal
import socket
import sys
import threading
from concurrent.futures import Future

from PySide6.QtCore import QSocketNotifier, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from sayso.app import App
from sayso.assembly import Options
from sayso.explaining import explain
from sayso.settings import Sources
from sayso.ui import collector, theme
from sayso.ui.windows import Windows

_COMPLAINT_MS = 15_000
# Qt gives the interpreter up many times in one redraw, and waits this long to have it back from a busy loop.
_SWITCH_S = 0.0005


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
    windows = Windows()
    ended: Future[None] = Future()
    collector.hold()
    sys.setswitchinterval(_SWITCH_S)

    async def live() -> None:
        app = App(sources, options, windows)
        windows.remote.app.set_result(app)
        await app.run()

    def serve() -> None:
        try:
            ended.set_result(asyncio.run(live()))
        except Exception as error:
            ended.set_exception(error)
        windows.remote.post(lambda: qt.exit())

    # Python runs a signal's handler only when it next runs code, so the signal must wake Qt.
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    QSocketNotifier(woken.fileno(), QSocketNotifier.Type.Read, qt).activated.connect(lambda: woken.recv(1))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: windows.remote(App.quit))

    threading.Thread(target=serve, name="app", daemon=True).start()
    qt.exec()
    windows.remote(App.quit)  # The desktop session may have ended Qt first.
    ended.result()
