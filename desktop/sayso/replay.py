"""A saved conversation as the events that it once was, so that a window can show it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from sayso.events import Event, Stamped, Started
from sayso_agent import archive
from sayso_agent.events import Result, Text, ToolResult
from sayso_agent.history import Asked, Attachment, Closed, Entry, Replied, Returned
from sayso_agent.store import Store

_TURNS = 20


class Typed(Started, frozen=True):
    """A start, with what a window needs to show the request, and to make it again."""

    attachments: Sequence[Attachment] = ()
    is_past: bool = False


@dataclass(frozen=True)
class Replay:
    conversation: str
    events: list[Stamped]
    has_earlier: bool


def replay(store: Store, conversation: str, shown: Collection[str] = ()) -> Replay:
    """The turns that come just before those that are `shown`."""
    turns, has_earlier = archive.turns(store, conversation, _TURNS, shown)
    events = [Stamped(event, id, conversation) for id, turn in turns.items() for event in _events(turn)]
    return Replay(conversation, events, has_earlier)


def _events(turn: list[Entry]) -> Iterator[Event]:
    for entry in turn:
        match entry:
            case Asked():
                yield Typed(entry.text, attachments=entry.attachments, is_past=True)
            case Replied() if entry.text:
                yield Text(entry.text)
            case Returned():
                yield ToolResult(entry.call, "", entry.ok, entry.text, summary=entry.summary)
    yield Result(turn[-1].text.strip("[]") if isinstance(turn[-1], Closed) else "", "cache", 0)
