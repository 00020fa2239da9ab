"""The typed window: the conversation, and a place to type. It is the main window where there is no tray."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractSlider, QMenu, QStackedWidget, QWidget

from sayso.events import Cancelled, Failed, Stamped, Started
from sayso.replay import Replay
from sayso.ui.attachments import has_attachments
from sayso.ui.composer import Composer
from sayso.ui.pane import Pane, logo
from sayso.ui.past import Past
from sayso.ui.remote import Remote
from sayso.ui.thread import Thread
from sayso.ui.widgets import Entry, GlyphButton, column, label, layout_of, row
from sayso_agent.events import Result
from sayso_speech.events import Heard

_FOCUS_RETURNS_MS = 250
_EXAMPLES = {
    "plus": "Add oat milk to my shopping list",
    "bell": "Set a timer for ten minutes",
    "spark": "Explain how tides work",
}


class Window(Pane):
    def __init__(self, remote: Remote, menu: QMenu) -> None:
        super().__init__("Sayso", 760, 620)
        self.setAcceptDrops(True)
        self._remote = remote
        self._listening = ""
        self._composer, self._past, self.turns = Composer(remote), Past(remote), Thread(remote)
        self.turns.correction_wanted.connect(self._composer.begin_correction)
        self.turns.insertion_wanted.connect(self._insert)
        self._past.opened.connect(self._composer.editor.setFocus)
        self._past.deleted.connect(self._reread)
        self._invitation = label(name="quiet", centred=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._greeting())
        self._pages.addWidget(self.turns)
        more = GlyphButton("more", "Menu (F10)", lambda: None)
        more.setMenu(menu)
        past = GlyphButton("sidebar", "Past conversations (Ctrl+F)", self._toggle_past)
        new = GlyphButton("write", "New conversation (Ctrl+N)", lambda: remote(lambda app: app.conversations.start()))
        top = row(past, None, new, more, spacing=2, margins=(16, 10, 16, 2))
        main = column(top, self._pages, row(self._composer, margins=(16, 6, 16, 16)), spacing=0)
        layout_of(main).setStretchFactor(self._pages, 1)
        self.column.addWidget(row(self._past, main, spacing=0))
        self._past.hide()
        scroll, steps = self.turns.verticalScrollBar().triggerAction, QAbstractSlider.SliderAction
        keys: dict[str, Callable[[], object]] = {
            "Ctrl+F": self._find,
            "Ctrl+N": new.click,
            "Ctrl+O": self._composer.choose_files,
            "Ctrl+,": partial(remote.page_wanted.emit, ""),
            "F10": more.showMenu,
            "PgUp": partial(scroll, steps.SliderPageStepSub),
            "PgDown": partial(scroll, steps.SliderPageStepAdd),
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self, action)

    def invite(self, talk_key: str) -> None:
        self._invitation.setText(f"Hold {talk_key} in any app and speak, or type below.")

    def bring_up(self, *, asked: bool = True) -> None:
        super().bring_up(asked=asked)
        self._composer.editor.setFocus()

    def reset(self, past: Replay) -> None:
        while self._composer.back_out():
            pass
        self.turns.reset(past)
        self._pages.setCurrentIndex(not self.turns.is_empty)
        self._past.current = past.conversation
        self._reread()

    def take(self, stamped: Stamped) -> None:
        event = stamped.event
        is_final = isinstance(event, Result | Failed | Cancelled)
        if isinstance(event, Started):
            self._pages.setCurrentWidget(self.turns)
        if isinstance(event, Started) and event.listening:
            self._listening = stamped.turn
            self._composer.show_listening(True)
        elif stamped.turn == self._listening and (is_final or isinstance(event, Heard)):
            self._composer.show_listening(False)
        self.turns.take(stamped)
        if is_final:
            self._past.refresh()

    def escape(self) -> None:
        if self._composer.back_out():
            return
        if self._past.isVisible() and self._past.isAncestorOf(self.focusWidget()):
            self._toggle_past()
        elif self.turns.is_busy:
            self._remote(lambda app: app.talking.cancel())
        else:
            self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if has_attachments(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self._composer.attach(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)  # Told of a move, a file manager would delete the file.
        event.accept()

    def _greeting(self) -> QWidget:
        examples = [Entry(glyph, text, partial(self._suggest, text)) for glyph, text in _EXAMPLES.items()]
        title = label("What shall we do?", "title", centred=True)
        tries = row(None, column(*examples, spacing=0, margins=(0, 14, 0, 0)), None)
        return column(None, logo(), title, self._invitation, tries, None)

    def _suggest(self, text: str) -> None:
        self._composer.editor.put(text)
        self._composer.editor.setFocus()

    def _reread(self) -> None:
        self._past.refresh()
        self._remote.fetch(lambda app: app.conversations.requests(), self._composer.editor.recall)

    def _toggle_past(self) -> None:
        self._past.setVisible(self._past.isHidden())
        (self._composer.editor if self._past.isHidden() else self._past.search).setFocus()

    def _find(self) -> None:
        self._past.show()
        self._past.search.setFocus()
        self._past.search.selectAll()

    def _insert(self, text: str) -> None:
        self.hide()
        QTimer.singleShot(_FOCUS_RETURNS_MS, lambda: self._remote(lambda app: app.talking.insert(text)))
