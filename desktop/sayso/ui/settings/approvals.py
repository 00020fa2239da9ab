"""What is always allowed."""

from sayso.ui.form import Form, Row
from sayso.ui.remote import Remote
from sayso.ui.widgets import button
from sayso_agent import trust


class Approvals(Form):
    def __init__(self, remote: Remote) -> None:
        summary = "Commands, MCP tools and files outside the workspace ask first, except for these."
        super().__init__(remote, "Approvals", summary)
        self._list = self.group("")

    def refresh(self) -> None:
        self.fetch(lambda app: trust.standing_rules(app.store), self._fill)

    def _fill(self, rules: dict[int, str]) -> None:
        rows = [self._row(id, text) for id, text in rules.items()]
        self._list.fill(rows or [Row("Nothing is always allowed", "Choose “Always…” on a question to add a rule.")])

    def _row(self, id: int, text: str) -> Row:
        revoke = button("Revoke", lambda: self.act(lambda app: trust.revoke_rule(app.store, id)), "plain", text)
        return Row(f"Always allow {text}", "", revoke)
