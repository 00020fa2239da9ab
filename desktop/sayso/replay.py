"""A saved conversation as the events that it once was, so that a window can show it."""

from collections.abc import Iterator

from sayso.events import Event, Stamped, Started
from sayso_agent.conversation import Conversation
from sayso_agent.events import Result, Text, ToolResult
from sayso_agent.history import Asked, Entry, Replied, Returned

_TURNS = 30


def replay(conversation: Conversation) -> list[Stamped]:
    turns = enumerate(conversation.recent_turns()[-_TURNS:])
    return [Stamped(event, f"past {number}", conversation.id) for number, turn in turns for event in _events(turn)]


def _events(turn: list[Entry]) -> Iterator[Event]:
    for entry in turn:
        match entry:
            case Asked():
                yield Started(entry.text)
            case Replied() if entry.text:
                yield Text(entry.text)
            case Returned():
                yield ToolResult(entry.call, "", entry.ok, entry.text, summary=entry.summary)
    yield Result("", "cache", 0)
