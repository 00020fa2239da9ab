"""A page of labelled rows, whose controls change settings and say how that went."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QVBoxLayout, QWidget

from sayso.app import App
from sayso.choices import Choices
from sayso.events import Failed
from sayso.ui import markup
from sayso.ui.controls import WIDTH, ChordButton, Picker, Switch, line_edit
from sayso.ui.remote import Remote
from sayso.ui.text_block import TextBlock
from sayso.ui.widgets import Scroller, announce, column, empty, label, layout_of, rule
from sayso.ui.widgets import row as side_by_side


class Note(TextBlock):
    """A hint, which gives way to news of what was just done."""

    def __init__(self, hint: str = "", *, is_foreign: bool = False) -> None:
        super().__init__(form=markup.plain if is_foreign else markup.advice, name="small")
        self._news = ""
        self.hint(hint)

    def hint(self, text: str) -> None:
        self._hint = text
        if not self._news:
            self.say("")

    def say(self, news: str | None, tone: str = "small") -> None:
        self._news = news or ""
        self.set(news or self._hint, tone if news else "small")
        if not self.text or self.parentWidget():  # With no parent, it would open as a window.
            self.setVisible(bool(self.text))
        announce(self, self._news)

    def complain(self, failed: Failed) -> None:
        self.say(f"{failed.message} {failed.remedy}", "bad")


class Row(QFrame):
    def __init__(
        self,
        title: str,
        hint: str,
        *controls: QWidget,
        lead: QWidget | None = None,
        is_foreign: bool = False,
        below: bool = False,
    ) -> None:
        """The controls stand beside the words, or `below` them. A hint that `is_foreign` is not Sayso's own text."""
        super().__init__()
        self.note = Note(hint, is_foreign=is_foreign)
        words = column(None, TextBlock(title), self.note, None, spacing=2, margins=(0, 0, 8, 0))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 10, 12, 10)
        layout.setSpacing(10)
        if lead:
            layout.addWidget(lead)
        layout.addWidget(words, 1)
        if below:
            layout_of(words).setContentsMargins(0, 0, 0, 2)
            layout_of(words).addWidget(line := side_by_side(*controls))
            layout_of(line).setContentsMargins(0, 6, 0, 0)
        for control in controls:
            if not below:
                layout.addWidget(control)
            if isinstance(control, Switch | Picker | ChordButton) or control.inherits("QLineEdit"):
                control.setAccessibleName(control.accessibleName() or title)
            if isinstance(control, Picker):  # Its name is read as its value, so it is known by its label.
                (caption := QLabel(title, control.parentWidget())).setBuddy(control)
                caption.hide()


class Group(QFrame):
    """Rows on one card."""

    def __init__(self, *rows: QWidget) -> None:
        super().__init__()
        self.setObjectName("panel")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self.fill(rows)

    def fill(self, rows: Sequence[QWidget]) -> None:
        empty(layout_of(self))
        for row in rows:
            self.add(row)

    def add(self, row: QWidget) -> None:
        if layout_of(self).count():
            layout_of(self).addWidget(rule())
        layout_of(self).addWidget(row)


class Form(Scroller):
    def __init__(self, remote: Remote, title: str, summary: str = "") -> None:
        super().__init__((28, 24, 28, 24), 10, follows=False)
        self.remote = remote
        self.setAccessibleName(title)
        self._showers: list[Callable[[Choices], object]] = []
        self.summary = Note(summary)
        self.column.addWidget(column(label(title, "title"), self.summary, spacing=5, margins=(0, 0, 0, 4)))
        remote.changed.connect(self._show)

    def showEvent(self, _: QEvent) -> None:
        self.summary.say("")
        self.refresh()

    def refresh(self) -> None:
        self.fetch(lambda app: app.preferences.choices(), self._show)

    def fetch(self, action: Callable[[App], object], then: Callable[[Any], object]) -> None:
        self.remote.fetch(action, then, self.summary.complain)

    def act(self, action: Callable[[App], object]) -> None:
        self.summary.say("")
        self.fetch(action, lambda _: self.refresh())

    def follow(self, shower: Callable[[Choices], object]) -> None:
        self._showers.append(shower)

    def group(self, heading: str, *rows: QWidget) -> Group:
        if heading:
            self.column.addWidget(column(label(heading, "section"), margins=(2, 8, 0, 0)))
        self.column.addWidget(group := Group(*rows))
        return group

    def change(self, setting: str, value: object, row: Row) -> None:
        self.remote.fetch(lambda app: app.preferences.change(setting, value), row.note.say, row.note.complain)

    def switch(self, setting: str, title: str, hint: str = "") -> Row:
        switch = Switch(lambda on: self.change(setting, on, row))
        self.follow(lambda choices: switch.setChecked(getattr(choices.settings, setting)))
        row = Row(title, hint, switch)
        return row

    def picker(
        self,
        setting: str,
        title: str,
        hint: str,
        offer: dict[str, str] | Callable[[Choices], tuple[dict[str, str], str]],
    ) -> Row:
        """`offer` is the labels by value, or gives those and the chosen value."""
        picker = Picker(lambda value: self.change(setting, value, row))
        self.follow(
            lambda now: picker.offer(*(offer(now) if callable(offer) else (offer, str(getattr(now.settings, setting)))))
        )
        row = Row(title, hint, picker)
        return row

    def text(
        self, setting: str, title: str, hint: str = "", placeholder: str = "", *more: QWidget, wide: bool = False
    ) -> Row:
        field = line_edit(placeholder)
        if not wide:
            field.setFixedWidth(WIDTH)
        row = Row(title, hint, field, *more, below=wide)
        is_unsaved = False  # What was typed stays until it is saved, and so to be mended if it is refused.

        def show(choices: Choices) -> None:
            value = getattr(choices.settings, setting)
            text = ", ".join(value) if isinstance(value, tuple) else str(value)
            if not (field.isModified() or is_unsaved) and text != field.text():
                field.setText(text)
                field.setCursorPosition(0)

        def settle(outcome: str | Failed) -> None:
            nonlocal is_unsaved
            is_unsaved = isinstance(outcome, Failed)
            row.note.complain(outcome) if isinstance(outcome, Failed) else row.note.say(outcome)

        def save() -> None:
            nonlocal is_unsaved
            if field.isModified():
                is_unsaved = True
                field.setModified(False)
                typed = field.text().strip()
                self.remote.fetch(lambda app: app.preferences.change(setting, typed), settle, settle)

        field.editingFinished.connect(save)
        self.follow(show)
        return row

    def hotkey(self, setting: str, title: str, hint: str, lead: QWidget | None = None) -> Row:
        keys = ChordButton()
        row = Row(title, hint, keys, lead=lead)
        # A hotkey that Sayso holds would never reach this window.
        keys.began.connect(lambda: self.remote(lambda app: app.talking.release_keys()))

        def end(chord: str) -> None:
            if chord:
                self.remote.fetch(lambda app: app.preferences.rebind(setting, chord), row.note.say, row.note.complain)
            else:
                self.remote.fetch(lambda app: app.talking.bind_keys(), row.note.say, row.note.complain)

        keys.ended.connect(end)
        self.follow(lambda choices: keys.show_chord(getattr(choices.settings, setting)))
        return row

    def _show(self, choices: Choices) -> None:
        if self.isVisible():
            for shower in self._showers:
                shower(choices)
