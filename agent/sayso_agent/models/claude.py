"""Claude, streamed through the Messages API."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from types import ModuleType
from typing import TYPE_CHECKING, Any

from sayso_agent.models import claude_format
from sayso_agent.models.claude_reply import hosted_event, read_reply
from sayso_agent.models.draft import whole_arguments
from sayso_agent.models.faults import Faults
from sayso_agent.models.model import Reply
from sayso_agent.models.served import Attempt, Quirk, Served, ServedConfig
from sayso_agent.store import Store

if TYPE_CHECKING:
    import anthropic

ADDRESS = "https://api.anthropic.com"
LINES = {"sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6", "haiku": "claude-haiku-5-5"}

_MAX_TOKENS = 32_000
_SILENCE_S = 45  # The API sends pings while it thinks.
_CACHED = {"type": "ephemeral"}
_THINKING: dict[str, dict[str, Any]] = {
    "adaptive": {"type": "adaptive", "display": "summarized"},
    "enabled": {"type": "enabled", "budget_tokens": 2048, "display": "summarized"},
}
# An organisation can turn these off, and other servers lack them.
_NO_HOSTING = Quirk(
    "no hosted tools", r"web.?(search|fetch)|tool.?search", "Web search is not available on this account."
)
_FAULTS = Faults(
    "Claude",
    give_key="Run `sayso key set`, or set ANTHROPIC_API_KEY.",
    mend_key="Store a valid one with `sayso key set`, or mend ANTHROPIC_API_KEY.",
    mend_address="Check the network, and ANTHROPIC_BASE_URL if it is set.",
    choose_model="Choose sonnet, opus or haiku with -m or SAYSO_MODEL, and check ANTHROPIC_BASE_URL if it is set.",
    mend_request="Check the account's credit and limits in the Claude Console, or start a new conversation.",
)


@dataclass(frozen=True)
class ClaudeConfig(ServedConfig):
    model: str = "sonnet"
    address: str = ADDRESS
    alternative: str = ""  # What else a user with no key could do.


class Claude(Served["anthropic.AsyncAnthropic"]):
    provider = "anthropic"
    context_tokens = 200_000  # The smallest of any current Claude.

    def __init__(self, config: ClaudeConfig, store: Store) -> None:
        faults = replace(_FAULTS, give_key=f"{_FAULTS.give_key} {config.alternative}".strip())
        super().__init__(config, store, faults, [_NO_HOSTING])
        self.name = LINES.get(config.model.lower(), config.model)
        self._asking: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        await self.prepare()
        if client := self._client:
            with suppress(self._sdk().APIError, AttributeError, ValueError):  # Other servers answer otherwise.
                able = (await client.models.retrieve(self.name, timeout=5)).capabilities
                self._learn("low effort", "yes" if able and able.effort.low.supported else "no")
                kinds = [kind for kind in _THINKING if able and getattr(able.thinking.types, kind).supported]
                self._learn("thinking", kinds[0] if kinds else "no")

    async def close(self) -> None:
        if self._asking:
            self._asking.cancel()
        await super().close()

    def _sdk(self) -> ModuleType:
        import anthropic

        return anthropic

    def _make_client(self, key: str) -> "anthropic.AsyncAnthropic":
        if not key:
            raise self._faults.no_key()
        import anthropic
        import httpx2

        client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=self._config.address,
            max_retries=0,
            timeout=httpx2.Timeout(_SILENCE_S, connect=5),
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(**self._transport()),
        )
        _ = client.messages, client.models  # Each imports more on first use.
        return client

    async def _stream(self, client: "anthropic.AsyncAnthropic", attempt: Attempt) -> Reply:
        # An effort or a kind of thinking that the model does not take is a 400. Until that is known, none is named.
        lacks_thinking = self._config.show_thinking and self._known("thinking") is None
        if lacks_thinking or self._known("low effort") is None:
            self._asking = self._asking or asyncio.create_task(self.connect())
            if lacks_thinking:
                await asyncio.wait([self._asking])
        # As `extra_body`, since the SDK would otherwise walk the whole history in Python on every request.
        options: dict[str, Any] = {"model": self.name, "max_tokens": _MAX_TOKENS, "extra_body": self._body(attempt)}
        arguments: dict[int, str] = defaultdict(str)
        async with client.messages.stream(messages=[], **options) as stream:
            async for event in stream:
                if event.type == "text":
                    attempt.show(event.text)
                elif event.type == "thinking":
                    attempt.think(event.thinking)
                elif event.type == "content_block_delta" and event.delta.type == "input_json_delta":
                    arguments[event.index] += event.delta.partial_json
                elif event.type == "content_block_stop" and (news := hosted_event(event.content_block)):
                    attempt.emit(news)
            message = await stream.get_final_message()
        if message.stop_reason == "tool_use":
            # The SDK takes half of a call's JSON for all of it, and drops the rest in silence.
            for text in arguments.values():
                whole_arguments(text or "{}")
        return read_reply(message, attempt.show)

    def _body(self, attempt: Attempt) -> dict[str, Any]:
        request, may_host = attempt.request, _NO_HOSTING not in attempt.quirks
        system = [{"type": "text", "text": part, "cache_control": _CACHED} for part in request.system if part]
        body: dict[str, Any] = {"messages": claude_format.messages(request.earlier, request.current)}
        if tools := claude_format.tools(request.tools, request.hosted if may_host else (), may_defer=may_host):
            body["tools"] = tools
        if self._config.show_thinking and (thinking := _THINKING.get(self._known("thinking") or "")):
            body["thinking"] = thinking
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": request.shape}} if request.shape else {}
        if self._known("low effort") == "yes":
            output["effort"] = "low"
        return body | {"system": system, "cache_control": _CACHED} | ({"output_config": output} if output else {})
