"""Any service that speaks one of OpenAI's two formats, through OpenAI's SDK."""

import ipaddress
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

import msgspec

from sayso_agent.errors import AgentError
from sayso_agent.events import Emit
from sayso_agent.models import chat_format, chat_reply, responses_format, responses_reply
from sayso_agent.models.draft import Draft
from sayso_agent.models.faults import Faults
from sayso_agent.models.model import Reply, Request
from sayso_agent.models.openai_parts import function
from sayso_agent.models.served import Attempt, Served, ServedConfig
from sayso_agent.store import Store

if TYPE_CHECKING:
    import openai

_FORMATS = {
    "chat-completions": ("/chat/completions", chat_format.QUIRKS, chat_format.body, chat_reply.read),
    "responses": ("/responses", responses_format.QUIRKS, responses_format.body, responses_reply.read),
}
_SILENCE_S = 300  # There are no pings, and a CPU can take minutes over its first prompt.
_MOST_NAMED = 12
_OWN_CONTEXT, _CLOUD_CONTEXT = 16_000, 128_000


@dataclass(frozen=True, kw_only=True)
class CompatibleConfig(ServedConfig):
    """With no `model`, it is the one that the server has."""

    provider: str
    api: Literal["responses", "chat-completions"]
    key_name: str = ""  # The variable that holds its key, if it takes one.
    needs_key: bool = False
    effort: str = ""
    context_tokens: int = 0  # If the user has said.
    # The SDK adds OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, which are not for other services.
    takes_sdk_headers: bool = False


class _Listed(msgspec.Struct):
    id: str
    meta: Any = None
    max_model_len: Any = None
    context_length: Any = None

    @property
    def context_tokens(self) -> int:
        """As llama.cpp, vLLM and OpenRouter each give it."""
        sizes = self.meta.get("n_ctx") if isinstance(self.meta, dict) else None, self.max_model_len, self.context_length
        return next((size for size in sizes if isinstance(size, int) and size > 0), 0)


class _Listing(msgspec.Struct):
    data: list[_Listed] | None = None


class Compatible(Served["openai.AsyncOpenAI"]):
    _config: CompatibleConfig

    def __init__(self, config: CompatibleConfig, store: Store) -> None:
        self._path, quirks, self._body, self._read = _FORMATS[config.api]
        super().__init__(config, store, _faults(config), quirks)
        self.provider, is_own = config.provider, _is_nearby(config.address)
        self.context_tokens = config.context_tokens or (_OWN_CONTEXT if is_own else _CLOUD_CONTEXT)
        self._asks_context = is_own and not config.context_tokens  # A cloud service is spared the round trip.

    async def check(self) -> None:
        client = await self._open()
        if self.name:
            if self._asks_context:
                await self._look(client)
            return
        try:
            names = await self._listing(client)
        except Exception as cause:
            error, rejection = self._explain(cause)
            await self.close()  # So that the next turn reads a mended key.
            if not ((rejection and rejection.status == 404) or isinstance(cause, ValueError)):
                raise error from cause
            names = []
        if len(names) != 1:
            offered = f"It has {', '.join(names[:_MOST_NAMED])}. " if names else ""
            raise AgentError(
                "unknown_model", f"No model is chosen for {self.provider}.", offered + self._faults.choose_model
            )
        self.name = names[0]

    async def reply(self, request: Request, show: Callable[[str], None], emit: Emit) -> Reply:
        before = self.context_tokens
        try:
            return await super().reply(request, show, emit)
        except AgentError as error:
            if error.code != "context_full" or not _is_mostly_tools(request):
                raise
            self.context_tokens = before  # The user is about to give it a larger one.
            # A local server often starts with a small context, and summing the conversation up would not help.
            message = f"The context of {self.name} at {self.provider} is too small for Sayso's prompt and tools."
            remedy = (
                "Give the server a larger one (llama.cpp's -c, or OLLAMA_CONTEXT_LENGTH), or name fewer tools with -t."
            )
            raise AgentError("model_rejected", message, remedy) from error

    async def connect(self) -> None:
        with suppress(AgentError):
            await self._look(await self._open())

    def _sdk(self) -> ModuleType:
        import openai

        return openai

    def _make_client(self, key: str) -> "openai.AsyncOpenAI":
        if self._config.needs_key and not key:
            raise self._faults.no_key()
        import httpx2
        import openai

        return openai.AsyncOpenAI(
            api_key=key or "none",  # With none, the SDK would take OPENAI_API_KEY.
            base_url=self._config.address,
            max_retries=0,
            timeout=httpx2.Timeout(_SILENCE_S, connect=5),
            http_client=openai.DefaultAsyncHttpxClient(**self._transport()),
        )

    async def _stream(self, client: "openai.AsyncOpenAI", attempt: Attempt) -> Reply:
        import openai

        body = self._body(attempt.request, attempt.quirks, self._config.effort, self._config.show_thinking)
        # Plain JSON both ways: the SDK's types would walk the whole history, and few servers keep to them.
        stream = await client.post(
            self._path,
            body={"model": self.name, "stream": True} | body,
            cast_to=object,
            options={"headers": self._headers(client)},
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with stream:
            return await self._read(stream, Draft(attempt))

    async def _look(self, client: "openai.AsyncOpenAI") -> None:
        with suppress(self._sdk().APIError, ValueError):
            await self._listing(client)

    async def _listing(self, client: "openai.AsyncOpenAI") -> list[str]:
        """The names of the server's models. It takes note of the context, if the server gives that."""
        self._asks_context = False
        found = await client.get("/models", cast_to=object, options={"headers": self._headers(client), "timeout": 5})
        models = msgspec.convert(found, _Listing).data or []
        for model in (model for model in models if model.id == self.name or len(models) == 1):
            self.context_tokens = self._config.context_tokens or model.context_tokens or self.context_tokens
        return [model.id for model in models]

    def _headers(self, client: "openai.AsyncOpenAI") -> dict[str, Any]:
        import openai

        if self._config.takes_sdk_headers:
            return {}
        own = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": client.user_agent}
        own |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        dropped = {name.title() for name in [*client.default_headers, "Authorization"]}
        return dict.fromkeys(dropped, openai.omit) | own


def _is_nearby(address: str) -> bool:
    """On this machine, or on its own network."""
    host = urlsplit(address).hostname or ""
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".local", ".lan", ".internal", ".localhost", ".home.arpa"))


def _is_mostly_tools(request: Request) -> bool:
    tools = msgspec.json.encode([function(tool) for tool in request.tools])
    return len(msgspec.json.encode([request.earlier, request.current])) < len(tools) / 10


def _faults(config: CompatibleConfig) -> Faults:
    name, key, url = config.provider, config.key_name, urlsplit(config.address)
    address = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
    return Faults(
        name,
        give_key=f"Run `sayso key set {key}`, or set {key}."
        if key
        else f"Name its variable in the profile, as key = 'SOME_API_KEY', and run `sayso key set {name}`.",
        mend_key=f"Store a valid one with `sayso key set {key}`, or mend {key}.",
        mend_address=f"Check that a server is running at {address}, and that the network reaches it.",
        choose_model=f"Name a model, as in `-m {name}:MODEL`. "
        f"Check that {address} speaks {config.api}: most addresses end in /v1.",
        mend_request="Check the account's credit, and that the model takes tools; or start a new conversation.",
    )
