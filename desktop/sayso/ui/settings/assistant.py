"""The model, and the folder that it works in."""

from PySide6.QtWidgets import QFileDialog

from sayso.ui.form import Form
from sayso.ui.remote import Remote
from sayso.ui.widgets import button


def page(remote: Remote) -> Form:
    def browse() -> None:
        if folder := QFileDialog.getExistingDirectory(form, "Choose the workspace"):
            form.change("workspace", folder, workspace)

    form = Form(
        remote, "Assistant", "Lists, timers, reminders and playback need no model. Everything else goes to one."
    )
    form.group(
        "",
        form.picker("model", "Model", "", lambda now: (now.models, now.settings.model)),
        form.text("model", "Another model", "By its id, or as `PROVIDER:MODEL`.", "Automatic"),
        form.switch("show_thinking", "Show thinking", "While a model that thinks is working."),
    )
    hint = "Files here are read and changed without asking; Undo restores them."
    workspace = form.text(
        "workspace", "Workspace", hint, "Documents/Sayso", button("Choose…", browse, "plain", "workspace"), wide=True
    )
    form.group("", workspace)
    return form
