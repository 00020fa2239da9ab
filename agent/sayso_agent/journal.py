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

    def undo(self, call: str = "") -> list[str]:
        """Undoes the call or turn with this id, or else the latest turn. Says what became of each action."""
        if call:
            query = f"SELECT * FROM journal WHERE {_WAITING} AND call = ? ORDER BY id DESC LIMIT 1"
            actions = self._store.rows(query, call) or self.actions(call)
        else:
            latest = f"SELECT turn FROM journal WHERE {_WAITING} AND conversation = ? ORDER BY id DESC LIMIT 1"
            query = f"SELECT * FROM journal WHERE {_WAITING} AND conversation = ? AND turn = ({latest}) ORDER BY id"
            actions = self._store.rows(query, self._conversation, self._conversation)
        if not actions:
            raise ToolError("There is nothing to undo.")
        changes = [msgspec.json.decode(action["changes"] or "[]", type=list[Change]) for action in actions]
        revert(self._store, [change for made in changes for change in made])
        lines = []
        for action, made in zip(actions, changes, strict=True):
            # What cannot be undone is passed over once it has been named, so that the next undo reaches further back.
            self._store.rows("UPDATE journal SET state = ? WHERE id = ?", "undone" if made else "passed", action["id"])
            unlearn(self._store, action["turn"])
            fate = (
                "Undone" if made else "That changed nothing" if action["state"] == "idle" else "That cannot be undone"
            )
            lines.append(f"{fate}: {action['summary'].strip().partition(chr(10))[0]}")
        return lines
