"""Takes the popup's place while its request is corrected, since the popup never takes the keyboard."""

from collections.abc import Callable

from PySide6.QtCore import QRect
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QVBoxLayout

from sayso.ui.editor import Editor
from sayso.ui.floating import Floating
from sayso.ui.turn_view import TurnView
from sayso.ui.widgets import Line, button, row


class Corrector(Floating):
    def __init__(self) -> None:
        super().__init__("Sayso correction", takes_keyboard=True)
        self._correct: Callable[[str], None] = lambda _: None
        self._editor = Editor("Corrected request")
        self._editor.entered.connect(self._run)
        self._editor.grown.connect(self._fit)
        self._place = QRect()
        hint = Line("Enter undoes it and runs this instead", "small")
        buttons = button("Cancel", self.close), button("Run", self._run, "main")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(1, 0, 1, 0)
        layout.setSpacing(0)
        layout.addWidget(row(self._editor, margins=(15, 14, 15, 10)))
        layout.addWidget(row(hint, None, *buttons, margins=(19, 7, 10, 9), name="bar"))
        QShortcut(QKeySequence("Esc"), self, self.close)

    def begin(self, view: TurnView, place: QRect) -> None:
        self._correct, self._place = view.correction(), place
        self._editor.put(view.request.whole)
        self._fit()
        self.show()
        self.activateWindow()
        self._editor.setFocus()

    def _fit(self) -> None:
        height = self._editor.height() + 76
        self.setFixedSize(self._place.width(), height)
        self.move(self._place.x(), self._place.bottom() + 1 - height)

    def _run(self) -> None:
        self.close()
        if meant := self._editor.toPlainText().strip():
            self._correct(meant)
