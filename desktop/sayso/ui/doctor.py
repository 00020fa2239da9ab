"""The Doctor window: every part tested, and each failure with its fix."""

from functools import partial

from PySide6.QtWidgets import QApplication

from sayso.app import App
from sayso.doctor import Finding, examine
from sayso.events import Failed
from sayso.ui.form import Form, Row
from sayso.ui.glyphs import mark
from sayso.ui.pane import Pane
from sayso.ui.remote import Remote
from sayso.ui.widgets import button, row


class Doctor(Pane):
    def __init__(self, remote: Remote) -> None:
        super().__init__("Sayso Doctor", 640, 620)
        self._remote = remote
        self._findings: list[Finding] = []
        self._form = Form(remote, "Doctor")
        self._faults, self._sound = self._form.group(""), self._form.group("")
        self._again = button("Test again", self._examine, "main")
        copy = button("Copy the report", lambda: QApplication.clipboard().setText(self._report()), "plain")
        settings = button("Settings…", lambda: remote.page_wanted.emit(""), "plain")
        self.column.addWidget(self._form)
        self.column.addWidget(row(settings, copy, None, self._again, margins=(28, 12, 28, 14), name="bar"))

    def bring_up(self, *, asked: bool = True) -> None:
        super().bring_up(asked=asked)
        self._form.setFocus()
        if self._again.isEnabled():
            self._examine()

    def _examine(self) -> None:
        async def examine_all(app: App) -> None:
            async for finding in examine(app.sources):
                self._remote.post(partial(self._add, finding))

        self._findings = []
        for group in (self._faults, self._sound):
            group.fill([])
            group.hide()
        self._again.setEnabled(False)
        self._form.summary.say("Testing every part…")
        self._remote.fetch(examine_all, self._end, self._end)

    def _add(self, finding: Finding) -> None:
        self._findings.append(finding)
        group = self._sound if finding.ok else self._faults
        group.add(Row(finding.part, f"{finding.text}\n{finding.remedy}".strip(), lead=mark(finding.ok)))
        group.show()

    def _end(self, failed: Failed | None) -> None:
        self._again.setEnabled(True)
        faults = sum(not finding.ok for finding in self._findings)
        if failed:
            self._form.summary.complain(failed)
        elif faults:
            self._form.summary.say(
                f"{faults} of {len(self._findings)} parts need{'s' * (faults == 1)} attention.", "bad"
            )
        else:
            self._form.summary.say("Everything works.", "good")

    def _report(self) -> str:
        lines = (f"{'✓' if each.ok else '✗'} {each.part}: {each.text} {each.remedy}".strip() for each in self._findings)
        return "\n".join(lines)
