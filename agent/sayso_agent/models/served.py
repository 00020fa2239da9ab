"""What all models behind an SDK share: the client's life, second tries, and the wording of faults."""

import asyncio
import logging
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sayso_agent.errors import AgentError
from sayso_agent.events import Emit, Retrying, Thinking
from sayso_agent.models.faults import Faults, Rejected, Stopped
from sayso_agent.models.model import Reply, Request
from sayso_agent.store import Store, StoreError

if TYPE_CHECKING:
    import anthropic
    import openai

Client = TypeVar("Client", "anthropic.AsyncAnthropic", "openai.AsyncOpenAI")

_KEEP_ALIVE_S = 120
_REMEMBERED_S = 3600

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServedConfig:
    key: Callable[[], str] = field(repr=False)  # Asked for off the loop: it may open a keyring.
    model: str
    address: str
    show_thinking: bool = False
    retry_waits_s: tuple[float, ...] = (0.3, 1.0, 2.5)
    retry_deadline_s: float = 15.0


@dataclass(frozen=True)
class Quirk:
    """Something that only some servers object to. The request is made again in the way that they want."""

    name: str
    complaint: str  # A pattern for the server's error.
    notice: str = ""
    is_remembered: bool = True
    concerns: Callable[[Request], bool] = lambda _: True


@dataclass(frozen=True)
class Attempt:
    request: Request
    quirks: frozenset[Quirk]
    show: Callable[[str], None]
    think: Callable[[str], None]
    emit: Emit


class Served(ABC, Generic[Client]):
    context_tokens: int

    def __init__(self, config: ServedConfig, store: Store, faults: Faults, quirks: Sequence[Quirk]) -> None:
        self._config, self._store, self._faults, self._quirks = config, store, faults, quirks
        self.name = config.model
        self._client: Client | None = None
        self._key = ""
        self._opening = asyncio.Lock()

    @abstractmethod
    def _sdk(self) -> ModuleType:
        """An SDK takes up to a second to import, so that waits until it is needed."""

    @abstractmethod
    def _make_client(self, key: str) -> Client:
        """Runs off the loop."""

    @abstractmethod
    async def _stream(self, client: Client, attempt: Attempt) -> Reply:
        """Raises `Stopped`, `Rejected` or the SDK's own errors."""

    async def check(self) -> None:
        await self._open()

    async def prepare(self) -> None:
        with suppress(AgentError):
            await self.check()

    async def reply(self, request: Request, show: Callable[[str], None], emit: Emit) -> Reply:
        await self.check()
        deadline = time.monotonic() + self._config.retry_deadline_s
        waits = list(self._config.retry_waits_s)
        quirks = {quirk for quirk in self._quirks if time.time() < float(self._known(f"{quirk.name} until") or 0)}
        has_shown = False

        def show_once(delta: str) -> None:
            nonlocal has_shown
            has_shown = True
            show(delta)

        def think(delta: str) -> None:
            if delta and self._config.show_thinking:
                emit(Thinking(delta))

        while True:
            client: Client = await self._open()
            try:
                return await self._stream(client, Attempt(request, frozenset(quirks), show_once, think, emit))
            except Exception as cause:
                error, rejection = self._explain(cause)
                if error.code == "context_full" and rejection and rejection.context_tokens:
                    self.context_tokens = rejection.context_tokens
                if has_shown:  # Words that were shown cannot be taken back.
                    raise error from cause
                untried = [quirk for quirk in self._quirks if quirk not in quirks and quirk.concerns(request)]
                if rejection and (quirk := self._recognise(rejection, untried, emit)):
                    quirks.add(quirk)
                    continue
                if error.code in ("model_key_rejected", "no_model_key"):
                    await self.close()  # So that the next turn reads a mended key.
                wait_s = max(waits[0], rejection.retry_after_s if rejection else 0) if waits else None
                if not error.retryable or wait_s is None or time.monotonic() + wait_s > deadline:
                    raise error from cause
            del waits[0]
            emit(Retrying(error.message))
            await asyncio.sleep(wait_s)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.close()

    async def _open(self) -> Client:
        async with self._opening:
            if self._client is None:
                self._key = await asyncio.to_thread(self._config.key)
                self._client = await asyncio.to_thread(self._make_client, self._key)
            return self._client

    def _transport(self) -> dict[str, Any]:
        """The options of an SDK's HTTP client."""
        import httpx2

        return {
            "limits": httpx2.Limits(keepalive_expiry=_KEEP_ALIVE_S),
            "follow_redirects": False,  # The conversation goes to the chosen address, and nowhere else.
            # Nor may it leave the machine through a proxy, on its way to a server on the machine.
            "mounts": dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"]),
        }

    def _explain(self, cause: Exception) -> tuple[AgentError, Rejected | None]:
        """The two SDKs name their errors alike. What is neither theirs nor the service's is raised as it is."""
        import httpx2

        sdk = self._sdk()
        if isinstance(cause, Stopped):
            return self._faults.stopped(cause.stop), None
        if isinstance(cause, sdk.APIConnectionError | httpx2.HTTPError):
            timed_out = isinstance(cause, sdk.APITimeoutError | httpx2.ReadTimeout)
            timed_out &= not isinstance(cause.__cause__, httpx2.ConnectTimeout)
            return self._faults.unreachable(timed_out=timed_out), None
        if isinstance(cause, sdk.APIStatusError):
            cause = Rejected(cause.status_code, cause.body, cause.response.headers)
        elif isinstance(cause, sdk.APIError):
            cause = Rejected(200, cause.body)
        if isinstance(cause, Rejected):
            return self._faults.rejected(cause, self.name, self._key), cause
        # The SDKs do not check a stream, and trip in any of these ways over one that makes no sense.
        if isinstance(cause, AssertionError | AttributeError | LookupError | RuntimeError | TypeError | ValueError):
            _log.debug("Unreadable reply (%s)", type(cause).__name__)
            return self._faults.stopped("broken"), None
        raise cause

    def _recognise(self, rejection: Rejected, quirks: Sequence[Quirk], emit: Emit) -> Quirk | None:
        complaint = f"{rejection.said} {rejection.kind}".replace(self.name, "")  # A model may be called "vision".
        for quirk in quirks if rejection.status not in (401, 429) else ():
            if re.search(quirk.complaint, complaint, re.IGNORECASE):
                if quirk.is_remembered and 400 <= rejection.status < 500:
                    self._learn(f"{quirk.name} until", str(time.time() + _REMEMBERED_S))
                if quirk.notice:
                    emit(Retrying(quirk.notice))
                return quirk
        return None

    def _known(self, subject: str) -> str | None:
        return self._store.fact(self._fact(subject))

    def _learn(self, subject: str, value: str) -> None:
        if self._known(subject) != value:  # It is asked at each key-down, which should not wait for the disk.
            with suppress(StoreError):
                self._store.set_fact(self._fact(subject), value)

    def _fact(self, subject: str) -> str:
        return f"{subject}: {self.name} at {self._config.address.rpartition('@')[2]}"  # Without any password.
