"""A reply from an OpenAI-compatible server, as it arrives."""

import re
from typing import Any

import msgspec

from sayso_agent.conversation import new_id
from sayso_agent.events import Usage
from sayso_agent.history import Call, Opaque, Prose, Replied
from sayso_agent.models.faults import Stopped
from sayso_agent.models.model import Reply
from sayso_agent.models.served import Attempt

_OPEN, _CLOSE = "<think>", "</think>"


class Draft:
    """Some servers leave a model's thinking at the start of its text, in tags. It is no part of the answer."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self.text = self.thought = ""
        self._held = ""  # What may turn out to be a tag.
        self._is_thinking = False

    def think(self, delta: str) -> None:
        self.thought += _storable(delta)
        self._attempt.think(_storable(delta))

    def say(self, delta: str) -> None:
        delta, self._held = self._held + _storable(delta), ""
        if self._is_thinking:
            thought, closed, delta = delta.partition(_CLOSE)
            if not closed and (start := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[start:]):
                thought, self._held = thought[:start], thought[start:]
            self._attempt.think(thought)
            if closed:
                self._is_thinking = False
                self.say(delta)
        elif self.text:
            self._show(delta)
        elif (delta := delta.lstrip()).startswith(_OPEN):
            self._is_thinking = True
            self.say(delta.removeprefix(_OPEN))
        elif _OPEN.startswith(delta):
            self._held = delta
        else:
            self._show(delta)

    def reply(self, calls: list[Call], as_sent: dict[str, Any], usage: Usage) -> Reply:
        if not self._is_thinking:
            self._show(self._held)
        kept = [Opaque(as_sent)] if calls and as_sent else []  # With no call the turn is over, and it is not needed.
        return Reply(Replied([*kept, *([Prose(self.text)] if self.text else []), *calls]), usage)

    def _show(self, delta: str) -> None:
        if delta:
            self.text += delta
            self._attempt.show(delta)


def whole_arguments(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except ValueError:
        raise Stopped("malformed") from None


def whole_call(name: str, arguments: str) -> Call:
    """Its id is Sayso's own, since undo and approvals go by it, and servers leave ids out or use one twice."""
    given = whole_arguments(arguments)
    if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):  # No service would take the history with it.
        raise Stopped("malformed")
    return Call(f"call_{new_id()}", name, given)


def usage_of(usage: dict[str, Any] | None, read: str, written: str) -> Usage:
    """`read` and `written` name the counts. Cached tokens are taken out of the first, as Claude counts them."""
    usage = usage or {}
    details = usage.get(f"{read}_details") or {}
    cached, stored = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return Usage(max((usage.get(read) or 0) - cached - stored, 0), usage.get(written) or 0, cached, stored)


def _storable(text: str) -> str:
    """JSON can carry half a character."""
    return text.encode(errors="replace").decode()
