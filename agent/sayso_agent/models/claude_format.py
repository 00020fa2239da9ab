"""History and tools in the Messages API's format: pure functions that give a valid request whatever befell a turn."""

from collections.abc import Iterator, Sequence
from typing import Any

from sayso_agent.history import Asked, Call, Closed, Entry, Image, Opaque, Prose, Replied, Returned
from sayso_agent.mcp.tools import McpTool
from sayso_agent.tools.tool import Tool

Block = dict[str, Any]

_NO_RESULT = "This call was interrupted, and its outcome is unknown. Do not repeat it unless the user asks."
_MOST_UP_FRONT = 40
_TOOL_SEARCH: Block = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
_UNFINISHED = Closed("[This request was interrupted.]")


def messages(earlier: Sequence[Sequence[Entry]], current: Sequence[Entry]) -> list[Block]:
    blocks = [block for turn in earlier for block in _blocks(_closed(turn), is_current=False)]
    merged: list[Block] = []
    for role, block in [*blocks, *_blocks(current, is_current=True)]:
        if not merged or merged[-1]["role"] != role:
            merged.append({"role": role, "content": []})
        merged[-1]["content"].append(block)
    return merged


def tools(offered: Sequence[Tool], hosted: Sequence[str], *, may_defer: bool) -> list[Block]:
    """A large MCP catalogue waits behind the provider's tool search."""
    defers = may_defer and sum(isinstance(tool, McpTool) for tool in offered) > _MOST_UP_FRONT
    own = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
        | ({"defer_loading": True} if defers and isinstance(tool, McpTool) else {})
        for tool in offered
    ]
    searched = {"type": "only", "tools": [{"type": "tool_reference", "name": "web_search"}]}
    # An address from a file or a page could carry the user's data away in its query.
    sources = {
        "user_input": {"type": "all"},
        "client_tool_results": {"type": "none"},
        "server_tool_results": searched if "web_search" in hosted else {"type": "none"},
    }
    options: dict[str, Block] = {
        "web_search": {"max_uses": 5},
        "web_fetch": {"max_uses": 5, "max_content_tokens": 20_000, "url_sources": sources},
    }
    web = [
        {"type": f"{name}_20260318", "name": name, "allowed_callers": ["direct"], **options[name]} for name in hosted
    ]
    return own + web + [_TOOL_SEARCH] * defers


def _closed(turn: Sequence[Entry]) -> Sequence[Entry]:
    """A crash leaves a request unanswered, and the model would take it for still wanted."""
    last = turn[-1]
    answered = isinstance(last, Closed) or (isinstance(last, Replied) and last.text.strip() and not last.calls)
    return turn if answered else [*turn, _UNFINISHED]


def _blocks(turn: Sequence[Entry], *, is_current: bool) -> Iterator[tuple[str, Block]]:
    results = {entry.call: entry for entry in turn if isinstance(entry, Returned)}
    for entry in turn:
        match entry:
            case Asked(text, when, attachments):
                yield "user", _text(f"[{when}]")
                for attached in attachments:
                    yield "user", _text(f"[Attached: {attached.name}]\n{attached.text}")
                    if attached.image:
                        yield "user", _image(attached.image)
                if text:
                    yield "user", _text(text)
            case Closed(text):
                yield "assistant", _text(text.strip() or "Done.")
            case Replied(parts):
                for part in parts:
                    match part:
                        case Prose(text, citations) if text.strip():
                            yield (
                                "assistant",
                                _text(text) | ({"citations": citations} if is_current and citations else {}),
                            )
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


def _image(image: Image) -> Block:
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}


def _result(result: Returned) -> Block:
    text = result.text if result.text.strip() else "(no output)"
    content = [_text(text), *map(_image, result.images)] if result.images else text
    return {"type": "tool_result", "tool_use_id": result.call, "content": content, "is_error": not result.ok}
