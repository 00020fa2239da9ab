"""The panels that want something of the user: a question, an alarm, an error."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QWidget

from sayso.events import Failed, as_launched
from sayso.ui import markup
from sayso.ui.glyphs import Glyph, mark
from sayso.ui.remote import Remote
from sayso.ui.text_block import TextBlock
from sayso.ui.widgets import button, column, label, panel, row
from sayso_agent.events import Approval, Rang
from sayso_agent.trust import Verdict
from sayso_speech.events import Notice

_UNREAD_S = 0.4
# For an error's code, the button that mends it, and the page that this opens.
_MENDS = {
    "no_model_key": ("Add a key…", "Keys"),
    "model_key_rejected": ("Change the key…", "Keys"),
    "speech_key_rejected": ("Change the key…", "Keys"),
    "speech_not_set_up": ("Add a key…", "Keys"),
    "bad_key": ("Change the key…", "Keys"),
    "unknown_model": ("Choose a model…", "Assistant"),
    "no_microphone": ("Choose a microphone…", "Speech"),
    "bad_settings": ("Open Settings…", "General"),
    "speech_failed": ("Run Doctor…", "Doctor"),
    "speech_unreachable": ("Run Doctor…", "Doctor"),
    "model_unreachable": ("Run Doctor…", "Doctor"),
}


def question_card(approval: Approval, remote: Remote) -> QFrame:
    shown_at = time.monotonic()

    def answer(verdict: Verdict) -> None:
        # The next question appears where the last one was, under the second half of a double click.
        if not verdict.allowed or time.monotonic() - shown_at > _UNREAD_S:
            remote(lambda app: app.answer(approval.id, verdict))

    buttons = [
        button("Allow once", partial(answer, Verdict(True)), "main"),
        button("Deny", partial(answer, Verdict(False)), "plain"),
    ]
    if approval.always:
        buttons.append(always := button("Always…", lambda: None, "plain"))
        choices = QMenu(always)
        for index, rule in enumerate(approval.always):
            text = choices.fontMetrics().elidedText(
                f"Always allow {' '.join(rule.split())}", Qt.TextElideMode.ElideMiddle, 700
            )
            choices.addAction(text.replace("&", "&&"), partial(answer, Verdict(True, index)))
        always.setMenu(choices)
    for choice, key in zip(buttons, ("Alt+A", "Alt+D", "Alt+L"), strict=False):
        choice.setShortcut(key)
        choice.setToolTip(f"{key} in the window")
    asker = f"{approval.asker} asks: " * bool(approval.asker)
    parts = [_heading(Glyph("shield", "accent"), asker + approval.question)]
    if approval.detail:
        parts.append(column(TextBlock(approval.detail, markup.verbatim), margins=(10, 8, 10, 8), name="well"))
    return panel(*parts, row(*buttons, None, label("or say yes or no", "small")))


def alarm_card(rang: Rang, remote: Remote, dismiss: Callable[[], None]) -> QFrame:
    def snooze() -> None:
        remote(lambda app: app.snooze(rang.id))

    def stop() -> None:
        remote(lambda app: app.hush())
        dismiss()

    done = "Done" if rang.kind == "reminder" else "Stop"
    buttons = row(button(done, stop, "main"), button("Snooze 10 minutes", snooze, "plain"), None)
    return column(_heading(Glyph("bell", "accent"), rang.text), buttons, spacing=12, margins=(12, 10, 12, 10))


def notice_card(notice: Notice) -> QFrame:
    text = f"{notice.message} {as_launched(notice.remedy)}".strip()
    return panel(row(Glyph("info"), TextBlock(text, markup.advice)))


def error_card(failed: Failed, remote: Remote, again: Callable[[], None] | None) -> QFrame:
    """`again` makes the request again, if that can do no harm."""
    buttons: list[QPushButton] = []

    def offer(text: str, action: Callable[[], object]) -> None:
        buttons.append(button(text, action, "plain" if buttons else "main"))

    if failed.sound_kept:
        offer("Retry", lambda: remote(lambda app: app.talking.retry(failed.turn)))
    if mend := _MENDS.get(failed.code):
        offer(mend[0], lambda: remote.page_wanted.emit(mend[1]))
    if again and (failed.retryable or mend):
        offer("Try again", again)
    parts: list[QWidget] = [_heading(mark(False), failed.message)]
    parts += [TextBlock(failed.remedy, markup.advice, "quiet")] if failed.remedy else []
    return panel(*parts, *([row(*buttons, None)] if buttons else []))


def _heading(glyph: Glyph, text: str) -> QFrame:
    return row(glyph, TextBlock(text, markup.strong))
