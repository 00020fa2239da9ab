"""The sidebar of past conversations, to search, reopen and delete."""

from datetime import date
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QVBoxLayout,
)

from sayso.ui import theme
from sayso.ui.pane import confirm
from sayso.ui.remote import Remote
from sayso.ui.widgets import Entry, label
from sayso_agent.archive import Listed

_ID, _DETAIL = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.AccessibleDescriptionRole
_TYPING_MS = 120


class Past(QFrame):
    opened = Signal()
    deleted = Signal()

    def __init__(self, remote: Remote) -> None:
        super().__init__()
        self.setObjectName("side")
        self.setFixedWidth(240)
        self._remote = remote
        self.current = ""
        self.search = QLineEdit(placeholderText="Search conversations")
        self.search.setAccessibleName("Search conversations")
        self.search.installEventFilter(self)
        self.search.returnPressed.connect(self._open)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._typing.timeout.connect(self.refresh)
        self.search.textChanged.connect(lambda: self._typing.start())
        self._list = QListWidget()
        self._list.setAccessibleName("Conversations")
        self._list.setItemDelegate(_TwoLines(self._list))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemClicked.connect(lambda: self._open(stay=True))
        for key, action in (("Return", self._open), ("Delete", self._ask_to_delete)):
            QShortcut(QKeySequence(key), self._list, action).setContext(Qt.ShortcutContext.WidgetShortcut)
        self._nothing = label(name="small", centred=True)
        self._delete = Entry("bin", "Delete conversation", self._ask_to_delete)
        self._list.currentRowChanged.connect(lambda row: self._delete.setVisible(row >= 0))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 12, 11, 12)
        layout.setSpacing(8)
        for widget in (self.search, self._nothing, self._list, self._delete):
            layout.addWidget(widget)
        self._delete.hide()

    def refresh(self) -> None:
        if self.isVisible():
            words = self.search.text()
            self._remote.fetch(lambda app: app.conversations.search(words), self._fill)

    def showEvent(self, _: QEvent) -> None:
        self.refresh()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Down:
            self._list.setFocus()
            return True
        return False

    def _fill(self, found: list[Listed]) -> None:
        self._list.clear()
        is_searching = bool(self.search.text().strip())
        for listed in found:
            item = QListWidgetItem(listed.title, self._list)
            item.setData(_ID, listed.id)
            item.setData(_DETAIL, listed.excerpt if listed.excerpt not in ("", listed.title) else _day(listed.begun))
            if listed.id == self.current or (is_searching and listed is found[0]):
                self._list.setCurrentItem(item)
        self._nothing.setText("Nothing was found." if is_searching else "No conversations yet.")
        self._nothing.setVisible(not found)

    def _open(self, *, stay: bool = False) -> None:
        if item := self._list.currentItem():
            if (id := item.data(_ID)) != self.current:
                self._remote(lambda app: app.conversations.open(id))
            if not stay:
                self.opened.emit()

    def _ask_to_delete(self) -> None:
        if not (item := self._list.currentItem()):
            return
        detail = "It is erased, with the commands that were learned from it. What it did can no longer be undone."
        confirm(self, f"Delete “{item.text()}”?", detail, "Delete", partial(self._erase, item.data(_ID)))

    def _erase(self, id: str) -> None:
        self._remote.fetch(lambda app: app.conversations.delete(id), lambda _: self.deleted.emit())


class _TwoLines(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, _: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 18)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        option.widget.style().drawPrimitive(
            QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, option.widget
        )
        place, colours, edge = option.rect.adjusted(9, 8, -9, -8), theme.current(), Qt.AlignmentFlag
        for text, colour, side in (
            (index.data(), colours.text, edge.AlignTop),
            (index.data(_DETAIL), colours.quiet, edge.AlignBottom),
        ):
            painter.setPen(QColor(colour))
            painter.drawText(
                place, side, option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, place.width())
            )


def _day(day: date) -> str:
    today = date.today()
    named = {0: "Today", 1: "Yesterday"}.get((today - day).days)
    return named or f"{day.day} {day:%B}" + f" {day.year}" * (day.year != today.year)
