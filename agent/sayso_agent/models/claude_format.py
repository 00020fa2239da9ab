"""History in the Messages API's format: a pure function that gives a valid request whatever befell a turn."""

from collections.abc import Iterator, Sequence
from typing import Any

from sayso_agent.history import Asked, Call, Closed, Entry, Opaque, Prose, Replied, Returned

Block = dict[str, Any]

_NO_RESULT = "This call was interrupted, and its outcome is unknown. Do not repeat it unless the user asks."
_UNFINISHED = Closed("[This request was interrupted.]")


def messages(earlier: Sequence[Sequence[Entry]], current: Sequence[Entry]) -> list[Block]:
    blocks = [block for turn in earlier for block in _blocks(_closed(turn), is_current=False)]
    merged: list[Block] = []
    for role, block in [*blocks, *_blocks(current, is_current=True)]:
        if not merged or merged[-1]["role"] != role:
            merged.append({"role": role, "content": []})
        merged[-1]["content"].append(block)
    return merged


def _closed(turn: Sequence[Entry]) -> Sequence[Entry]:
    """A crash leaves a request unanswered, and the model would take it for still wanted."""
    last = turn[-1]
    answered = isinstance(last, Closed) or (isinstance(last, Replied) and last.text.strip() and not last.calls)
    return turn if answered else [*turn, _UNFINISHED]


def _blocks(turn: Sequence[Entry], *, is_current: bool) -> Iterator[tuple[str, Block]]:
    results = {entry.call: entry for entry in turn if isinstance(entry, Returned)}
    for entry in turn:
        match entry:
            case Asked(text, when):
                yield "user", _text(f"[{when}]")
                yield "user", _text(text)
            case Closed(text):
                yield "assistant", _text(text.strip() or "Done.")
            case Replied(parts):
                for part in parts:
                    match part:
                        case Prose(text) if text.strip():
                            yield "assistant", _text(text)
                        case Call(id, name, arguments):
                            yield (
                                "assistant",
                                {"type": "tool_use", "id": id, "name": name, "input": arguments},
                            )
                        case Opaque(block) if is_current:
                            yield "assistant", block
                for call in entry.calls:
                    yield "user", _result(results.get(call.id) or Returned(call.id, False, _NO_RESULT))


def _text(text: str) -> Block:
    return {"type": "text", "text": text}


def _result(result: Returned) -> Block:
    content = result.text if result.text.strip() else "(no output)"
    return {"type": "tool_result", "tool_use_id": result.call, "content": content, "is_error": not result.ok}
