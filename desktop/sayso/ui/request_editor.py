"""The editor of the typed window: earlier requests on the arrow keys, and slash commands completed."""

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from sayso.slash import COMMANDS, VOICE
from sayso.ui.attachments import has_attachments
from sayso.ui.editor import Editor

_SHOWN_COMMANDS = 7
_COMMAND = Qt.ItemDataRole.UserRole


class RequestEditor(Editor):
    pasted = Signal(QMimeData)  # Files or a picture.

    def __init__(self) -> None:
        super().__init__("Request")
        self.setPlaceholderText("Ask anything, or type / for commands")
        self.completions = QListWidget()
        self.completions.setAccessibleName("Commands")
        self.completions.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.completions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.completions.itemClicked.connect(self._complete)
        self.completions.hide()
        self.textChanged.connect(self._suggest)
        self.recall([])

    def recall(self, requests: list[str]) -> None:
        """The latest last."""
        self._history = list(dict.fromkeys(filter(None, reversed(requests))))
        self._back = 0  # How many steps into the history.
        self._draft = ""

    def remember(self, request: str) -> None:
        self.recall([*reversed(self._history), request])

    def event(self, event: QEvent) -> bool:
        is_tab = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Tab
        if is_tab and self.completions.isVisible():
            self._complete()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        step = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}.get(event.key(), 0) * is_plain
        is_completing = self.completions.isVisible()
        if step and is_completing:
            self.completions.setCurrentRow((self.completions.currentRow() + step) % self.completions.count())
        elif step and self._is_at_edge(step):
            self._step(-step)
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            event.ignore()
        else:
            if is_completing and is_plain and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self._complete()
            super().keyPressEvent(event)

    def canInsertFromMimeData(self, data: QMimeData) -> bool:
        return has_attachments(data) or super().canInsertFromMimeData(data)

    def insertFromMimeData(self, data: QMimeData) -> None:
        if has_attachments(data):
            self.pasted.emit(data)
        else:
            super().insertFromMimeData(data)

    def _is_at_edge(self, step: int) -> bool:
        """Within a text of several lines, the arrows move the cursor."""
        moves = QTextCursor.MoveOperation
        is_as_recalled = self._back and self.toPlainText() == self._history[self._back - 1]
        return bool(is_as_recalled and self.textCursor().atEnd()) or not self.textCursor().movePosition(
            moves.Up if step < 0 else moves.Down
        )

    def _step(self, step: int) -> None:
        if not self._back:
            self._draft = self.toPlainText()
        if 0 <= self._back + step <= len(self._history):
            self._back += step
            self.put([self._draft, *self._history][self._back])
            self.completions.hide()

    def _suggest(self) -> None:
        typed = self.toPlainText().lower()
        known = {name: command.__doc__ or "" for name, command in COMMANDS.items()} | {VOICE[0]: "speak a request"}
        fitting: dict[str, str] = {}  # By what they do, so that a command with two names is listed once.
        for name, does in known.items():
            if typed.startswith("/") and name.startswith(typed):
                fitting.setdefault(does, name)
        names = list(fitting.values())
        self.completions.clear()
        for name in sorted(names, key=lambda name: name != typed):
            item = QListWidgetItem(f"{name}\t{known[name].replace('`', '')}", self.completions)
            item.setData(_COMMAND, name)
        self.completions.setCurrentRow(0)
        self.completions.setFixedHeight(self.completions.sizeHintForRow(0) * min(len(names), _SHOWN_COMMANDS))
        self.completions.setVisible(bool(names))

    def _complete(self) -> None:
        self.put(f"{self.completions.currentItem().data(_COMMAND)} ")
