"""Selectable text that wraps anywhere, and is as tall as it needs to be."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextOption, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QTextBrowser

from sayso.ui import markup, theme

_NAME_CHARACTERS = 200


class TextBlock(QTextBrowser):
    _theme: theme.Theme | None = None

    def __init__(self, text: str = "", form: Callable[[str], str] = markup.plain, name: str = "") -> None:
        """`form` is the function of `markup` that the text goes through."""
        super().__init__()
        self._form = form
        self.setObjectName(name)
        self.setOpenLinks(False)
        self.setUndoRedoEnabled(False)
        self.anchorClicked.connect(_open)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.document().setDocumentMargin(0)
        self.document().setIndentWidth(22)
        self.set(text)

    def set(self, text: str, name: str = "") -> None:
        if name and name != self.objectName():
            self.setObjectName(name)
            self.style().polish(self)
        if self._theme is not theme.current():
            self._theme = theme.current()
            self.document().setDefaultStyleSheet(markup.stylesheet())
        self.text, html = text, self._form(text)
        self._heights: dict[int, int] = {}
        self.setHtml(html)
        self.setAccessibleName(text[:_NAME_CHARACTERS])
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if "<a href" in html else Qt.FocusPolicy.ClickFocus)
        self.updateGeometry()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._theme and self._theme is not theme.current():
            self.set(self.text)
        elif event.type() == QEvent.Type.FontChange:
            self._heights = {}

    def heightForWidth(self, width: int) -> int:
        if width not in self._heights:
            self.ensurePolished()
            document = self.document()
            shown_at = document.textWidth()
            document.setTextWidth(width)
            self._heights[width] = math.ceil(document.size().height())
            if shown_at != width and self.isVisible():
                document.setTextWidth(shown_at)
        return self._heights[width]

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def sizeHint(self) -> QSize:
        return QSize(0, 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _open(url: QUrl) -> None:
    # A link in an answer must not start a program or open a local file.
    if url.scheme() in ("http", "https", "mailto"):
        QDesktopServices.openUrl(url)
