"""API keys, which go to the system keyring, and the addresses that belong with them."""

from PySide6.QtWidgets import QFrame, QLineEdit, QVBoxLayout

from sayso import doctor
from sayso.choices import Choices
from sayso.settings import KEYS
from sayso.ui.controls import line_edit
from sayso.ui.form import Form, Note
from sayso.ui.remote import Remote
from sayso.ui.widgets import button, label, row


def page(remote: Remote) -> Form:
    form = Form(remote, "Keys", "They are kept in the system keyring or, with none, in a file that only you can read.")
    answers, listed = form.group("For answers", claude(form)), set(KEYS)

    def add_profiles(choices: Choices) -> None:
        for name, profile in choices.settings.profiles.items():
            if profile.key and profile.key not in listed:
                listed.add(profile.key)
                answers.add(KeyRow(form, profile.key, name))

    form.follow(add_profiles)
    form.group(
        "For speech, in the order that they are tried",
        KeyRow(form, "AZURE_SPEECH_KEY", "Azure Speech"),
        form.text("azure_speech_region", "Region", "", "Such as westeurope"),
    )
    form.group(
        "",
        KeyRow(form, "AZURE_OPENAI_API_KEY", "Azure OpenAI"),
        form.text("azure_openai_endpoint", "Endpoint", "", "https://NAME.openai.azure.com"),
        form.text("azure_openai_deployment_name", "Deployment", "", "whisper"),
    )
    form.group(
        "",
        KeyRow(form, "OPENAI_API_KEY", "OpenAI"),
        form.text(
            "openai_base_url",
            "Address",
            "Only for another server that works as OpenAI’s does.",
            "https://api.openai.com/v1",
        ),
    )
    return form


def claude(form: Form) -> "KeyRow":
    return KeyRow(form, "ANTHROPIC_API_KEY", "Claude", "Make one at console.anthropic.com.")


class KeyRow(QFrame):
    def __init__(self, form: Form, name: str, title: str, hint: str = "") -> None:
        super().__init__()
        self._remote, self._name, self._hint = form.remote, name, hint
        self.field = line_edit(name=f"{title} key")
        self.field.setEchoMode(QLineEdit.EchoMode.Password)
        self.field.returnPressed.connect(self.save)
        self._note = Note(hint)
        self._save = button("Save", self.save, "main", f"{title} key")
        self._remove = button("Remove", self._forget, "plain", f"{title} key")
        self.field.textChanged.connect(self._arrange)
        self._is_kept = False
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 11, 12, 12)
        layout.setSpacing(7)
        test = button("Test", self._test, "plain", f"{title} key")
        for widget in (label(title, "strong"), row(self.field, test, self._save, self._remove), self._note):
            layout.addWidget(widget)
        self._arrange()
        form.follow(self.follow)

    def follow(self, choices: Choices) -> None:
        place = choices.keys.get(self._name, "")
        self._is_kept = self._name in choices.own_keys
        self.field.setPlaceholderText("•" * 16 if place else "Paste a key")
        self._note.hint(f"This key is in {place}." if place else self._hint)
        self._arrange()

    def save(self) -> None:
        def saved(report: str) -> None:
            self.field.clear()
            self._note.say(report, "good")

        if key := self.field.text():
            self._remote.fetch(lambda app: app.preferences.save_key(self._name, key), saved, self._note.complain)

    def _arrange(self) -> None:
        self._save.setVisible(bool(self.field.text()))
        self._remove.setVisible(self._is_kept and not self.field.text())

    def _forget(self) -> None:
        self._remote.fetch(lambda app: app.preferences.forget_key(self._name), self._note.say, self._note.complain)

    def _test(self) -> None:
        def show(finding: doctor.Finding) -> None:
            self._note.say(f"{finding.text} {finding.remedy}", "good" if finding.ok else "bad")

        key = self.field.text()
        self._note.say("Testing…")
        self._remote.fetch(lambda app: doctor.try_key(app.sources, self._name, key), show, self._note.complain)
