"""The teammates of one workspace, as the store knows them."""

import time
from typing import Any

import msgspec

from sayso_agent.errors import ToolError
from sayso_agent.events import TeammateState
from sayso_agent.locks import Locks
from sayso_agent.tools.naming import spelled
from sayso_agent.tools.tool import Scene

LEAD = "lead"  # Whoever the user is talking to.
BUSY = ("working", "waiting")
INTERRUPTED = "Sayso ended while it was working."

_REMEMBERED = 20


class Teammate(msgspec.Struct, frozen=True):
    name: str
    role: str
    brief: str
    tools: str  # The names of those that its parent had, with spaces between.
    conversation: str
    lead: str  # The conversation, and then the turn, that last set it to work.
    turn: str
    state: TeammateState
    text: str  # Its report, or why it is not working.
    run: str  # While it works, the name of a lock that its process holds.
    steps: int  # These three count from when the lead last set it to work.
    tokens: int
    sent: int


class Roster:
    def __init__(self, scene: Scene) -> None:
        self.scene, self._store, self.team = scene, scene.store, str(scene.surroundings.workspace)

    def all(self) -> list[Teammate]:
        rows = self._store.rows("SELECT * FROM teammates WHERE team = ? ORDER BY id", self.team)
        return [self._checked(msgspec.convert(dict(row), Teammate)) for row in rows]

    def find(self, name: str) -> Teammate | None:
        row = self._store.row("SELECT * FROM teammates WHERE team = ? AND name = ?", self.team, spelled(name))
        return self._checked(msgspec.convert(dict(row), Teammate)) if row else None

    def named(self, name: str) -> Teammate:
        if mate := self.find(name):
            return mate
        names = ", ".join(mate.name for mate in self.all())
        raise ToolError(f"There is no teammate named {name}." + f" There are: {names}." * bool(names))

    def has_run(self, run: str) -> bool:
        return self._store.row("SELECT 1 FROM teammates WHERE run = ?", run) is not None

    def speaker(self, conversation: str) -> str:
        """It follows from where a call was made, so nobody can speak in another's name."""
        row = self._store.row("SELECT name FROM teammates WHERE conversation = ?", conversation)
        return str(row[0]) if row else LEAD

    def add(self, name: str, role: str, brief: str, tools: str, conversation: str) -> None:
        """It takes the place of one with the same name, and of the longest idle if there are many."""
        resting = "SELECT name FROM teammates WHERE team = ? AND state NOT IN (?, ?) ORDER BY updated DESC"
        for old in [name, *(row[0] for row in self._store.rows(resting, self.team, *BUSY)[_REMEMBERED:])]:
            self.forget(old)
        query = "INSERT INTO teammates (team, name, role, brief, tools, conversation) VALUES (?, ?, ?, ?, ?, ?)"
        self._store.rows(query, self.team, name, role, brief, tools, conversation)

    def forget(self, name: str) -> None:
        query = "DELETE FROM conversations WHERE id IN (SELECT conversation FROM teammates WHERE team = ? AND name = ?)"
        self._store.rows(query, self.team, name)

    def change(self, name: str, **columns: Any) -> None:
        query = f"UPDATE teammates SET {''.join(f'{each} = ?, ' for each in columns)}updated = ?"
        self._store.rows(f"{query} WHERE team = ? AND name = ?", *columns.values(), time.time(), self.team, name)

    def count(self, name: str, *, steps: int = 0, tokens: int = 0, sent: int = 0) -> None:
        query = (
            "UPDATE teammates SET steps = steps + ?, tokens = tokens + ?, sent = sent + ? WHERE team = ? AND name = ?"
        )
        self._store.rows(query, steps, tokens, sent, self.team, name)

    def last_change(self, name: str) -> str:
        """Its latest turn that undo can take back."""
        query = """SELECT journal.turn FROM journal JOIN teammates USING (conversation)
            WHERE team = ? AND name = ? AND journal.state = 'done' AND changes IS NOT NULL ORDER BY journal.id DESC"""
        row = self._store.row(f"{query} LIMIT 1", self.team, name)
        return str(row[0]) if row else ""

    def _checked(self, mate: Teammate) -> Teammate:
        """A process that died could not say so."""
        if mate.run and not Locks(self._store.path).is_held(mate.run):
            return msgspec.structs.replace(mate, state="stopped", text=INTERRUPTED, run="")
        return mate
