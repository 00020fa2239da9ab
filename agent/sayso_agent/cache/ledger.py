"""What the cache holds and what it has saved, for the user to see and to forget."""

import time
from dataclasses import dataclass
from typing import Literal, get_args

import msgspec

from sayso_agent.cache import forgetting
from sayso_agent.cache.action import calls_of, calls_text, wording_text
from sayso_agent.cache.guessing import WITNESSES
from sayso_agent.cache.lesson import Lesson
from sayso_agent.cache.routines import calls_in, routine_id
from sayso_agent.store import Store

Kind = Literal["routine", "command", "answer", "shipped", "retired"]
SHIPPED = "shipped"


@dataclass(frozen=True)
class Entry:
    """The savings are estimates: its hits, times what the model took for the turns that taught it."""

    id: str
    kind: Kind
    says: str
    does: str
    state: str
    hits: int = 0
    saved_ms: float = 0
    saved_tokens: int = 0


def entries(store: Store) -> list[Entry]:
    """The most used first, within each kind."""
    counts = "SELECT iif(kind = 'phrase', ?, rule), count(*) FROM hits GROUP BY 1"
    hits: dict[str, int] = dict(map(tuple, store.rows(counts, SHIPPED)))
    retired = {row["id"]: row for row in store.rows("SELECT * FROM retired ORDER BY time DESC")}
    usual = store.rows("SELECT ifnull(avg(ms), 0), ifnull(avg(tokens), 0) FROM lessons WHERE calls NOT NULL")[0]
    found: list[Entry] = []

    def add(id: str, kind: Kind, says: str, does: str, state: str, ms: float, tokens: float) -> None:
        count = hits.get(id, 0)
        found.append(Entry(id, kind, says, does, state, count, round(count * ms), round(count * tokens)))

    for row in store.rows("SELECT * FROM routines"):
        add(routine_id(row["request"]), "routine", row["phrase"], calls_text(calls_in(row["calls"])), "yours", *usual)
    query = """SELECT rule, text, lesson, calls, max(id), count(*) AS seen, avg(ms) AS ms, avg(tokens) AS tokens
        FROM lessons WHERE calls NOT NULL GROUP BY rule ORDER BY max(id) DESC"""
    for row in store.rows(query):
        lesson = msgspec.json.decode(row["lesson"], type=Lesson)
        says, calls, state = row["text"], calls_in(row["calls"]), "exact repeats"
        if lesson.values and row["seen"] >= WITNESSES:
            says, state = wording_text(lesson.wording), "exact repeats" if row["rule"] in retired else "new values too"
            calls = calls_of(lesson.action, {value.slot: wording_text([value.slot]) for value in lesson.values})
        add(row["rule"], "command", says, calls_text(calls), state, row["ms"], row["tokens"])
    for row in store.rows("SELECT * FROM answers WHERE expires > ?", time.time()):
        answer = " ".join(row["answer"].split())
        state = f"until {time.strftime('%Y-%m-%d', time.localtime(row['expires']))}"
        add(row["id"], "answer", row["text"], answer[:100] + "…" * (len(answer) > 100), state, row["ms"], row["tokens"])
    if SHIPPED in hits:
        add(SHIPPED, "shipped", "The phrases that come with Sayso", "", "built in", *usual)
    listed = {entry.id for entry in found}
    found += [
        Entry(id, "retired", row["says"], row["does"], "was wrong") for id, row in retired.items() if id not in listed
    ]
    return sorted(found, key=lambda entry: (get_args(Kind).index(entry.kind), -entry.hits))


def forget(store: Store, id: str) -> bool:
    """Forgetting a retired entry lets it be learned, or a shipped phrase be used, again."""
    with store.transaction(durable=True):
        routines = [row["id"] for row in store.rows("SELECT * FROM routines") if routine_id(row["request"]) == id]
        gone = [
            forgetting.drop(store, "rule = ?", id),
            store.rows("DELETE FROM answers WHERE id = ? RETURNING id", id),
            store.rows("DELETE FROM retired WHERE id = ? RETURNING id", id),
            [store.rows("DELETE FROM routines WHERE id = ?", routine) for routine in routines],
        ]
        store.rows("DELETE FROM hits WHERE rule = ? AND kind != 'phrase'", id)
    return any(gone)


def clear(store: Store) -> None:
    """Routines stay."""
    with store.transaction(durable=True):
        forgetting.drop(store, "true")
        store.rows("DELETE FROM answers")
        store.rows("DELETE FROM retired")
        store.rows("DELETE FROM hits WHERE kind != 'routine'")
