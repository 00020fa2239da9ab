"""The menu of the tray icon, which the typed window has too."""

from collections.abc import Callable

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from sayso.app import App
from sayso.choices import Choices
from sayso.ui.remote import Remote
from sayso.ui.team_menu import TeamMenu


class Menu(QMenu):
    def __init__(self, remote: Remote, show_window: Callable[[], None]) -> None:
        super().__init__()
        self._remote = remote
        self._choices: Choices | None = None
        self.addAction("&Speak", lambda: remote(lambda app: app.talking.toggle()))
        self.addAction("D&ictate", lambda: remote(lambda app: app.talking.dictate()))
        self.addAction("&Type…", show_window)
        self.addAction("&New conversation", lambda: remote(lambda app: app.conversations.start()))
        self.team = TeamMenu(self, remote, show_window)
        self.addMenu(self.team)
        self.addSeparator()
        self._microphones = self.addMenu("&Microphone")
        self._providers = self.addMenu("S&peech")
        self.addSeparator()
        self.addAction("S&ettings…", lambda: remote.page_wanted.emit(""))
        self.addAction("&Doctor…", lambda: remote.page_wanted.emit("Doctor"))
        self.addSeparator()
        self.addAction("&Quit", lambda: remote(App.quit))
        self.aboutToShow.connect(lambda: remote(App.refresh_choices))
        remote.changed.connect(self._offer)

    def _offer(self, choices: Choices) -> None:
        if choices == self._choices:  # Rebuilding an open menu would lose the pointer's place in it.
            return
        self._choices = choices
        self._fill(self._microphones, choices.microphone_labels, choices.chosen_microphone, "audio_device")
        self._fill(self._providers, choices.provider_labels, choices.pinned, "speech_provider")
        self._providers.setTitle(f"S&peech: {choices.provider}")

    def _fill(self, menu: QMenu, labels: dict[str, str], chosen: str, setting: str) -> None:
        menu.clear()
        group = menu.findChild(QActionGroup) or QActionGroup(menu)
        for value, text in labels.items():
            action = menu.addAction(text.replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(value == chosen)
            action.setActionGroup(group)
            action.triggered.connect(
                lambda _=False, value=value: self._remote(lambda app: app.preferences.change(setting, value))
            )
