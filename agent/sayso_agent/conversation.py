"""A conversation in the store."""

import sqlite3
import time
import uuid
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass

import msgspec

from sayso_agent.history import Asked, Call, Closed, Entry, Replied
from sayso_agent.locks import Locks
from sayso_agent.store import Store, StoreError

DELEGATED = "delegated"  # The channel of teammates and the researcher, in which the user says nothing.
IDLE_S = 30 * 60
_MOST_ENTRIES = 1200
_MOST_UNSEEN = 4000
_RECENT = 100
_LAST = 2**63 - 1
_OMITTED = "\n(Older turns are left out here; `conversation_search` finds them.)"

_decode = msgspec.json.Decoder(Entry).decode


def new_id() -> str:
    return uuid.uuid4().hex[:12]


@dataclass(frozen=True)
class Past:
    summary: str  # Of what came before `turns`.
    turns: list[list[Entry]]
    through: int
    seen: int = 0  # The entry that ended the model's last turn. What follows it is the cache's.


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
        query = """INSERT INTO conversations (id, channel, updated) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET updated = excluded.updated"""
        self._store.rows(query, self.id, self.channel, time.time())

    def append(self, turn: str, *entries: Entry) -> None:
        with self._store.transaction():
            self.touch()
            for entry in entries:
                body = msgspec.json.encode(entry).decode()
                self._store.rows("INSERT INTO entries (conversation, turn, body) VALUES (?, ?, ?)", self.id, turn, body)
                if isinstance(entry, Asked | Replied) and entry.text and self.channel != DELEGATED:
                    speaker = "User" if isinstance(entry, Asked) else "You"
                    self._store.rows("INSERT INTO said VALUES (?, ?, ?, ?)", entry.text, speaker, self.id, time.time())

    def close_turn(self, turn: str, text: str) -> None:
        """The turn's outcome is settled by now. A full disk must not make what was done look undone."""
        with suppress(StoreError):
            self.append(turn, Closed(text))

    def past(self, *, without: str = "", through: int = _LAST) -> Past:
        """What a model is told. If there is too much even to read, the older half is left to be searched for."""
        row = self._store.row("SELECT summary, summed_to, seen_to FROM conversations WHERE id = ?", self.id)
        summary, summed_to, seen_to = row or ("", 0, 0)
        rows = self._rows(summed_to, _MOST_ENTRIES, min(through, seen_to))
        if len(rows) == _MOST_ENTRIES:
            rows = rows[_MOST_ENTRIES // 2 :]
            summary = self.leave_out(summary, rows[0]["id"] - 1)
        rows += self._rows(max(summed_to, seen_to), _MOST_UNSEEN, through)
        rows = [row for row in rows if row["turn"] != without]
        return Past(summary, _turns(rows), rows[-1]["id"] if rows else summed_to, seen_to)

    def mark_seen(self) -> None:
        query = "UPDATE conversations SET seen_to = (SELECT max(id) FROM entries WHERE conversation = ?) WHERE id = ?"
        self._store.rows(query, self.id, self.id)

    def last_request(self, unless: Callable[[str], bool]) -> tuple[str, str, list[Call]] | None:
        """Its turn, its words and its calls."""
        turns = _by_turn(self._rows(0, _RECENT))
        for id, (asked, *rest) in reversed(turns.items()):
            if isinstance(asked, Asked) and not unless(asked.text):
                return id, asked.text, [call for entry in rest if isinstance(entry, Replied) for call in entry.calls]
        return None

    def recent_turns(self) -> list[list[Entry]]:
        return _turns(self._rows(0, _MOST_ENTRIES // 2))

    def sum_up(self, summary: str, through: int) -> None:
        """The entries stay; the model is told the summary in their place."""
        self._store.rows("UPDATE conversations SET summary = ?, summed_to = ? WHERE id = ?", summary, through, self.id)

    def leave_out(self, summary: str, through: int) -> str:
        """Gives the summary, which now says that there is a gap."""
        self.sum_up(summary := summary.removesuffix(_OMITTED) + _OMITTED, through)
        return summary

    def background(self) -> str | None:
        """What the model was told at the start, once it has been told."""
        row = self._store.row("SELECT background FROM conversations WHERE id = ?", self.id)
        return row[0] if row else None

    def set_background(self, text: str) -> None:
        self._store.rows("UPDATE conversations SET background = ? WHERE id = ?", text, self.id)

    def delete(self) -> None:
        self._store.rows("DELETE FROM conversations WHERE id = ?", self.id)

    def _rows(self, after: int, most: int, through: int = _LAST) -> list[sqlite3.Row]:
        query = (
            "SELECT id, turn, body FROM entries WHERE conversation = ? AND id > ? AND id <= ? ORDER BY id DESC LIMIT ?"
        )
        return self._store.rows(query, self.id, after, through, most)[::-1]

    def awaits_answer(self) -> bool:
        """Whether the last word was a question from the model."""
        row = self._store.row("SELECT body FROM entries WHERE conversation = ? ORDER BY id DESC LIMIT 1", self.id)
        last = _decode(row[0]) if row else None
        return isinstance(last, Replied) and any(mark in last.text.strip().rpartition("\n\n")[2] for mark in "?？")

    def locked(self) -> AbstractAsyncContextManager[None]:
        """One model turn at a time, across processes."""
        return Locks(self._store.path).holding(f"conversation {self.id}")

    def is_busy(self) -> bool:
        return Locks(self._store.path).is_held(f"conversation {self.id}")


def _turns(rows: list[sqlite3.Row]) -> list[list[Entry]]:
    """Whole turns in the order they began, although a cache hit may have run in the midst of a long one."""
    return [turn for turn in _by_turn(rows).values() if isinstance(turn[0], Asked)]


def _by_turn(rows: list[sqlite3.Row]) -> dict[str, list[Entry]]:
    turns: dict[str, list[Entry]] = {}
    for _, turn, body in rows:
        turns.setdefault(turn, []).append(_decode(body))
    return turns
