"""A conversation in the store."""

import hashlib
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec
from filelock import AsyncFileLock

from sayso_agent.history import Entry, Replied
from sayso_agent.store import Store

IDLE_S = 30 * 60

_decode = msgspec.json.Decoder(Entry).decode


def new_id() -> str:
    return uuid.uuid4().hex[:12]


class Conversation:
    """It is saved with its first entry. A `channel`, such as the tray or the terminal, resumes its own."""

    def __init__(self, store: Store, channel: str, id: str = "") -> None:
        self._store, self.channel, self.id = store, channel, id or new_id()

    @classmethod
    def latest(cls, store: Store, channel: str) -> "Conversation":
        row = store.row("SELECT id FROM conversations WHERE channel = ? ORDER BY updated DESC LIMIT 1", channel)
        return cls(store, channel, row["id"] if row else "")

    def has_lapsed(self) -> bool:
        query = "SELECT 1 FROM conversations WHERE id = ? AND updated <= ?"
        return self._store.row(query, self.id, time.time() - IDLE_S) is not None

    def touch(self) -> None:
        query = "INSERT INTO conversations VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET updated = excluded.updated"
        self._store.rows(query, self.id, self.channel, time.time())

    def append(self, turn: str, *entries: Entry) -> None:
        with self._store.transaction():
            self.touch()
            for entry in entries:
                body = msgspec.json.encode(entry).decode()
                self._store.rows("INSERT INTO entries (conversation, turn, body) VALUES (?, ?, ?)", self.id, turn, body)

    def turns(self) -> list[list[Entry]]:
        """Whole turns in the order they began, although a cache hit may have run in the midst of a long one."""
        turns: dict[str, list[Entry]] = {}
        for turn, body in self._store.rows(
            "SELECT turn, body FROM entries WHERE conversation = ? ORDER BY id", self.id
        ):
            turns.setdefault(turn, []).append(_decode(body))
        return list(turns.values())

    def awaits_answer(self) -> bool:
        """Whether the last word was a question from the model."""
        row = self._store.row("SELECT body FROM entries WHERE conversation = ? ORDER BY id DESC LIMIT 1", self.id)
        last = _decode(row[0]) if row else None
        return isinstance(last, Replied) and any(mark in last.text.strip().rpartition("\n\n")[2] for mark in "?？")

    @asynccontextmanager
    async def locked(self) -> AsyncIterator[None]:
        """One model turn at a time, across processes. The system frees the lock of one that dies."""
        folder = self._store.path.parent / "locks"
        folder.mkdir(exist_ok=True)
        path = folder / hashlib.sha256(self.id.encode()).hexdigest()[:16]
        async with AsyncFileLock(path, run_in_executor=False):
            yield
