"""The history as every wire format needs it: each turn closed, and each call followed by its result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from sayso_agent.history import Asked, Closed, Entry, Image, Opaque, Prose, Replied, Returned

_NO_RESULT = "This call was interrupted, and its outcome is unknown. Do not repeat it unless the user asks."
_UNFINISHED = Closed("[This request was interrupted.]")


@dataclass(frozen=True)
class UserSaid:
    parts: list[str | Image]


@dataclass(frozen=True)
class ModelSaid:
    reply: Replied  # What only its provider understands is kept for the current turn alone.
    results: list[Returned]  # One for each call, in the calls' order.


def transcript(earlier: Sequence[Sequence[Entry]], current: Sequence[Entry]) -> Iterator[UserSaid | ModelSaid]:
    for turn in earlier:
        yield from _steps([_portable(entry) for entry in _closed(turn)])
    yield from _steps(current)


def _steps(turn: Sequence[Entry]) -> Iterator[UserSaid | ModelSaid]:
    results = {entry.call: entry for entry in turn if isinstance(entry, Returned)}
    for entry in turn:
        match entry:
            case Asked(text, when, attachments):
                attached = [
                    part for each in attachments for part in (f"[Attached: {each.name}]\n{each.text}", each.image)
                ]
                yield UserSaid([part for part in (f"[{when}]", *attached, text) if part])
            case Closed(text):
                yield ModelSaid(Replied([Prose(text.strip() or "Done.")]), [])
            case Replied():
                found = [results.get(call.id) or Returned(call.id, False, _NO_RESULT) for call in entry.calls]
                yield ModelSaid(entry, [r if r.text.strip() else replace(r, text="(no output)") for r in found])


def _closed(turn: Sequence[Entry]) -> Sequence[Entry]:
    """A crash leaves a request unanswered, and the model would take it for still wanted."""
    last = turn[-1]
    answered = isinstance(last, Closed) or (isinstance(last, Replied) and last.text.strip() and not last.calls)
    return turn if answered else [*turn, _UNFINISHED]


def _portable(entry: Entry) -> Entry:
    if not isinstance(entry, Replied):
        return entry
    return Replied([Prose(p.text) if isinstance(p, Prose) else p for p in entry.parts if not isinstance(p, Opaque)])
