"""The menu of the tray icon, which the typed window has too."""

from collections.abc import Callable

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from sayso.app import App, Choices
from sayso.ui.remote import Remote


class Menu(QMenu):
    def __init__(self, remote: Remote, show_window: Callable[[], None]) -> None:
        super().__init__()
        self._remote = remote
        self._choices: Choices | None = None
        self.addAction("&Speak", lambda: remote(lambda app: app.talking.toggle()))
        self.addAction("&Type…", show_window)
        self.addAction("&New conversation", lambda: remote(App.new_conversation))
        self.addSeparator()
        self._microphones = self.addMenu("&Microphone")
        self._providers = self.addMenu("S&peech")
        self.addSeparator()
        self.addAction("&Quit", lambda: remote(App.quit))
        self.aboutToShow.connect(lambda: remote(App.refresh_choices))

    def offer(self, choices: Choices) -> None:
        if choices == self._choices:  # Rebuilding an open menu would lose the pointer's place in it.
            return
        self._choices = choices
        default = f"System default ({choices.microphone})" if choices.follows_system else "System default"
        microphones = {"": default if choices.microphones else "No microphone found"}
        microphones |= {name: name for name in choices.microphones}
        self._fill(
            self._microphones, microphones, "" if choices.follows_system else choices.microphone, App.choose_microphone
        )
        self._fill(self._providers, {"auto": "Automatic"} | choices.providers, choices.pinned, App.pin_provider)
        self._providers.setTitle(f"S&peech: {choices.provider}")

    def _fill(self, menu: QMenu, labels: dict[str, str], chosen: str, choose: Callable[[App, str], None]) -> None:
        menu.clear()
        group = menu.findChild(QActionGroup) or QActionGroup(menu)
        for value, text in labels.items():
            action = menu.addAction(text.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(value == chosen)
            action.setActionGroup(group)
            action.triggered.connect(lambda _=False, value=value: self._remote(lambda app: choose(app, value)))
