"""The whole app and its windows in this process, used as a screen reader's user would: by the names of things."""

import asyncio
import threading

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QTextBrowser, QWidget

from sayso.app import App
from sayso.assembly import Options
from sayso.settings import Sources
from sayso.ui import theme
from sayso.ui.windows import Windows
from tests.program import until


def start_qt():
    if not QApplication.instance():
        theme.apply(QApplication(["test", "-platform", "offscreen"]), "light")
        QApplication.setQuitOnLastWindowClosed(False)


def settle():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait(condition):
    return until(lambda: settle() or condition())


def name_of(widget):
    if isinstance(widget, QComboBox):
        [widget] = [label for label in widget.parentWidget().findChildren(QLabel) if label.buddy() is widget]
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def _is_whole(widget):
    return not isinstance(widget, QTextBrowser) or widget.height() >= widget.document().size().height()


def text_of(window):
    """A text that is cut off is not counted."""
    settle()
    shown = [each for each in window.findChildren(QWidget) if each.isVisible() and _is_whole(each)]
    texts = (
        each.toPlainText() if isinstance(each, QTextBrowser) else each.text()
        for each in shown
        if isinstance(each, QTextBrowser | QLabel)
    )
    return "\n".join(filter(None, texts))


def shows(window, text):
    try:
        return wait(lambda: text in text_of(window))
    except AssertionError:
        raise AssertionError(f"{text!r} is not in {text_of(window)!r}") from None


def controls(window, name):
    found = (each for each in window.findChildren(QWidget) if each.isVisible() and each.isEnabled())
    return [each for each in found if each.focusPolicy() & Qt.FocusPolicy.TabFocus and name_of(each) == name]


def control(window, name):
    return wait(lambda: controls(window, name))[-1]


def press(window, name):
    QTest.keyClick(control(window, name), Qt.Key.Key_Space)


def enter(window, name, text):
    field = control(window, name)
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    (field.insertPlainText if hasattr(field, "insertPlainText") else field.insert)(text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def pick(window, name, text):
    picker = control(window, name)
    wait(lambda: picker.findText(text) >= 0)
    picker.activated.emit(picker.setCurrentText(text) or picker.currentIndex())


def answer(choice):
    press(wait(QApplication.activeModalWidget), choice)


class Sitting:
    def __init__(self, **options):
        start_qt()
        self.windows = windows = Windows()
        self.window, self.popup = windows.window, windows.popup

        async def live():
            app = App(Sources({}, None), Options(**options), windows)
            windows.remote.app.set_result(app)
            await app.run()

        self._thread = threading.Thread(target=lambda: asyncio.run(live()), daemon=True)
        self._thread.start()
        self.run(lambda app: app.preferences.choices())

    def run(self, action):
        given = []
        self.windows.remote.fetch(action, given.append, given.append)
        return wait(lambda: given)[0]

    def open_window(self):
        self.windows.show_window()
        wait(self.window.isActiveWindow)
        return self.window

    def ask(self, text, reply):
        enter(self.open_window(), "Request", text)
        shows(self.window, reply)
        wait(lambda: not self.window.turns.is_busy)

    def settings(self, page):
        self.windows.remote.page_wanted.emit(page)
        self.run(lambda app: app.preferences.choices())
        return self.windows.settings

    def close(self):
        self.windows.remote(App.quit)
        wait(lambda: not self._thread.is_alive())
        settle()
        self.windows.deleteLater()
        for window in QApplication.topLevelWidgets():
            window.hide()
            window.deleteLater()
        settle()
