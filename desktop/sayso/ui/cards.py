"""The panels that want something of the user: a question, an alarm, an error."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QInputDialog, QLineEdit, QMenu, QWidget

from sayso.events import Failed
from sayso.ui import markup
from sayso.ui.remote import Remote
from sayso.ui.widgets import TextBlock, button, label, panel, row
from sayso_agent.events import Approval, Rang
from sayso_agent.trust import Verdict

_UNREAD_S = 0.4


def question_card(approval: Approval, remote: Remote) -> QFrame:
    shown_at = time.monotonic()

    def answer(verdict: Verdict) -> None:
        # The next question appears where the last one was, under the second half of a double click.
        if not verdict.allowed or time.monotonic() - shown_at > _UNREAD_S:
            remote(lambda app: app.answer(approval.id, verdict))

    buttons = [
        button("&Allow once", partial(answer, Verdict(True)), "main"),
        button("&Deny", partial(answer, Verdict(False))),
    ]
    if approval.always:
        buttons.append(always := button("A&lways…", lambda: None))
        choices = QMenu(always)
        for index, rule in enumerate(approval.always):
            text = choices.fontMetrics().elidedText(
                f"Always allow {' '.join(rule.split())}", Qt.TextElideMode.ElideMiddle, 700
            )
            choices.addAction(text.replace("&", "&&"), partial(answer, Verdict(True, index)))
        always.setMenu(choices)
    detail = [TextBlock(markup.verbatim(approval.detail))] if approval.detail else []
    return panel(_heading(approval.question), *detail, row(*buttons, None, label("or say yes or no", "quiet")))


def alarm_card(rang: Rang, remote: Remote, dismiss: Callable[[], None]) -> QFrame:
    def snooze() -> None:
        remote(lambda app: app.snooze(rang.id))

    def stop() -> None:
        remote(lambda app: app.hush())
        dismiss()

    done = "Done" if rang.kind == "reminder" else "Stop"
    return panel(_heading(rang.text), row(button(done, stop, "main"), button("Snooze 10 minutes", snooze), None))


def error_card(failed: Failed, remote: Remote) -> QFrame:
    parts: list[QWidget] = [_heading(failed.message), TextBlock(markup.advice(failed.remedy))]
    if failed.code in ("no_model_key", "model_key_rejected"):
        parts.append(row(button("Add a key…", partial(_add_key, remote), "main"), None))
    elif failed.sound_kept:
        parts.append(row(button("Retry", lambda: remote(lambda app: app.talking.retry()), "main"), None))
    return panel(*parts)


def _heading(text: str) -> TextBlock:
    return TextBlock(f"<b>{markup.plain(text)}</b>")


def _add_key(remote: Remote) -> None:
    key, accepted = QInputDialog.getText(
        None, "Sayso", "Paste an API key from the Claude Console:", QLineEdit.EchoMode.Password
    )
    if accepted:
        remote(lambda app: app.add_key(key))
