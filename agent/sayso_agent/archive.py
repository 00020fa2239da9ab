"""Past conversations: listed, searched and read."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import msgspec

from sayso_agent.conversation import DELEGATED
from sayso_agent.history import Asked, Entry
from sayso_agent.store import Store

_TITLE_CHARACTERS = 120
_MOST_TERMS = 20

_decode = msgspec.json.Decoder(Entry).decode


@dataclass(frozen=True)
class Listed:
    id: str
    title: str  # Its first request.
    begun: date
    excerpt: str = ""  # Where a search found its words.


def conversations(store: Store, words: str = "", most: int = 200) -> list[Listed]:
    """The latest first. With `words`, those in which all of them, or words that begin so, were said."""
    excerpts = _search(store, words) if words.strip() else None
    # Each conversation's ends are found in the index, where a GROUP BY would read every entry.
    query = """SELECT id AS conversation, (SELECT min(id) FROM entries WHERE conversation = c.id) AS first
        FROM conversations c WHERE first AND channel != ?
        ORDER BY (SELECT max(id) FROM entries WHERE conversation = c.id) DESC"""
    rows = [row for row in store.rows(query, DELEGATED) if excerpts is None or row["conversation"] in excerpts][:most]
    return [_listed(store, id, first, (excerpts or {}).get(id, "")) for id, first in rows]


def turns(
    store: Store, conversation: str, most: int, shown: Collection[str] = ()
) -> tuple[dict[str, list[Entry]], bool]:
    """By id, the `most` latest turns that are older than any of `shown`; and whether there are older ones still."""
    query = "SELECT turn, min(id) AS first, max(id) FROM entries WHERE conversation = ? GROUP BY turn ORDER BY first"
    spans = store.rows(query, conversation)
    end = next((index for index, span in enumerate(spans) if span["turn"] in shown), len(spans))
    query = "SELECT body FROM entries WHERE id BETWEEN ? AND ? AND turn = ? ORDER BY id"
    found = {
        turn: [_decode(row[0]) for row in store.rows(query, first, last, turn)]
        for turn, first, last in spans[max(0, end - most) : end]
    }
    return found, end > most


def requests(store: Store, most: int) -> list[str]:
    """What the user asked for, the latest last."""
    rows = store.rows("SELECT text FROM said WHERE speaker = 'User' ORDER BY rowid DESC LIMIT ?", most)
    return [row[0] for row in reversed(rows)]


def _search(store: Store, words: str) -> dict[str, str]:
    found: dict[str, str] | None = None
    # An excerpt is costly, so only one is made for each conversation. The + keeps the search from running for each.
    query = """SELECT conversation, snippet(said, 0, '', '', '…', 8) FROM said
        WHERE said MATCH ?1 AND +rowid IN (SELECT max(rowid) FROM said WHERE said MATCH ?1 GROUP BY conversation)"""
    for word in re.findall(r"[^\W_]+", words)[:_MOST_TERMS]:
        excerpts = {id: " ".join(text.split()) for id, text in store.rows(query, f'"{word}"*')}
        found = excerpts if found is None else {id: text for id, text in found.items() if id in excerpts}
    return found or {}


def _listed(store: Store, id: str, first: int, excerpt: str) -> Listed:
    entry = _decode(store.rows("SELECT body FROM entries WHERE id = ?", first)[0][0])
    asked = entry if isinstance(entry, Asked) else Asked(entry.text, "")
    title = asked.text or ", ".join(attachment.name for attachment in asked.attachments)
    day = re.search(r"\d{4}-\d\d-\d\d", asked.when)
    begun = date.fromisoformat(day[0]) if day else date.today()
    return Listed(id, " ".join(title[:_TITLE_CHARACTERS].split()), begun, excerpt)
