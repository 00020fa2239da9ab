"""The foot of the typed window: the editor, what is attached, and the buttons to attach, speak and send."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QFrame, QVBoxLayout

from sayso.errors import SaysoError
from sayso.ui import attachments
from sayso.ui.remote import Remote
from sayso.ui.request_editor import RequestEditor
from sayso.ui.request_view import chip
from sayso.ui.text_block import TextBlock
from sayso.ui.turn_view import TurnView
from sayso.ui.widgets import GlyphButton, announce, empty, layout_of, row
from sayso_agent.history import Attachment
from sayso_agent.requests import LONGEST_REQUEST

_MOST_ATTACHMENTS = 5  # Five of the largest pictures still fit in one request.


class Composer(QFrame):
    def __init__(self, remote: Remote) -> None:
        super().__init__()
        self.setObjectName("composer")
        self._remote = remote
        self._attachments: list[Attachment] = []
        self._draft = ""
        self._correct: Callable[[str], None] | None = None
        self.editor = RequestEditor()
        self.editor.entered.connect(self._send)
        self.editor.pasted.connect(self.attach)
        self.editor.textChanged.connect(self._refresh)
        self._note = TextBlock()
        self._chips = row(spacing=6, margins=(2, 2, 2, 2))
        self._microphone = GlyphButton("microphone", "Speak", lambda: remote(lambda app: app.talking.toggle()))
        self._sender = GlyphButton("send", "Send", self._send, "main")
        line = row(
            GlyphButton("plus", "Attach files", self.choose_files),
            self.editor,
            self._microphone,
            self._sender,
            spacing=4,
        )
        for button in line.findChildren(GlyphButton):
            layout_of(line).setAlignment(button, Qt.AlignmentFlag.AlignBottom)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setSpacing(6)
        self._note_row = row(self._note, margins=(8, 3, 8, 0))
        for widget in (self.editor.completions, self._note_row, self._chips, line):
            layout.addWidget(widget)
        self.editor.completions.hide()
        self._say("")
        self._show_attachments()

    def show_listening(self, is_listening: bool) -> None:
        self._microphone.set(*(("stop", "Stop listening") if is_listening else ("microphone", "Speak")))

    def attach(self, data: QMimeData) -> None:
        if files := attachments.files_in(data):
            self._attach([partial(attachments.from_file, path) for path in files])
        else:
            self._attach([partial(attachments.from_picture, "Pasted picture", QImage(data.imageData()))])

    def choose_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Attach files")
        self._attach([partial(attachments.from_file, Path(name)) for name in names])

    def begin_correction(self, view: TurnView) -> None:
        self._draft = self._draft if self._correct else self.editor.toPlainText()
        self._correct = view.correction()
        self._say("Correcting a request. Enter undoes it and runs this instead; Esc leaves it as it is.")
        self.editor.put(view.request.whole)
        self.editor.setFocus()

    def back_out(self) -> bool:
        """Says whether there was anything to back out of."""
        if self.editor.completions.isVisible():
            self.editor.completions.hide()
        elif self._correct:
            self._correct = None
            self.editor.put(self._draft)
            self._say("")
        else:
            return False
        return True

    def _attach(self, readers: list[Callable[[], Attachment]]) -> None:
        faults = []
        for read in readers:
            if len(self._attachments) == _MOST_ATTACHMENTS:
                faults.append(f"A request takes {_MOST_ATTACHMENTS} files at most, so the rest were left out.")
                break
            try:
                self._attachments.append(read())
            except SaysoError as error:
                faults.append(f"{error.message} {error.remedy}")
        self._say("\n".join(faults), "bad")
        self._show_attachments()

    def _detach(self, index: int) -> None:
        del self._attachments[index]
        self._show_attachments()

    def _show_attachments(self) -> None:
        empty(layout := layout_of(self._chips))
        for index, attachment in enumerate(self._attachments):
            remove = GlyphButton("close", f"Remove {attachment.name}", partial(self._detach, index), size=20)
            remove.setToolTip("Remove")  # A tip is read as HTML, so it holds no file's name.
            layout.addWidget(chip(attachment, remove))
        layout.addStretch()
        self._chips.setVisible(bool(self._attachments))
        self.editor.setFocus()
        self._refresh()

    def _refresh(self) -> None:
        self._sender.setEnabled(bool(self._attachments or self.editor.toPlainText().strip()))

    def _say(self, text: str, tone: str = "small") -> None:
        self._note.set(text, tone)
        self._note_row.setVisible(bool(text))
        announce(self, text)

    def _send(self) -> None:
        text, attached = self.editor.toPlainText().strip(), self._attachments
        if len(text) > LONGEST_REQUEST:
            self._say(f"That has {len(text):,} characters, and the limit is {LONGEST_REQUEST:,}. Shorten it.", "bad")
        elif self._correct and text:
            self._correct(text)
            self.editor.completions.hide()
            self.back_out()
        elif text or attached:
            self._remote(lambda app: app.ask(text, attached))
            self._attachments = []
            self.editor.clear()
            self.editor.remember(text)
            self._say("")
            self._show_attachments()
