"""Sayso as an MCP server. Each call is a turn, and a question reaches the client's user as an elicitation."""

import asyncio
import secrets
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import mcp.types as wire
import msgspec
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from sayso import __version__
from sayso.caller import Exchange
from sayso.events import Activity, Failed, Final
from sayso.pipeline import Pipeline
from sayso.questions import PATIENCE_S
from sayso.serving.host import final_words
from sayso_agent.conversation import new_id
from sayso_agent.events import Approval, Result
from sayso_agent.history import Call
from sayso_agent.tools.tool import COMPLETES, Tool
from sayso_agent.trust import Verdict

Request = ServerRequestContext[Any, Any]

_OFFERED = ("list_*", "note_*", "timer_*", "reminder_*", "calendar_*", "media_*", "playlist_show")
_ONLY_ADDS = ("*_add", "*_set", "media_*")
_NO_FIELDS = {"type": "object", "properties": {}}  # To accept is to allow.
_INSTRUCTIONS = "The user's own lists, notes, timers, reminders, calendars and music, kept by their desktop assistant."

_ASK = wire.Tool(
    name="ask",
    description="Give a request in plain words to Sayso, the user's desktop assistant, and get its answer.",
    input_schema={
        "type": "object",
        "properties": {
            "request": {"type": "string"},
            "conversation": {
                "type": "string",
                "description": "A name of your choice. Requests with the same name continue one conversation.",
            },
        },
        "required": ["request"],
    },
)


class _Asking(msgspec.Struct, forbid_unknown_fields=True):
    request: str
    conversation: str | None = None


def mcp_server(pipeline: Pipeline) -> Server[Any]:
    service = _Service(pipeline)
    return Server(
        "sayso", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=service.list, on_call_tool=service.call
    )


class _Service:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._only_client = new_id()
        self._parked: dict[str, tuple[Exchange, Approval]] = {}

    async def list(self, *_: object) -> wire.ListToolsResult:
        return wire.ListToolsResult(tools=[_ASK, *map(_listing, self._tools().values())])

    async def call(
        self, request: Request, params: wire.CallToolRequestParams
    ) -> wire.CallToolResult | wire.InputRequiredResult:
        try:
            exchange = self._resume(params) if params.request_state else self._begin(request, params)
        except msgspec.ValidationError as error:
            return _reply(Failed("bad_message", f"The arguments of ask are wrong: {error}", ""))
        try:
            while not isinstance(event := (await exchange.next()).event, Final):
                if isinstance(event, Activity):
                    await request.session.report_progress(event.seconds)
                elif isinstance(event, Approval) and exchange.is_asking(event):
                    if not request.session.can_send_request:
                        return self._park(exchange, event)
                    _put(request, exchange, event)
        except BaseException:
            exchange.outcome.cancel()
            raise
        return _reply(event)

    def _tools(self) -> dict[str, Tool]:
        return {name: tool for name, tool in sorted(self._pipeline.agent.toolbox.own.items()) if _is(name, _OFFERED)}

    def _begin(self, request: Request, params: wire.CallToolRequestParams) -> Exchange:
        arguments, conversation = params.arguments or {}, self._client(request)
        if params.name == _ASK.name:
            asking = msgspec.convert(arguments, _Asking)
            conversation = f"named:{asking.conversation}" if asking.conversation else conversation
            start = partial(self._pipeline.ask, asking.request, ())
        elif params.name in self._tools():
            start = partial(self._pipeline.press, f"Run {params.name}.", Call("", params.name, arguments))
        else:
            raise MCPError(wire.INVALID_PARAMS, f"There is no tool named {params.name}.")
        return Exchange(start, f"mcp:{conversation}", answers=_can_answer(request))

    def _client(self, request: Request) -> str:
        """Over HTTP the newer protocol has no sessions, so nothing ties two requests together."""
        if request.request is None:
            return self._only_client
        has_session = request.session.can_send_request
        return f"session:{request.request.headers.get('mcp-session-id')}" if has_session else new_id()

    def _park(self, exchange: Exchange, approval: Approval) -> wire.InputRequiredResult:
        """In the newer protocol the call ends with the question, and is made again with the answer."""
        ticket = secrets.token_urlsafe()
        self._parked[ticket] = exchange, approval
        asyncio.get_running_loop().call_later(PATIENCE_S - 1, self._abandon, ticket)
        form = wire.ElicitRequestFormParams(message=_wording(approval), requested_schema=_NO_FIELDS)
        return wire.InputRequiredResult(input_requests={"allow": wire.ElicitRequest(params=form)}, request_state=ticket)

    def _abandon(self, ticket: str) -> None:
        if parked := self._parked.pop(ticket, None):
            parked[0].outcome.cancel()

    def _resume(self, params: wire.CallToolRequestParams) -> Exchange:
        if not (parked := self._parked.pop(params.request_state or "", None)):
            raise MCPError(wire.INVALID_PARAMS, "That question is no longer waiting, so it was not allowed.")
        exchange, approval = parked
        exchange.answer(approval.id, _verdict((params.input_responses or {}).get("allow")))
        return exchange


def _put(request: Request, exchange: Exchange, approval: Approval) -> None:
    """The turn may end first, at its time limit or when the question lapses."""

    async def ask() -> None:
        answer = None
        with suppress(MCPError, ValueError):
            answer = await request.session.elicit_form(_wording(approval), _NO_FIELDS, request.request_id)
        exchange.answer(approval.id, _verdict(answer))

    asking = asyncio.create_task(ask())
    exchange.outcome.add_done_callback(lambda _: asking.cancel())


def _can_answer(request: Request) -> bool:
    capabilities = request.session.client_capabilities
    elicitation = capabilities.elicitation if capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def _wording(approval: Approval) -> str:
    return f"{approval.question}\n\n{approval.detail}".strip()


def _verdict(answer: object) -> Verdict:
    return Verdict(isinstance(answer, wire.ElicitResult) and answer.action == "accept")


def _is(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _listing(tool: Tool) -> wire.Tool:
    properties = {name: each for name, each in tool.schema["properties"].items() if name != COMPLETES}
    is_harmless = tool.reads_only or _is(tool.name, _ONLY_ADDS)
    return wire.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema | {"properties": properties},
        annotations=wire.ToolAnnotations(read_only_hint=tool.reads_only, destructive_hint=not is_harmless),
    )


def _reply(final: Final) -> wire.CallToolResult:
    content: list[wire.ContentBlock] = [wire.TextContent(type="text", text=final_words(final))]
    return wire.CallToolResult(content=content, is_error=not isinstance(final, Result))
