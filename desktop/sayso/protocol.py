"""What a program may write to a piped chat, and the JSON Schemas of both directions."""

from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct

from sayso.errors import SaysoError
from sayso.events import PROTOCOL, Event, Private


class Ask(Struct, tag="ask", forbid_unknown_fields=True):
    """A request, which may have several lines."""

    text: str


class Approve(Struct, tag="approve", forbid_unknown_fields=True):
    """The answer to the `approval` event with this id. `always` is an index into that event's `always`."""

    id: str
    allow: bool
    always: Annotated[int, Meta(ge=0)] | None = None


class Cancel(Struct, tag="cancel", forbid_unknown_fields=True):
    """Ends the turn that is running."""


Message = Ask | Approve | Cancel

_STAMP = {
    "time": {"type": "number", "description": "Unix seconds"},
    "turn": {"type": "string", "description": "Only within a turn"},
    "conversation": {"type": "string", "description": "Only within a turn"},
}


def read_message(line: str) -> Message:
    try:
        message: Message = msgspec.json.decode(line, type=Message)
    except msgspec.DecodeError as error:
        raise SaysoError(
            "bad_message", f"That line is not a message: {error}.", "See `sayso schema messages`."
        ) from error
    return message


def events_schema() -> dict[str, Any]:
    public = [kind for kind in get_args(Event) if kind not in get_args(Private)]
    schema = _schema("events", public)
    for kind in public:
        definition = schema["$defs"][kind.__name__]
        # A field with a default is always sent too.
        definition["required"] = [*(name for name in definition["properties"] if name not in _STAMP), "time"]
        definition["properties"] |= _STAMP
    return schema


def messages_schema() -> dict[str, Any]:
    return _schema("messages", list(get_args(Message)))


def _schema(subject: str, kinds: list[type]) -> dict[str, Any]:
    references, definitions = msgspec.json.schema_components(kinds)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"Sayso's {subject}, protocol {PROTOCOL}",
        "oneOf": list(references),
        "$defs": definitions,
    }
