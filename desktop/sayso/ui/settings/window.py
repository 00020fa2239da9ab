"""The Settings window: a list of pages, each built when it is first opened."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QStackedWidget

from sayso.ui.form import Form
from sayso.ui.pane import Pane
from sayso.ui.remote import Remote
from sayso.ui.settings import assistant, general, keys, speech
from sayso.ui.settings.approvals import Approvals
from sayso.ui.settings.learned import Learned
from sayso.ui.settings.servers import Servers
from sayso.ui.widgets import Entry, column, row

PAGES: dict[str, tuple[str, Callable[[Remote], Form]]] = {
    "General": ("sliders", general.page),
    "Speech": ("microphone", speech.page),
    "Assistant": ("spark", assistant.page),
    "Keys": ("key", keys.page),
    "MCP servers": ("plug", Servers),
    "Approvals": ("shield", Approvals),
    "Learned commands": ("bolt", Learned),
}


class SettingsWindow(Pane):
    def __init__(self, remote: Remote) -> None:
        super().__init__("Sayso Settings", 880, 640)
        self._remote = remote
        self._pages: dict[str, Form] = {}
        self._stack = QStackedWidget()
        self._entries = {name: Entry(glyph, name, partial(self._turn_to, name)) for name, (glyph, _) in PAGES.items()}
        for name, entry in self._entries.items():
            entry.setCheckable(True)
            entry.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            entry.setAutoExclusive(True)
            entry.toggled.connect(lambda on, name=name: self._turn_to(name) if on else None)
        doctor = Entry("done", "Doctor…", lambda: remote.page_wanted.emit("Doctor"))
        side = column(*self._entries.values(), None, doctor, spacing=2, margins=(10, 20, 11, 14), name="side")
        side.setFixedWidth(max(210, side.sizeHint().width() + 20))
        self.column.addWidget(row(side, self._stack, spacing=0))

    def open(self, page: str) -> None:
        """With no `page`, where it was."""
        if page or not self._pages:
            self._entries[page or "General"].setChecked(True)
        self.bring_up()
        next(entry for entry in self._entries.values() if entry.isChecked()).setFocus()

    def changeEvent(self, event: QEvent) -> None:
        """A request or an editor may have changed what it shows."""
        is_back = event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if is_back and isinstance(page := self._stack.currentWidget(), Form):
            page.refresh()

    def _turn_to(self, name: str) -> None:
        if name not in self._pages:
            self._pages[name] = PAGES[name][1](self._remote)
            self._stack.addWidget(self._pages[name])
        self._stack.setCurrentWidget(self._pages[name])
