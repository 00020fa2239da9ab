"""The typed window: the conversation, and a place to type. It is the main window where there is no tray."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QMenu, QPlainTextEdit, QVBoxLayout, QWidget

from sayso.events import Stamped, Started
from sayso.ui import markup
from sayso.ui.remote import Remote
from sayso.ui.turn_view import TurnView
from sayso.ui.widgets import Scroller, TextBlock, button, discard, row
from sayso_speech.events import Level

_KEPT_TURNS = 40
_MOST_LINES = 8


class Composer(QPlainTextEdit):
    """Enter sends, and Shift+Enter starts a new line."""

    sent = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText("Type a request")
        self.setAccessibleName("Request")
        self.setTabChangesFocus(True)
        self.document().documentLayout().documentSizeChanged.connect(self._grow)
        self._grow()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or is_shifted:
            super().keyPressEvent(event)
        elif text := self.toPlainText().strip():
            self.clear()
            self.sent.emit(text)

    def _grow(self) -> None:
        lines = min(_MOST_LINES, max(1, round(self.document().size().height())))
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 25)


class Window(QWidget):
    def __init__(self, remote: Remote, menu: QMenu, talk_key: str) -> None:
        super().__init__()
        self.setObjectName("window")
        self.setWindowTitle("Sayso")
        self.resize(640, 580)
        self._remote = remote
        self._turns: dict[str, tuple[TurnView, QWidget]] = {}
        self._unseen: list[Stamped] = []
        self._scroller = Scroller((22, 18, 22, 8), 8)
        invitation = f"Hold {talk_key} in any app and speak, or type below.\nTry “add oat milk to my shopping list”."
        self._welcome = TextBlock(markup.plain(invitation), "quiet")
        self._scroller.column.addWidget(self._welcome)
        self._composer = Composer()
        self._composer.sent.connect(lambda text: remote(lambda app: app.ask(text)))
        more = button("Menu", lambda: None)
        more.setMenu(menu)
        bottom = row(self._composer, button("Speak", lambda: remote(lambda app: app.talking.toggle()), "main"), more)
        bottom.setContentsMargins(16, 8, 12, 14)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._scroller, 1)
        layout.addWidget(bottom)
        QShortcut(QKeySequence("Esc"), self, self._escape)

    def bring_up(self) -> None:
        self.showNormal()
        self.raise_()
        self.activateWindow()
        self._composer.setFocus()
        unseen, self._unseen = self._unseen, []
        for stamped in unseen:
            self.take(stamped)

    def reset(self, past: list[Stamped]) -> None:
        self._unseen = []
        while self._turns:
            self._drop_oldest()
        self._welcome.show()
        for stamped in past:
            self.take(stamped)

    def take(self, stamped: Stamped) -> None:
        if not self.isVisible():  # Drawing what nobody sees would only slow the popup.
            self._put_by(stamped)
            return
        if isinstance(stamped.event, Started):
            self._begin(stamped.turn)
        if stamped.turn in self._turns:
            self._turns[stamped.turn][0].take(stamped.event)

    def _put_by(self, stamped: Stamped) -> None:
        if isinstance(stamped.event, Started):
            kept = [*self._turns, *dict.fromkeys(earlier.turn for earlier in self._unseen)][-_KEPT_TURNS:]
            self._unseen = [earlier for earlier in self._unseen if earlier.turn in kept]
        if stamped.turn and not isinstance(stamped.event, Level):
            self._unseen.append(stamped)

    def _begin(self, turn: str) -> None:
        view, rule, holder = TurnView(self._remote), QFrame(), QWidget()
        rule.setObjectName("rule")
        column = QVBoxLayout(holder)
        column.setContentsMargins(0, 6, 0, 0)
        for widget in (view, view.footer, rule):
            column.addWidget(widget)
        self._turns[turn] = view, holder
        self._welcome.hide()
        self._scroller.column.addWidget(holder)
        self._scroller.follows = True
        if len(self._turns) > _KEPT_TURNS:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        discard(self._turns.pop(next(iter(self._turns)))[1])

    def _escape(self) -> None:
        if all(view.is_over for view, _ in self._turns.values()):
            self.close()
        else:
            self._remote(lambda app: app.talking.cancel())
