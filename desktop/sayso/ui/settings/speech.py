"""The microphone, and what turns its sound into words."""

from PySide6.QtCore import QEvent

from sayso.choices import Choices
from sayso.events import Failed
from sayso.ui.form import Form, Row
from sayso.ui.meter import Meter
from sayso.ui.remote import Remote
from sayso.ui.widgets import button

_MODELS = {"tiny": "Tiny: fastest", "base": "Base", "small": "Small: most accurate"}
_HEARD_LEVEL = 0.45


def page(remote: Remote) -> Form:
    form = Form(remote, "Speech")
    form.group("", *microphone(form))
    form.group(
        "Transcription",
        provider(form),
        form.picker("whisper_model", "Local Whisper model", "Downloaded when it is chosen.", _MODELS),
        form.text("languages", "Languages", "Codes with commas between, the main one first.", "Such as en, fr"),
        form.text(
            "vocabulary",
            "Vocabulary",
            "Names and terms, with commas between. Words that you correct join them.",
            "Such as Siobhan, Kubernetes",
            wide=True,
        ),
        form.text("end_wait", "Pause that ends a request", "In seconds, when the talk key was tapped."),
    )
    return form


def microphone(form: Form) -> list[Row]:
    chooser = form.picker("audio_device", "Microphone", "", lambda now: (now.microphone_labels, now.chosen_microphone))
    form.follow((check := LevelCheck(form.remote)).follow)
    return [chooser, check]


def provider(form: Form) -> Row:
    row = form.picker("speech_provider", "Speech provider", "", lambda now: (now.provider_labels, now.pinned))
    form.follow(lambda now: row.note.hint(now.destination))
    return row


class LevelCheck(Row):
    """The microphone is open from a press of its button until the next, and only while it can be seen."""

    def __init__(self, remote: Remote) -> None:
        meter, test = Meter(32), button("Test", self._toggle, "plain", "microphone")
        super().__init__("Level", "Press Test and speak. Nothing is kept or sent.", meter, test)
        self._remote, self._meter, self._test = remote, meter, test
        self._test.setFixedWidth(80)
        self._run: object | None = None
        self._microphone = ""

    def follow(self, choices: Choices) -> None:
        is_another, self._microphone = choices.microphone != self._microphone, choices.microphone
        if is_another and self._run:
            self._start()

    def hideEvent(self, _: QEvent) -> None:
        self._remote(lambda app: app.mic_check.stop())

    def _toggle(self) -> None:
        self._remote(lambda app: app.mic_check.stop()) if self._run else self._start()

    def _start(self) -> None:
        run = self._run = object()

        def ended(failed: Failed | None) -> None:
            if run is self._run:
                self._run = None
                self._meter.rest()
                self._test.setText("Test")
                if failed:
                    self.note.complain(failed)

        self.note.say("")
        self._test.setText("Stop")
        self._remote.fetch(
            lambda app: app.mic_check.run(lambda level: self._remote.post(lambda: self._show(level))), ended, ended
        )

    def _show(self, level: float) -> None:
        self._meter.add(level)
        if level > _HEARD_LEVEL and self.note.objectName() != "good":
            self.note.say("Sayso can hear you.", "good")
