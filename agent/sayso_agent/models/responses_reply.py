"""A stream of Responses events as an entry of the history."""

from collections.abc import AsyncIterable
from typing import Any

import msgspec
from msgspec import Struct, field

from sayso_agent.history import Call
from sayso_agent.models.draft import Draft, usage_of, whole_call
from sayso_agent.models.faults import Rejected, Stop, Stopped
from sayso_agent.models.model import Reply
from sayso_agent.models.openai_parts import Json, wire_id

_STOPS: dict[str, Stop] = {"max_output_tokens": "too_long", "content_filter": "refused"}


class _Response(Struct):
    status: str | None = None
    output: list[Json] | None = None
    usage: Json | None = None
    error: Any = None
    incomplete_details: Json | None = None


class _Event(Struct):
    type: str = ""
    delta: Any = None
    item: Json | None = None
    response: _Response = field(default_factory=_Response)


async def read(events: AsyncIterable[object], draft: Draft) -> Reply:
    items: list[Json] = []
    response, has_streamed = None, False
    async for raw in events:
        match event := msgspec.convert(raw, _Event):
            case _Event("response.output_text.delta" | "response.refusal.delta", str(delta)):
                draft.say(delta)
                has_streamed = True
            case _Event("response.reasoning_summary_text.delta" | "response.reasoning_text.delta", str(delta)):
                draft.think(delta)
            case _Event("response.reasoning_summary_part.added") if draft.thought:
                draft.think("\n\n")
            case _Event("response.output_item.added", item={"type": "message"}) if draft.text:
                draft.say("\n\n")
            case _Event("response.output_item.done", item=dict(item)):
                items.append(item)
            case _Event("response.completed" | "response.incomplete"):
                response = event.response
                response.status = response.status or event.type.removeprefix("response.")
            case _Event("response.failed"):
                raise Rejected(200, event.response.error)
            case _Event("error"):
                raise Rejected(200, raw)
    if response is None or response.status != "completed":
        reason = (response.incomplete_details or {}).get("reason") if response else None
        raise Stopped(_STOPS.get(str(reason), "broken"))
    items = items or response.output or []
    calls = [_call(item) for item in items if item.get("type") == "function_call"]
    if not has_streamed:
        said = [part for item in items if item.get("type") == "message" for part in item.get("content") or []]
        draft.say("".join(part.get("text") or "" for part in said))
    return draft.reply(calls, _as_sent(items, calls), usage_of(response.usage, "input_tokens", "output_tokens"))


def _call(item: Json) -> Call:
    if item.get("status") == "incomplete" or not isinstance(item.get("arguments"), str):
        raise Stopped("malformed")
    return whole_call(str(item.get("name") or ""), item["arguments"])


def _as_sent(items: list[Json], calls: list[Call]) -> Json:
    """Nothing is stored by the service, so reasoning can go back only if it holds its own content."""
    reasoning = [item for item in items if item.get("type") == "reasoning"]
    if not reasoning or not all(item.get("encrypted_content") or item.get("content") for item in reasoning):
        return {}
    ids = (wire_id(call.id) for call in calls)
    return {"responses": [i | {"call_id": next(ids)} if i.get("type") == "function_call" else i for i in items]}
