"""The controls of Settings and the first run."""

import re
import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, QKeyCombination, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from sayso.ui import glyphs, theme

WIDTH = 250
_MODIFIERS = (Qt.Key.Key_Control, Qt.Key.Key_Shift, Qt.Key.Key_Alt, Qt.Key.Key_AltGr, Qt.Key.Key_Meta)
_SUPER = (Qt.Key.Key_Super_L, Qt.Key.Key_Super_R, Qt.Key.Key_unknown)


class Switch(QCheckBox):
    def __init__(self, switched: Callable[[bool], object]) -> None:
        super().__init__()
        self.setFixedSize(QSize(42, 26))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: switched(self.isChecked()))

    def hitButton(self, _: QPoint) -> bool:
        return True

    def paintEvent(self, _: QPaintEvent) -> None:
        colours, is_on = theme.current(), self.isChecked()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QColor(colours.accent))
                painter.drawRoundedRect(QRectF(0.5, 0.5, 41, 25), 12.5, 12.5)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent if is_on else colours.quiet))
            painter.setOpacity(1 if is_on else 0.45)
            painter.drawRoundedRect(QRectF(3, 3, 36, 20), 10, 10)
            painter.setOpacity(1)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawEllipse(QRectF(21 if is_on else 5, 5, 16, 16))


class Picker(QComboBox):
    def __init__(self, picked: Callable[[str], object]) -> None:
        super().__init__()
        self._labels: dict[str, str] = {}
        self.setFixedWidth(WIDTH)
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores the style sheet.
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda: picked(self.currentData()))

    def offer(self, labels: dict[str, str], chosen: str) -> None:
        labels = labels if chosen in labels else labels | {chosen: chosen}
        if labels != self._labels:
            self._labels = labels
            self.clear()
            for value, text in labels.items():
                self.addItem(text, value)
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 12)
        self.setCurrentIndex(self.findData(chosen))

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        room = self.width() - 44
        option.currentText = self.fontMetrics().elidedText(option.currentText, Qt.TextElideMode.ElideRight, room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        glyphs.draw(self, "down", "quiet", self.width() - glyphs.SIZE - 8)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the page must not change a setting.


def line_edit(placeholder: str = "", name: str = "") -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder)
    field.setAccessibleName(name)
    return field


class ChordButton(QPushButton):
    """Shows a hotkey. Pressed, it records the next combination; Backspace stands for none."""

    began = Signal()
    ended = Signal(str)  # Empty if none was pressed.

    def __init__(self) -> None:
        super().__init__()
        self._chord = ""
        self.setObjectName("keys")
        self.setCheckable(True)
        self.setAutoDefault(True)
        self.setMinimumWidth(140)
        self.toggled.connect(self._switched)

    def show_chord(self, chord: str) -> None:
        self._chord = chord
        self.setText(
            "Press the keys…" if self.isChecked() else re.sub(r"\+(?=.)", " + ", chord.title().replace("&", "&&"))
        )
        self.setAccessibleDescription(self.text())

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self.setChecked(False)
        elif kind == QEvent.Type.ShortcutOverride and self.isChecked():
            event.accept()
            return True
        elif kind == QEvent.Type.KeyPress and self.isChecked() and isinstance(event, QKeyEvent):
            self._record(event)
            return True
        return super().event(event)

    def _switched(self, is_recording: bool) -> None:
        self.show_chord(self._chord)
        if is_recording:
            self.setFocus()
            self.began.emit()
        else:
            self.ended.emit("")

    def _record(self, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in _MODIFIERS + _SUPER or event.isAutoRepeat():
            return
        if modifiers or event.key() not in (Qt.Key.Key_Escape, Qt.Key.Key_Tab):
            keys = QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key())))
            self.blockSignals(True)
            self.setChecked(False)
            self.blockSignals(False)
            self.show_chord(self._chord)
            self.ended.emit("none" if keys.toString() == "Backspace" else _written(keys))
        self.setChecked(False)


def _written(keys: QKeySequence) -> str:
    # On macOS, Qt gives the Command key as Ctrl, and Control as Meta.
    names = {"Ctrl": "Cmd", "Meta": "Ctrl"} if sys.platform == "darwin" else {"Meta": "Super"}
    return "+".join(names.get(part, part) for part in keys.toString().split("+"))
