"""A request in the Responses format: a pure function of the history."""

from collections.abc import Iterator

from sayso_agent.history import Image
from sayso_agent.models import openai_parts as parts
from sayso_agent.models.model import Request
from sayso_agent.models.openai_parts import NO_SCHEMA, Json
from sayso_agent.models.served import Quirk
from sayso_agent.models.transcript import ModelSaid, UserSaid, transcript

# A model that does not reason has none, and OpenAI gives them only to verified organisations.
NO_SUMMARY = Quirk("no thinking summary", r"reasoning.summar")
QUIRKS = (NO_SUMMARY, *parts.QUIRKS)


def body(request: Request, quirks: frozenset[Quirk], effort: str, show_thinking: bool) -> Json:
    def user(said: list[str | Image]) -> Json:
        return {"type": "message", "role": "user", "content": parts.content(said, quirks, "input_text", _image)}

    items: list[Json] = []
    for step in transcript(request.earlier, request.current):
        if isinstance(step, UserSaid):
            items.append(user(step.parts))
            continue
        items += parts.as_sent(step.reply, "responses") or _reply(step)
        items += [
            {"type": "function_call_output", "call_id": parts.wire_id(result.call), "output": parts.result_text(result)}
            for result in step.results
        ]
        if images := parts.result_images(step.results):
            items.append(user(images))
    schema = {"type": "json_schema", "name": "reply", "schema": request.shape, "strict": False}
    summary = {"summary": "auto"} if show_thinking and NO_SUMMARY not in quirks else {}
    options = {
        # A strict tool would have to be given every optional argument.
        "tools": [{"type": "function", **parts.function(tool), "strict": False} for tool in request.tools],
        "text": request.shape and NO_SCHEMA not in quirks and {"format": schema},
        "reasoning": summary | ({"effort": effort} if effort else {}),
    }
    # The service would otherwise keep a copy of the conversation.
    fixed = {"instructions": parts.instructions(request), "input": items, "store": False}
    return fixed | {name: value for name, value in options.items() if value}


def _reply(step: ModelSaid) -> Iterator[Json]:
    if step.reply.text.strip():
        yield {"type": "message", "role": "assistant", "content": step.reply.text}
    for call in step.reply.calls:
        id, arguments = parts.wire_id(call.id), parts.arguments(call)
        yield {"type": "function_call", "call_id": id, "name": call.name, "arguments": arguments}


def _image(url: str) -> Json:
    return {"type": "input_image", "image_url": url, "detail": "auto"}
