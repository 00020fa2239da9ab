"""Deleting history, so that no trace of its words is left in the store's files."""

from collections.abc import Iterator
from contextlib import contextmanager

from sayso_agent.cache import forgetting, ledger
from sayso_agent.conversation import Conversation
from sayso_agent.errors import AgentError
from sayso_agent.store import Store

_HISTORY = ("said", "journal", "messages", "tasks", "teammates", "entries", "conversations", "hits", "rung")
_MAY_BE_RUNNING = 50


def erase_history(store: Store) -> int:
    """Gives the number of conversations. Lists, notes, reminders, events, routines and approvals stay."""
    for (id,) in store.rows("SELECT id FROM conversations ORDER BY updated DESC LIMIT ?", _MAY_BE_RUNNING):
        _refuse_if_busy(store, id)
    with _leaving_no_trace(store):
        [[count]] = store.rows("SELECT count(DISTINCT conversation) FROM entries")
        ledger.clear(store)
        for table in _HISTORY:
            store.rows(f"DELETE FROM {table}")
    return int(count)


def erase_conversation(store: Store, conversation: str) -> None:
    """Its lessons and its resting teammates hold its words, so they go too. What it did stays done."""
    _refuse_if_busy(store, conversation)
    with _leaving_no_trace(store):
        query = "SELECT conversation FROM teammates WHERE lead = ? AND state NOT IN ('working', 'waiting')"
        for id in [conversation, *(row[0] for row in store.rows(query, conversation))]:
            for (turn,) in store.rows("SELECT DISTINCT turn FROM entries WHERE conversation = ?", id):
                forgetting.unlearn(store, turn)
            store.rows("DELETE FROM said WHERE conversation = ?", id)
            store.rows("DELETE FROM journal WHERE conversation = ?", id)
            store.rows("DELETE FROM conversations WHERE id = ?", id)


def _refuse_if_busy(store: Store, conversation: str) -> None:
    if Conversation(store, "", conversation).is_busy():  # It would write its words back.
        raise AgentError("conversation_busy", "A request or a teammate is still running.", "Stop it first.")


@contextmanager
def _leaving_no_trace(store: Store) -> Iterator[None]:
    store.rows("PRAGMA secure_delete = ON")  # In case the disk has no room for the copy that VACUUM makes.
    with store.transaction(durable=True):
        yield
        store.rows("INSERT INTO said (said) VALUES ('rebuild')")  # Its index would only mark the words as gone.
    # Free pages and the write-ahead log still hold copies.
    store.rows("VACUUM")
    if store.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        message = f"It is deleted, but a program that is reading {store.path} keeps a copy in its log."
        raise AgentError("store_failed", message, "Close that program, and then quit Sayso, which empties the log.")
