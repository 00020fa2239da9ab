"""What the cache has learned, and what that has saved."""

from PySide6.QtWidgets import QWidget

from sayso.ui.controls import line_edit
from sayso.ui.form import Form, Row
from sayso.ui.pane import confirm
from sayso.ui.remote import Remote
from sayso.ui.widgets import button, column, empty, label, layout_of, row
from sayso.wording import time_text
from sayso_agent.cache import ledger

_ROWS = 40
_KINDS = {
    "routine": "Your routine",
    "command": "For {}",
    "answer": "An answer, kept {}",
    "shipped": "Built in",
    "retired": "It was wrong, and is not used",
}


class Learned(Form):
    def __init__(self, remote: Remote) -> None:
        super().__init__(
            remote,
            "Learned commands",
            "What the model has done once, Sayso does again by itself: at once and offline.",
        )
        self._entries: list[ledger.Entry] = []
        self._totals = row(spacing=10)
        self._search = line_edit("Search", "Search learned commands")
        self._search.textChanged.connect(self._fill)
        self._tools = row(self._search, button("Clear…", self._clear, "danger", "all learned commands"))
        self.column.addWidget(self._totals)
        self.column.addWidget(self._tools)
        self._list = self.group("")
        self.follow(lambda _: self.fetch(lambda app: ledger.entries(app.store), self._take))

    def _take(self, entries: list[ledger.Entry]) -> None:
        if entries and entries == self._entries:
            return
        self._entries = entries
        totals = {
            "hits": f"{sum(entry.hits for entry in entries):,}",
            "waiting saved (estimate)": time_text(sum(entry.saved_ms for entry in entries)),
            "tokens saved (estimate)": f"{sum(entry.saved_tokens for entry in entries):,}",
        }
        empty(layout := layout_of(self._totals))
        for what, figure in totals.items():
            layout.addWidget(
                column(label(figure, "title"), label(what, "small"), spacing=0, margins=(14, 10, 14, 12), name="panel"),
                1,
            )
        self._tools.setVisible(bool(entries))
        self._fill()

    def _fill(self) -> None:
        words = self._search.text().casefold().split()
        found = [
            entry for entry in self._entries if all(word in f"{entry.says} {entry.does}".casefold() for word in words)
        ]
        rows: list[QWidget] = [*map(self._row, found[:_ROWS])]
        if len(found) > _ROWS:
            rows.append(Row(f"And {len(found) - _ROWS:,} more", "Search to find them."))
        self._list.fill(rows or [Row("Nothing was found" if self._entries else "Nothing has been learned yet", "")])

    def _row(self, entry: ledger.Entry) -> Row:
        def forget() -> None:
            self.act(lambda app: ledger.forget(app.store, entry.id))

        def ask_first() -> None:
            confirm(
                self,
                f"Forget the routine “{entry.says}”?",
                "You made it, so it cannot be learned again.",
                "Forget",
                forget,
            )

        facts = [_KINDS[entry.kind].format(entry.state), f"{entry.hits:,} hit{'s' * (entry.hits != 1)}"]
        if entry.saved_ms:
            facts.append(f"saved {time_text(entry.saved_ms)} and {entry.saved_tokens:,} tokens")
        action = button("Forget", ask_first if entry.kind == "routine" else forget, "plain", entry.says)
        controls = [] if entry.kind == "shipped" else [action]
        return Row(entry.says, f"{entry.does}\n{' · '.join(facts)}".strip(), *controls, is_foreign=True)

    def _clear(self) -> None:
        detail = "Sayso will ask the model again, and learn afresh. Your routines stay."
        confirm(
            self, "Forget all that was learned?", detail, "Clear", lambda: self.act(lambda app: ledger.clear(app.store))
        )
