"""What fits in a model's context. Sizes are in bytes, since Sayso has no model's tokeniser."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec
from msgspec import structs

from sayso_agent.history import Asked, Entry, Image, Replied, Returned
from sayso_agent.models.model import Model, Request
from sayso_agent.tools.replies import clipped

_BYTES_A_TOKEN = 3  # English has about four, and code fewer.
_SMALLEST_IMAGE = 4000
_IMAGES_A_REQUEST = 24
_LARGEST_REQUEST = 30_000_000
_STUB = 300
_NO_IMAGE = "\n[Its images are left out, for want of room.]"


def capacity(model: Model) -> int:
    return model.context_tokens * _BYTES_A_TOKEN


def room(model: Model, request: Request) -> int:
    """For the conversation and the reply, once the prompt and the tools are in."""
    tools = [(tool.name, tool.description, tool.schema) for tool in request.tools]
    # A large catalogue may be deferred, and so take none.
    return max(capacity(model) - len(msgspec.json.encode([request.system, tools])), capacity(model) // 4)


def is_crowded(model: Model, request: Request) -> bool:
    """Past turns may take half of the room, which leaves the rest for a long turn."""
    return _size(model, (entry for turn in request.earlier for entry in turn)) > room(model, request) // 2


def can_fit(model: Model, request: Request) -> bool:
    """Whether it would, with no past turns."""
    return _size(model, request.current) < room(model, request)


def fitted(model: Model, request: Request) -> Request:
    """Tools' results are cut until a fifth of the room is left for the reply: the oldest first, and the unread last."""
    turns = [list(turn) for turn in (*request.earlier, request.current)]
    excess = _size(model, (entry for turn in turns for entry in turn)) - room(model, request) * 4 // 5
    current = turns[-1]
    latest = max((index for index, entry in enumerate(current) if isinstance(entry, Replied)), default=0)
    for turn in turns:
        for index, entry in enumerate(turn[:latest] if turn is current else turn):
            if excess > 0 and isinstance(entry, Returned):
                stub = clipped(entry.text, _STUB) + _NO_IMAGE * bool(entry.images)
                turn[index] = structs.replace(entry, text=stub, images=[])
                excess -= _size(model, [entry]) - _size(model, [turn[index]])
    unread = {index: entry for index, entry in enumerate(current) if index > latest and isinstance(entry, Returned)}
    if excess > 0 and (total := sum(len(result.text.encode()) for result in unread.values())):
        for index, result in unread.items():
            kept = max(_STUB, len(result.text) * (total - excess) // total)
            current[index] = structs.replace(result, text=clipped(result.text, kept))
    return replace(request, earlier=turns[:-1], current=current)


def _size(model: Model, entries: Iterable[Entry]) -> int:
    def weight(image: Image) -> int:
        """More than its tokens: a request's images are also limited in number and in bytes."""
        share = max(1 / _IMAGES_A_REQUEST, len(image.data) / _LARGEST_REQUEST)
        return max(_SMALLEST_IMAGE, int(capacity(model) * share))

    size = 0
    for entry in entries:
        size += len(entry.text.encode())
        if isinstance(entry, Returned):
            size += sum(map(weight, entry.images))
        elif isinstance(entry, Asked):
            size += sum(weight(each.image) if each.image else len(each.text.encode()) for each in entry.attachments)
        elif isinstance(entry, Replied):
            size += sum(len(msgspec.json.encode(call)) for call in entry.calls)
    return size
