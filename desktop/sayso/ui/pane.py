"""An ordinary window, which the keyboard goes through in the order that the eye does."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel, QMessageBox, QScrollArea, QVBoxLayout, QWidget

from sayso.ui import theme
from sayso.ui.floating import active_screen


class Pane(QWidget):
    def __init__(self, title: str, width: int, height: int) -> None:
        super().__init__()
        self.setObjectName("window")
        self.setWindowTitle(title)
        self.resize(QSize(width, height).boundedTo(active_screen().availableGeometry().size() * 0.9))
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.setSpacing(0)
        QShortcut(QKeySequence("Esc"), self, self.escape)
        QShortcut(QKeySequence("Ctrl+W"), self, self.close)

    def bring_up(self, *, asked: bool = True) -> None:
        """A window that nobody asked for leaves the keyboard where it is."""
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not asked)
        if not self.testAttribute(Qt.WidgetAttribute.WA_Moved):
            self.move(active_screen().availableGeometry().center() - self.rect().center())
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        if asked:
            self.raise_()
            self.activateWindow()

    def escape(self) -> None:
        self.close()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        # Qt's order is that in which widgets were added, and these windows add them as events come.
        for first, second in pairwise(_stops(self)):
            QWidget.setTabOrder(first, second)
        moved = super().focusNextPrevChild(forwards)
        for area in self.findChildren(QScrollArea):
            if area.isAncestorOf(self.focusWidget()):
                area.ensureWidgetVisible(self.focusWidget())
        return moved


def _stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
        return
    children = [child for child in widget.children() if isinstance(child, QWidget) and child.isVisible()]
    layout = widget.layout()
    for child in sorted(children, key=layout.indexOf) if layout else children:
        if not child.isWindow():
            yield from _stops(child)


def logo() -> QLabel:
    widget = QLabel()
    widget.setPixmap(theme.icon().pixmap(52))
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    widget.setContentsMargins(0, 0, 0, 6)
    return widget


def confirm(parent: QWidget, question: str, detail: str, action: str, do: Callable[[], object]) -> None:
    """Before what cannot be undone."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, action, f"{question}\n\n{detail}", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    yes = box.addButton(f"&{action}", QMessageBox.ButtonRole.DestructiveRole)
    no = box.addButton("Cancel", QMessageBox.ButtonRole.RejectRole)
    for choice, name in ((yes, "danger"), (no, "plain")):
        choice.setObjectName(name)
        choice.style().polish(choice)
    box.setDefaultButton(no)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    yes.clicked.connect(lambda: do())
    box.open()
