"""The record of what was done, and its undoing."""

import sqlite3
import time
from collections.abc import Sequence
from typing import Literal

import msgspec

from sayso_agent.cache.forgetting import unlearn
from sayso_agent.changes import Change, revert
from sayso_agent.errors import ToolError
from sayso_agent.history import Call
from sayso_agent.store import Store

# An outside action is written down as "unknown" before it starts, and a crash leaves it so.
# One that changed nothing is "idle": it is still what "undo that" refers to.
State = Literal["unknown", "done", "idle", "undone", "passed"]

_WAITING = "state NOT IN ('undone', 'passed')"
_HANDING_ON = ("teammate_spawn", "message_send")


class Journal:
    def __init__(self, store: Store, conversation: str) -> None:
        self._store, self._conversation = store, conversation

    def begin(self, turn: str, call: Call) -> int:
        query = """INSERT INTO journal (call, turn, conversation, time, tool, state, summary)
            VALUES (?, ?, ?, ?, ?, 'unknown', ?) RETURNING id"""
        return int(self._store.rows(query, call.id, turn, self._conversation, time.time(), call.name, call.name)[0][0])

    def record(self, id: int, state: State, summary: str, changes: Sequence[Change]) -> None:
        recorded = msgspec.json.encode(changes).decode() if changes else None
        self._store.rows(
            "UPDATE journal SET state = ?, summary = ?, changes = ? WHERE id = ?",
            state,
            summary,
            recorded,
            id,
        )

    def actions(self, turn: str) -> list[sqlite3.Row]:
        """Those of a turn that have not been undone."""
        return self._store.rows(f"SELECT * FROM journal WHERE {_WAITING} AND turn = ? ORDER BY id", turn)

    def latest_turn(self) -> str:
        """What "undo that" refers to, if anything."""
        query = f"SELECT turn FROM journal WHERE {_WAITING} AND conversation = ? ORDER BY id DESC LIMIT 1"
        row = self._store.row(query, self._conversation)
        return str(row[0]) if row else ""

    def undo(self, id: str) -> list[str]:
        """Undoes the call or turn with this id. Says what became of each action."""
        query = f"SELECT * FROM journal WHERE {_WAITING} AND call = ? ORDER BY id DESC LIMIT 1"
        if not (actions := self._store.rows(query, id) or self.actions(id)):
            raise ToolError("There is nothing to undo.")
        # The work of the teammates whom a turn set going is that turn's doing too.
        teammates = [row[0] for row in self._store.rows("SELECT conversation FROM teammates WHERE turn = ?", id)]
        query = f"SELECT * FROM journal WHERE {_WAITING} AND state != 'idle' AND conversation = ? AND id > ?"
        delegated = [action for each in teammates for action in self._store.rows(query, each, actions[0]["id"])]
        actions = sorted([*actions, *delegated], key=lambda action: action["id"])
        changes = [msgspec.json.decode(action["changes"] or "[]", type=list[Change]) for action in actions]
        revert(self._store, [change for made in changes for change in made])
        lines = []
        for action, made in zip(actions, changes, strict=True):
            is_undone = bool(made or (teammates and action["turn"] == id and action["tool"] in _HANDING_ON))
            # What cannot be undone is passed over once it has been named, so that the next undo reaches further back.
            state = "undone" if is_undone else "passed"
            self._store.rows("UPDATE journal SET state = ? WHERE id = ?", state, action["id"])
            unlearn(self._store, action["turn"])
            left = "That changed nothing" if action["state"] == "idle" else "That cannot be undone"
            lines.append(f"{'Undone' if is_undone else left}: {action['summary'].strip().partition(chr(10))[0]}")
        return lines
