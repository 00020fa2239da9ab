"""The first run. Sayso is fully working behind it, and it does nothing that it is not asked to."""

import asyncio

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QStackedWidget

from sayso import first_run
from sayso.choices import Choices
from sayso.events import Failed, Ready, Stamped, Started
from sayso.ui.controls import WIDTH, line_edit
from sayso.ui.form import Form, Row
from sayso.ui.glyphs import Glyph
from sayso.ui.pane import Pane, logo
from sayso.ui.remote import Remote
from sayso.ui.settings import general, keys, speech
from sayso.ui.widgets import Line, button, column, row
from sayso.wording import progress_text
from sayso_agent.events import Result
from sayso_speech.events import Progress

_EXAMPLE = "Set a timer for two minutes"


class Welcome(Pane):
    def __init__(self, remote: Remote) -> None:
        super().__init__("Welcome to Sayso", 660, 450)
        self._remote = remote
        self._steps = QStackedWidget()
        for step in (self._hearing(), self._answering(), self._trying(), self._staying()):
            step.column.insertWidget(0, row(logo(), None))
            self._steps.addWidget(step)
        self._dots = [column() for _ in range(self._steps.count())]
        self._download = Line(name="small")
        self._back = button("Back", lambda: self._go(-1), "plain")
        self._next = button("Continue", lambda: self._go(1), "main")
        self._key.field.textChanged.connect(self._label)
        self._has_key = False
        dots = row(*self._dots, spacing=6, margins=(0, 0, 8, 0))
        self.column.addWidget(self._steps)
        self.column.addWidget(
            row(dots, self._download, None, self._back, self._next, margins=(28, 12, 28, 14), name="bar")
        )
        self._go(0)

    def take(self, stamped: Stamped) -> None:
        match stamped.event:
            case Progress() as progress if not stamped.turn:
                self._download.setText(f"{progress_text(progress)} (typing works meanwhile)")
            case Ready():
                self._download.clear()
            case Started(listening=True):
                self._pressed.set("done", "good", "Done")
                self._press.note.say("It works.", "good")
            case Result(text) if text:
                self._tried.set("done", "good", "Done")
                self._try.note.say(text[:200], "good")
            case Failed() as failed:
                self._try.note.say(failed.message, "bad")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._remote(lambda app: first_run.finish(app.store))

    def _hearing(self) -> Form:
        form = Form(
            self._remote, "Welcome to Sayso", "Hold a key, say what you want, and it happens. First, the microphone."
        )
        form.group("", *speech.microphone(form), speech.provider(form))
        return form

    def _answering(self) -> Form:
        def follow(choices: Choices) -> None:
            self._has_key = "ANTHROPIC_API_KEY" in choices.keys
            self._label()

        summary = "Lists, timers, reminders and music need no key. With one, Claude takes on everything else."
        form = Form(self._remote, "Add a key, or skip it", summary)
        self._key = keys.claude(form)
        form.group("", self._key)
        form.follow(follow)
        return form

    def _trying(self) -> Form:
        def ask() -> None:
            text = typed.text().strip() or _EXAMPLE
            self._remote(lambda app: app.ask(text))
            typed.clear()

        form = Form(self._remote, "Try it", "It works in any app, and never takes the keyboard away.")
        typed = line_edit(_EXAMPLE)
        typed.setFixedWidth(WIDTH)
        typed.returnPressed.connect(ask)
        self._pressed, self._tried = Glyph("waiting"), Glyph("waiting")
        self._press = form.hotkey("talk_key", "Hold the talk key", "Click it here to choose another.", self._pressed)
        self._try = Row("Say a command", "Then let go. Or type one here.", typed, lead=self._tried)
        form.group("", self._press, self._try, *general.gnome_shortcuts(form))
        return form

    def _staying(self) -> Form:
        def follow(choices: Choices) -> None:
            passing[:] = [name for name in choices.keys if name not in choices.own_keys]
            found.note.hint(f"{', '.join(passing)}, which Sayso will not find when it starts from the launcher.")
            save.setVisible(bool(passing))
            if passing:
                group.show()

        def keep() -> None:
            def kept(report: str) -> None:
                found.note.say(report, "good")
                form.refresh()

            names = list(passing)
            self._remote.fetch(
                lambda app: asyncio.to_thread(first_run.keep_keys, app.sources, names), kept, found.note.complain
            )

        passing: list[str] = []
        form = Form(
            self._remote,
            "Keep it at hand",
            "Sayso lives in the tray. Its menu has Settings, where all of this can be changed.",
        )
        form.group("", *general.residence(form))
        save = button("Save", keep, "plain", "the keys that were found")
        found = Row("Keys that were found", "", save)
        group = form.group("", found)
        group.hide()
        form.follow(follow)
        return form

    def _go(self, step: int) -> None:
        if step > 0 and self._key.isVisible() and self._key.field.text():
            self._key.save()  # It stays, to show where the key went or what is wrong with it.
        elif (index := self._steps.currentIndex() + step) == self._steps.count():
            self.close()
        else:
            self._steps.setCurrentIndex(index)
            self._back.setVisible(index > 0)
            for number, dot in enumerate(self._dots):
                dot.setFixedSize(18 if number == index else 6, 6)
                dot.setObjectName("dot-on" if number == index else "dot")
                dot.style().polish(dot)
            self._label()
            self._next.setFocus()

    def _label(self) -> None:
        is_skipping = self._key.isVisibleTo(self._steps) and not (self._has_key or self._key.field.text())
        is_last = self._steps.currentIndex() == self._steps.count() - 1
        self._next.setText("Done" if is_last else "Skip" if is_skipping else "Continue")
