"""History and tools in the Messages API's format: pure functions that give a valid request whatever befell a turn."""

from collections.abc import Iterator, Sequence
from typing import Any

from sayso_agent.history import Call, Entry, Image, Opaque, Prose, Returned
from sayso_agent.mcp.tools import McpTool
from sayso_agent.models.transcript import ModelSaid, UserSaid, transcript
from sayso_agent.tools.tool import Tool

Block = dict[str, Any]

_MOST_UP_FRONT = 40
_TOOL_SEARCH: Block = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}


def messages(earlier: Sequence[Sequence[Entry]], current: Sequence[Entry]) -> list[Block]:
    merged: list[Block] = []
    for role, block in (pair for step in transcript(earlier, current) for pair in _blocks(step)):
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


def _blocks(step: UserSaid | ModelSaid) -> Iterator[tuple[str, Block]]:
    if isinstance(step, UserSaid):
        yield from (("user", _text(said) if isinstance(said, str) else _image(said)) for said in step.parts)
        return
    for part in step.reply.parts:
        match part:
            case Prose(text, citations) if text.strip():
                yield "assistant", _text(text) | ({"citations": citations} if citations else {})
            case Call(id, name, arguments):
                yield "assistant", {"type": "tool_use", "id": id, "name": name, "input": arguments}
            case Opaque({"type": _} as block):  # Those of the other formats have no type.
                yield "assistant", block
    yield from (("user", _result(result)) for result in step.results)


def _text(text: str) -> Block:
    return {"type": "text", "text": text}


def _image(image: Image) -> Block:
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}


def _result(result: Returned) -> Block:
    content = [_text(result.text), *map(_image, result.images)] if result.images else result.text
    return {"type": "tool_result", "tool_use_id": result.call, "content": content, "is_error": not result.ok}
