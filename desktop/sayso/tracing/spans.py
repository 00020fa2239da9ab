"""A turn's events as spans. Only names, counts and codes are taken from them, and never anybody's words."""

import hashlib
import re

from sayso.events import Cancelled, Failed, Final, Stamped, Started
from sayso.tracing.export import Exporter, Span
from sayso_agent.events import Answered, Approval, Lookup, ModelCall, Result, ToolCall, ToolResult, Usage
from sayso_speech.events import Heard, Transcript


class Tracer:
    def __init__(self, exporter: Exporter) -> None:
        self._exporter = exporter
        self._traces: dict[str, _Trace] = {}

    def take(self, stamped: Stamped) -> None:
        if isinstance(stamped.event, Started):
            self._traces[stamped.turn] = _Trace(stamped)
        if trace := self._traces.get(stamped.turn):
            trace.take(stamped)
            if isinstance(stamped.event, Final):
                self._exporter.send(self._traces.pop(stamped.turn).root)

    async def close(self) -> None:
        await self._exporter.close()


class _Trace:
    def __init__(self, started: Stamped) -> None:
        known_by = {"sayso.turn.id": started.turn, "gen_ai.conversation.id": _wordless(started.conversation)}
        self.root = Span("turn", started.time, known_by)
        self._open: dict[str, Span] = {}

    def take(self, stamped: Stamped) -> None:
        now = stamped.time
        match event := stamped.event:
            case Started(listening=True):
                self._begin("listening", Span("listening", now))
            case Heard():
                self._end("listening", now)
                self._begin("transcription", Span("transcription", now))
            case Transcript(final=True):
                if "transcription" not in self._open:  # A recording is transcribed from the start.
                    self._begin("transcription", Span("transcription", self.root.start))
                self._open["transcription"].attributes["sayso.speech.provider"] = event.provider
                self._end("transcription", now)
            case Lookup(hit, ms):
                self.root.children.append(Span("cache", now - ms / 1000, {"sayso.cache.hit": hit}, now))
            case ModelCall(model, provider, ms, usage, error):
                about = {"gen_ai.operation.name": "chat", "gen_ai.provider.name": provider}
                attributes = {**about, "gen_ai.request.model": model, **_tokens(usage)}
                self.root.children.append(Span(f"chat {model}", now - ms / 1000, attributes, now, error, True))
            case ToolCall(id, name):
                about = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, "gen_ai.tool.call.id": id}
                self._begin(f"call {id}", Span(f"execute_tool {name}", now, about))
            case Approval(id):
                self._begin(f"approval {id}", Span("approval", now), self._open.get(f"call {id}"))
            case Answered(id):
                self._end(f"approval {id}", now)
            case ToolResult(id, _, ok):
                self._end(f"call {id}", now, "" if ok else "tool_failed")
            case Result() | Failed() | Cancelled():
                self._finish(event, now)

    def _begin(self, key: str, span: Span, parent: Span | None = None) -> None:
        self._open[key] = span
        (parent or self.root).children.append(span)

    def _end(self, key: str, now: float, error: str = "") -> None:
        if span := self._open.pop(key, None):
            span.end, span.error = now, error

    def _finish(self, final: Final, now: float) -> None:
        self.root.end, self.root.error = now, final.code if isinstance(final, Failed) else ""
        self.root.attributes["sayso.outcome"] = str(final.__struct_config__.tag)
        if isinstance(final, Result):
            self.root.attributes["sayso.route"] = final.route
        for key in list(self._open):
            self._end(key, now, self.root.error)


def _tokens(usage: Usage) -> dict[str, int]:
    """In a trace, the input includes what was cached."""
    return {
        "gen_ai.usage.input_tokens": usage.total - usage.output_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.cache_read.input_tokens": usage.cache_read_input_tokens,
        "gen_ai.usage.cache_creation.input_tokens": usage.cache_creation_input_tokens,
    }


def _wordless(conversation: str) -> str:
    """A name that somebody chose may say what the conversation is about."""
    if re.fullmatch("[0-9a-f]{12}", conversation):
        return conversation
    return hashlib.sha256(conversation.encode(errors="replace")).hexdigest()[:12]
