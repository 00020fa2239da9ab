"""A stream of Chat Completions chunks as an entry of the history."""

import json
from collections.abc import AsyncIterable
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct, field

from sayso_agent.models.chat_format import tool_call
from sayso_agent.models.draft import Draft, usage_of, whole_call
from sayso_agent.models.faults import Stop, Stopped
from sayso_agent.models.model import Reply
from sayso_agent.models.openai_parts import Json, arguments

# Several servers say "stop" after a call.
_WHOLE = ("stop", "tool_calls", "function_call", "eos", "end_turn")
_STOPS: dict[str, Stop] = {"length": "too_long", "model_length": "context_full", "content_filter": "refused"}


class _Function(Struct):
    name: str | None = None
    arguments: str | Json | None = None


class _CallDelta(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None  # Gemini's signature of its thinking.


class _Delta(Struct):
    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    reasoning_details: list[Any] | None = None
    tool_calls: list[_CallDelta] | None = None


class _Choice(Struct):
    delta: _Delta | None = field(default_factory=_Delta)
    finish_reason: str | None = None


class _Chunk(Struct):
    choices: list[_Choice] | None = None
    usage: Json | None = None


@dataclass
class _Call:
    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""
    extra: Any = None


async def read(chunks: AsyncIterable[object], draft: Draft) -> Reply:
    pieces: list[_Call] = []
    details: list[Any] = []
    reason, usage, thought_in = "", None, "reasoning_content"
    async for raw in chunks:
        chunk = msgspec.convert(raw, _Chunk)
        usage = chunk.usage or usage
        for choice in chunk.choices or []:
            delta, reason = choice.delta or _Delta(), choice.finish_reason or reason
            thought_in = "reasoning" if delta.reasoning and not delta.reasoning_content else thought_in
            draft.think(delta.reasoning_content or delta.reasoning or "")
            details += delta.reasoning_details or []
            said = delta.content or delta.refusal or ""
            draft.say(said if isinstance(said, str) else "".join(part.get("text") or "" for part in said))
            for piece in delta.tool_calls or []:
                _add(piece, pieces)
    if reason not in _WHOLE:
        raise Stopped(_STOPS.get(reason, "broken"))
    if reason == "tool_calls" and not pieces:
        raise Stopped("malformed")
    calls = [whole_call(piece.name, piece.arguments.strip() or "{}") for piece in pieces]
    sent = [
        tool_call(call.id, call.name, arguments(call)) | ({"extra_content": piece.extra} if piece.extra else {})
        for call, piece in zip(calls, pieces, strict=True)
    ]
    extras = {
        thought_in: draft.thought,
        "reasoning_details": details,
        "tool_calls": any(p.extra for p in pieces) and sent,
    }
    kept = {name: value for name, value in extras.items() if value}
    return draft.reply(calls, {"chat": kept} if kept else {}, usage_of(usage, "prompt_tokens", "completion_tokens"))


def _add(delta: _CallDelta, calls: list[_Call]) -> None:
    """Some servers give every call the same index, or none, so a new one is also known by its id or its start."""
    function = delta.function or _Function()
    more = json.dumps(function.arguments) if isinstance(function.arguments, dict) else function.arguments or ""
    call = next((call for call in reversed(calls) if call.index == delta.index), None)
    if call and function.name and call.name:
        starts_afresh = more.startswith("{") and call.arguments.rstrip().endswith("}") and _is_json(call.arguments)
        call = None if starts_afresh or (delta.id and call.id and delta.id != call.id) else call
    if call is None:
        calls.append(call := _Call(delta.index, delta.id))
    call.name = call.name or function.name or ""
    call.arguments += more
    call.extra = delta.extra_content or call.extra


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
