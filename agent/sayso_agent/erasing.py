"""Deleting all history, so that no trace of its words is left in the store's files."""

from sayso_agent.cache import ledger
from sayso_agent.conversation import Conversation
from sayso_agent.errors import AgentError
from sayso_agent.store import Store

_HISTORY = ("said", "journal", "messages", "tasks", "teammates", "entries", "conversations", "hits", "rung")
_MAY_BE_RUNNING = 50


def erase_history(store: Store) -> int:
    """Gives the number of conversations. Lists, notes, reminders, events, routines and approvals stay."""
    for id, channel in store.rows(
        "SELECT id, channel FROM conversations ORDER BY updated DESC LIMIT ?", _MAY_BE_RUNNING
    ):
        refuse_if_busy(Conversation(store, channel, id))
    store.rows("PRAGMA secure_delete = ON")  # In case the disk has no room for the copy that VACUUM makes.
    with store.transaction(durable=True):
        [[count]] = store.rows("SELECT count(DISTINCT conversation) FROM entries")
        ledger.clear(store)
        for table in _HISTORY:
            store.rows(f"DELETE FROM {table}")
        store.rows("INSERT INTO said (said) VALUES ('rebuild')")  # Its index would only mark the words as gone.
    store.rows("VACUUM")
    if store.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        message = f"The history is deleted, but a program that is reading {store.path} keeps a copy in its log."
        raise AgentError("store_failed", message, "Close that program, and delete the history again.", retryable=True)
    return int(count)


def refuse_if_busy(conversation: Conversation) -> None:
    if conversation.is_busy():  # It would write its words back.
        raise AgentError("conversation_busy", "A request or a teammate is still running.", "Stop it first.")
