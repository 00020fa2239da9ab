"""Stands in for the app that the user is working in. It writes down each key that reaches it."""

import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget


class Editor(QWidget):
    def keyPressEvent(self, event):
        with Path(sys.argv[1]).open("a") as typed:
            typed.write(event.text())


app = QApplication([])
editor = Editor(windowTitle="Editor")
editor.show()
app.exec()
