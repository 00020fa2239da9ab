"""The inboxes. A message reaches a model as a tool's result, so that it can never pass for the user's own words."""

import sqlite3
import time

from sayso_agent.conversation import new_id
from sayso_agent.execution import Executor, Turn, returned
from sayso_agent.history import Call, Entry, Replied
from sayso_agent.store import Store
from sayso_agent.team.roster import LEAD, Roster
from sayso_agent.tools.replies import clipped, series
from sayso_agent.tools.tool import Context, Outcome, Scene, tool

_KEPT = 500
_AT_ONCE = 10
_LONGEST = 12_000


def post(roster: Roster, sender: str, recipient: str, conversation: str, text: str) -> None:
    """`conversation` is the one that is to read it."""
    store = roster.scene.store
    query = """INSERT INTO messages (team, sender, recipient, conversation, text, time)
        VALUES (?, ?, ?, (SELECT id FROM conversations WHERE id = ?), ?, ?) RETURNING id"""
    [[id]] = store.rows(query, roster.team, sender, recipient, conversation, clipped(text, _LONGEST), time.time())
    store.rows("DELETE FROM messages WHERE is_read AND id < ?", id - _KEPT)


def unread(store: Store, conversation: str) -> list[sqlite3.Row]:
    query = "SELECT * FROM messages WHERE conversation = ? AND NOT is_read ORDER BY id LIMIT ?"
    return store.rows(query, conversation, _AT_ONCE)


def withdraw(store: Store, conversation: str) -> None:
    """The lead's messages that have not been read yet."""
    store.rows("DELETE FROM messages WHERE conversation = ? AND sender = ? AND NOT is_read", conversation, LEAD)


def latest(roster: Roster, recipient: str) -> list[sqlite3.Row]:
    query = "SELECT * FROM messages WHERE team = ? AND recipient = ? ORDER BY id DESC LIMIT ?"
    return roster.scene.store.rows(query, roster.team, recipient, _AT_ONCE)[::-1]


@tool(reads_only=True, learns="never")
def message_read(context: Context) -> Outcome:
    """Read the team's latest messages and reports to you. New ones come by themselves: never call it to wait."""
    roster = Roster(context)
    reader = roster.speaker(context.conversation.id)
    if not (messages := unread(context.store, context.conversation.id) or latest(roster, reader)):
        return Outcome("There are no messages.", final=False)
    for message in messages:
        query = "UPDATE messages SET is_read = 1 WHERE id = ? AND conversation = ?"
        context.store.rows(query, message["id"], context.conversation.id)
    # Quoted, so that no line of a message can pass for the heading of another's.
    parts = [f"From {each['sender']}:\n> " + "\n> ".join(each["text"].splitlines()) for each in messages]
    senders = list(dict.fromkeys(message["sender"] for message in messages))
    for sender in senders if reader == LEAD else ():
        if turn := roster.last_change(sender):
            parts.append(f"[If the user wants {sender}'s latest changes undone, the `call` for `undo` is {turn}.]")
    return Outcome("\n\n".join(parts), final=False, summary=f"Read the messages from {series(senders)}.")


async def deliver(scene: Scene, turn: Turn) -> list[Entry]:
    """What is unread enters the turn as if the model had asked for it."""
    if not unread(scene.store, turn.conversation.id):
        return []
    call = Call(f"mail_{new_id()}", message_read.name, {})
    turn.conversation.append(turn.id, asking := Replied([call]))
    return [asking, returned(call, await Executor(scene, {call.name: message_read}, "", turn).execute(call))]
