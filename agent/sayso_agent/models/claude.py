"""Claude, streamed through the Messages API. The SDK takes a second to import, so that waits until it is needed."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sayso_agent.errors import AgentError
from sayso_agent.events import Emit, Retrying
from sayso_agent.models import claude_faults as faults
from sayso_agent.models import claude_format
from sayso_agent.models.claude_reply import hosted_event, read_reply
from sayso_agent.models.model import Reply, Request
from sayso_agent.store import Store

if TYPE_CHECKING:
    import anthropic

ADDRESS = "https://api.anthropic.com"
LINES = {"sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6", "haiku": "claude-haiku-5-5"}

_MAX_TOKENS = 32_000
_KEEP_ALIVE_S = 120
_SILENCE_S = 45  # The API sends pings while it thinks.
_HOSTING = re.compile(r"web.?(search|fetch)|tool.?search", re.IGNORECASE)
_NO_HOSTING_S = 3600
_CACHED = {"type": "ephemeral"}


@dataclass(frozen=True)
class ClaudeConfig:
    key: Callable[[], str] = field(repr=False)  # Asked for each turn, off the loop: it may open a keyring.
    model: str = "sonnet"
    address: str = ADDRESS
    retry_waits_s: tuple[float, ...] = (0.3, 1.0, 2.5)
    retry_deadline_s: float = 15.0


class Claude:
    provider = "anthropic"

    def __init__(self, config: ClaudeConfig, store: Store) -> None:
        self._config, self._store = config, store
        self.name = LINES.get(config.model.lower(), config.model)
        self._client: anthropic.AsyncAnthropic | None = None
        self._checking = asyncio.Lock()
        self._asking: asyncio.Task[None] | None = None
        self._effort_fact = f"low effort: {self.name} at {config.address}"
        self._hosting_fact = f"no hosted tools until: {self.name} at {config.address}"

    async def check(self) -> None:
        async with self._checking:
            self._client = self._client or await asyncio.to_thread(self._make_client)

    async def prepare(self) -> None:
        with suppress(AgentError):
            await self.check()

    async def connect(self) -> None:
        await self.prepare()
        if client := self._client:
            import anthropic

            with suppress(anthropic.APIError, AttributeError, ValueError):  # Other servers answer otherwise.
                capabilities = (await client.models.retrieve(self.name, timeout=5)).capabilities
                supported = capabilities is not None and capabilities.effort.low.supported
                self._store.set_fact(self._effort_fact, "yes" if supported else "no")

    async def reply(self, request: Request, show: Callable[[str], None], emit: Emit) -> Reply:
        await self.check()
        deadline = time.monotonic() + self._config.retry_deadline_s
        waits = list(self._config.retry_waits_s)

        def show_once(delta: str) -> None:
            waits.clear()  # Words that were shown cannot be taken back, so from here there is no second try.
            show(delta)

        while True:
            try:
                return await self._stream(request, show_once, emit)
            except AgentError as error:
                if error.code == "model_rejected" and _HOSTING.search(error.message) and self._may_host():
                    # An organisation can turn these off, and other servers lack them.
                    self._store.set_fact(self._hosting_fact, str(time.time() + _NO_HOSTING_S))
                    emit(Retrying("Web search is not available on this account."))
                    continue
                if error.code == "model_key_rejected":
                    await self.close()  # So that the next turn reads a mended key.
                if not (error.retryable and waits):
                    raise
                wait_s = max(waits.pop(0), _retry_after_s(error.__cause__))
                if time.monotonic() + wait_s > deadline:
                    raise
                emit(Retrying(error.message))
                await asyncio.sleep(wait_s)

    async def close(self) -> None:
        if self._asking:
            self._asking.cancel()
        client, self._client = self._client, None
        if client:
            await client.close()

    def _make_client(self) -> "anthropic.AsyncAnthropic":
        if not (key := self._config.key()):
            raise faults.no_key()
        import anthropic
        import httpx2

        client = anthropic.AsyncAnthropic(
            api_key=key,
            base_url=self._config.address,
            max_retries=0,
            timeout=httpx2.Timeout(_SILENCE_S, connect=5),
            open_telemetry=False,
            http_client=anthropic.DefaultAsyncHttpxClient(limits=httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_S)),
        )
        _ = client.messages, client.models  # Each imports more on first use.
        return client

    async def _stream(self, request: Request, show: Callable[[str], None], emit: Emit) -> Reply:
        import anthropic
        import httpx2

        assert self._client is not None
        try:
            async with self._client.messages.stream(**self._parameters(request)) as stream:
                async for event in stream:
                    if event.type == "text":
                        show(event.text)
                    elif event.type == "content_block_stop" and (news := hosted_event(event.content_block)):
                        emit(news)
                message = await stream.get_final_message()
        except anthropic.APIStatusError as error:
            raise faults.rejected(error, self.name, self._client.api_key or "") from error
        except (anthropic.APIError, httpx2.HTTPError) as error:
            timed_out = isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException)
            raise faults.unreachable(timed_out=timed_out) from error
        except (
            AssertionError,
            RuntimeError,
            ValueError,
        ) as error:  # The SDK's word for a stream that makes no sense.
            raise faults.stopped(None) from error
        return read_reply(message, show)

    def _parameters(self, request: Request) -> dict[str, Any]:
        system = [{"type": "text", "text": part, "cache_control": _CACHED} for part in request.system if part]
        body: dict[str, Any] = {"messages": claude_format.messages(request.earlier, request.current)}
        may_host = self._may_host()
        if tools := claude_format.tools(request.tools, request.hosted if may_host else (), may_defer=may_host):
            body["tools"] = tools
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": request.shape}} if request.shape else {}
        # An effort that the model does not take is a 400. Until that is known, none is named.
        takes_low_effort = self._store.fact(self._effort_fact)
        if takes_low_effort == "yes":
            output["effort"] = "low"
        elif takes_low_effort is None and self._asking is None:
            self._asking = asyncio.create_task(self.connect())
        body |= {"system": system, "cache_control": _CACHED} | ({"output_config": output} if output else {})
        # As `extra_body`, since the SDK would otherwise walk the whole history in Python on every request.
        return {"model": self.name, "max_tokens": _MAX_TOKENS, "messages": [], "extra_body": body}

    def _may_host(self) -> bool:
        return time.time() > float(self._store.fact(self._hosting_fact) or 0)


def _retry_after_s(cause: BaseException | None) -> float:
    with suppress(AttributeError, KeyError, ValueError):
        return float(cause.response.headers["retry-after"])  # type: ignore[union-attr]
    return 0.0
