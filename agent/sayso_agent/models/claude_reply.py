"""Claude's reply as an entry of the history."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sayso_agent.events import ToolCall, ToolResult, Usage
from sayso_agent.history import Call, Opaque, Prose, Replied
from sayso_agent.models.faults import Stop, Stopped
from sayso_agent.models.model import Reply

if TYPE_CHECKING:
    from anthropic.types import Message

_STOPS: dict[str | None, Stop] = {
    "schema_enforcement_failed": "malformed",
    "max_tokens": "too_long",
    "refusal": "refused",
    "model_context_window_exceeded": "context_full",
}


def read_reply(message: "Message", show: Callable[[str], None]) -> Reply:
    reason = message.stop_reason
    if reason not in ("end_turn", "stop_sequence", "tool_use", "pause_turn"):
        raise Stopped(_STOPS.get(reason, "broken"))
    parts: list[Prose | Call | Opaque] = []
    found: list[str] = []
    for block in message.content:
        if block.type == "text":
            parts.append(Prose(block.text, [_plain(citation) for citation in block.citations or []]))
        elif block.type != "tool_use":
            parts.append(Opaque(_plain(block)))
        elif reason == "tool_use":
            parts.append(Call(block.id, block.name, dict(block.input)))
        if block.type == "web_search_tool_result" and isinstance(block.content, list):
            found += [result.url for result in block.content]
    if reason == "end_turn" and (sources := _sources(parts)):
        show(sources)
        parts.append(Prose(sources))
    usage = Usage(*(getattr(message.usage, name, 0) or 0 for name in Usage.__struct_fields__))
    return Reply(Replied(parts, found), usage, paused=reason == "pause_turn")


def hosted_event(block: Any) -> ToolCall | ToolResult | None:
    """What the provider's own tools do is shown as any other tool's work is."""
    if block.type == "server_tool_use":
        return ToolCall(block.id, block.name, dict(block.input))
    if not block.type.endswith("_tool_result"):
        return None
    name = block.type.removesuffix("_tool_result")
    if fault := getattr(block.content, "error_code", None):
        return ToolResult(block.tool_use_id, name, False, f"The {name.replace('_', ' ')} failed: {fault}.")
    done = {"web_search": "Searched the web.", "web_fetch": f"Read {getattr(block.content, 'url', '')}"}
    return ToolResult(block.tool_use_id, name, True, done.get(name, "Looked for a tool."))


def _sources(parts: list[Prose | Call | Opaque]) -> str:
    cited = [citation for part in parts if isinstance(part, Prose) for citation in part.citations]
    titles = {citation["url"]: citation.get("title") or citation["url"] for citation in cited if "url" in citation}
    # A page chooses its own title, which must not be able to end the link or start another.
    no_markup = str.maketrans("[]<>`\\\n", "()()'/ ")
    links = [f"[{title.translate(no_markup)}](<{url.translate(no_markup)}>)" for url, title in titles.items()]
    return f"\n\nSources: {' · '.join(links)}" if links else ""


def _plain(block: Any) -> dict[str, Any]:
    return dict(block.to_dict(mode="json", exclude_none=True))
