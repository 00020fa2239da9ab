"""The record of what was done, and its undoing."""

import time
from collections.abc import Sequence
from typing import Literal

import msgspec

from sayso_agent.changes import Change, revert
from sayso_agent.errors import ToolError
from sayso_agent.history import Call
from sayso_agent.store import Store

# An outside action is written down as "unknown" before it starts, and a crash leaves it so.
State = Literal["unknown", "done", "failed", "undone"]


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

    def drop(self, id: int) -> None:
        self._store.rows("DELETE FROM journal WHERE id = ?", id)

    def undo(self, call: str = "") -> list[str]:
        """Undoes one call, or else all that the latest turn did, or nothing. Gives what each had reported."""
        live = "conversation = ? AND state != 'undone'"
        latest = f"turn = (SELECT turn FROM journal WHERE {live} ORDER BY id DESC LIMIT 1)"
        query = f"SELECT * FROM journal WHERE {live} AND {'call = ?' if call else latest} ORDER BY id DESC"
        actions = self._store.rows(query, self._conversation, call or self._conversation)
        if not actions:
            raise ToolError("There is nothing to undo.")
        if lasting := [action for action in actions if action["changes"] is None]:
            raise ToolError(f"That cannot be undone: {lasting[0]['summary'].splitlines()[0]}")
        actions.reverse()
        revert(
            self._store, [c for action in actions for c in msgspec.json.decode(action["changes"], type=list[Change])]
        )
        for action in actions:
            self._store.rows("UPDATE journal SET state = 'undone' WHERE id = ?", action["id"])
        return [action["summary"] for action in actions]
