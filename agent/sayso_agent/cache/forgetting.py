"""Taking lessons out of the store, and keeping patterns out for good."""

import time

from sayso_agent.conversation import new_id
from sayso_agent.store import Store

_EDITION = "edition of the lessons"


def edition(store: Store) -> str:
    """It changes when a lesson goes, which tells each process to read the rest afresh."""
    return store.fact(_EDITION) or ""


def drop(store: Store, condition: str, *values: object) -> bool:
    with store.transaction():
        if dropped := bool(store.rows(f"DELETE FROM lessons WHERE {condition} RETURNING id", *values)):
            store.set_fact(_EDITION, new_id())
    return dropped


def unlearn(store: Store, turn: str) -> None:
    drop(store, "turn = ?", turn)
    store.rows("DELETE FROM answers WHERE turn = ?", turn)


def retire(store: Store, id: str, says: str, does: str) -> None:
    store.rows("INSERT OR IGNORE INTO retired VALUES (?, ?, ?, ?)", id, says.strip(" ,."), does, time.time())


def pardon(store: Store, id: str, before: float) -> None:
    store.rows("DELETE FROM retired WHERE id = ? AND time < ?", id, before)


class Retired:
    def __init__(self, store: Store) -> None:
        self._store = store

    def __contains__(self, id: object) -> bool:
        return self._store.row("SELECT 1 FROM retired WHERE id = ?", id) is not None
