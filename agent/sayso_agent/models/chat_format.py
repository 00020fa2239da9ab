"""A request in the Chat Completions format: a pure function of the history."""

from collections.abc import Iterator

from sayso_agent.history import Image
from sayso_agent.models import openai_parts as parts
from sayso_agent.models.model import Request
from sayso_agent.models.openai_parts import NO_SCHEMA, Json
from sayso_agent.models.served import Quirk
from sayso_agent.models.transcript import UserSaid, transcript

NO_USAGE = Quirk("no usage", r"stream_options|include_usage")
# DeepSeek wants the field on every reply, even one that came from the cache or from another model.
WANTS_REASONING = Quirk("wants reasoning", r"missing .?reasoning_content|reasoning_content.*(passed back|missing)")
QUIRKS = (NO_USAGE, WANTS_REASONING, *parts.QUIRKS)


def body(request: Request, quirks: frozenset[Quirk], effort: str, show_thinking: bool) -> Json:
    messages: list[Json] = [{"role": "system", "content": parts.instructions(request)}]
    for message in _messages(request, quirks):
        last = messages[-1]
        if last["role"] == message["role"] == "assistant":  # Many chat templates insist on taking turns.
            message = message | {"content": f"{messages.pop()['content']}\n\n{message['content']}".strip()}
        pads = message["role"] == "assistant" and WANTS_REASONING in quirks
        messages.append({"reasoning_content": ""} | message if pads else message)
    schema = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.shape}}
    options = {
        "tools": [{"type": "function", "function": parts.function(tool)} for tool in request.tools],
        "response_format": request.shape and ({"type": "json_object"} if NO_SCHEMA in quirks else schema),
        "stream_options": NO_USAGE not in quirks and {"include_usage": True},
        "reasoning_effort": effort,
    }
    return {"messages": messages} | {name: value for name, value in options.items() if value}


def tool_call(id: str, name: str, arguments: str) -> Json:
    return {"id": parts.wire_id(id), "type": "function", "function": {"name": name, "arguments": arguments}}


def _messages(request: Request, quirks: frozenset[Quirk]) -> Iterator[Json]:
    def user(said: list[str | Image]) -> Json:
        content = parts.content(said, quirks, "text", lambda url: {"type": "image_url", "image_url": {"url": url}})
        return {"role": "user", "content": content}

    for step in transcript(request.earlier, request.current):
        if isinstance(step, UserSaid):
            yield user(step.parts)
            continue
        calls = [tool_call(call.id, call.name, parts.arguments(call)) for call in step.reply.calls]
        if calls or step.reply.text.strip():
            message = {"role": "assistant", "content": step.reply.text} | ({"tool_calls": calls} if calls else {})
            yield message | (parts.as_sent(step.reply, "chat") or {})
        for result in step.results:
            yield {"role": "tool", "tool_call_id": parts.wire_id(result.call), "content": parts.result_text(result)}
        if images := parts.result_images(step.results):
            yield user(images)
