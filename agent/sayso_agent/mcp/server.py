"""One MCP server: started once, kept alive, and started again if it dies."""

import asyncio
import importlib
import json
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TextIO

from sayso_agent.errors import ToolError
from sayso_agent.events import ServerFault
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.store import Store, StoreError

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import CallToolResult

START_S = 90  # Time enough for npx to download one.
_FRESH_S = 3600
_STEADY_S = 5  # One that dies sooner is started again only when it is needed.


class Server:
    def __init__(
        self,
        config: ServerConfig,
        store: Store,
        environment: Mapping[str, str],
        report: Callable[[ServerFault], None],
        *,
        on_demand: bool = False,
    ) -> None:
        """One that is `on_demand` is started ahead of a call only to renew its list of tools."""
        self._on_demand, self._listed_at = on_demand, f"mcp listed: {config.identity}"
        self.config, self._store, self._environment, self._report = config, store, environment, report
        self.fault = ""
        self._client: Client | None = None
        self._owner: asyncio.Task[None] | None = None
        self._settled, self._dropped = asyncio.Event(), asyncio.Event()
        self._is_closing = False

    @property
    def saved_tools(self) -> str | None:
        """As JSON. They are offered from here, so that no request waits for a server to start."""
        return self._store.fact(f"mcp tools: {self.config.identity}")

    @property
    def tool_names(self) -> list[str]:
        return [tool["name"] for tool in json.loads(self.saved_tools or "[]")]

    @property
    def is_running(self) -> bool:
        return self._client is not None and not self._dropped.is_set()

    def start(self) -> None:
        if not (self._on_demand and time.time() - float(self._store.fact(self._listed_at) or 0) < _FRESH_S):
            self._launch()

    async def settle(self) -> None:
        """Waits until it runs or has failed."""
        if self._owner and self._dropped.is_set() and self._client:
            self._settled.clear()
            await self._settled.wait()
        self._launch()
        await self._settled.wait()

    async def call(self, name: str, arguments: dict[str, Any]) -> "CallToolResult":
        await self.settle()
        if self._client is None:
            raise ToolError(f"The MCP server {self.config.name} is not running: {self.fault}")
        from mcp import MCPError
        from mcp.types import CallToolResult, TextContent

        try:
            async with asyncio.timeout(self.config.timeout_s):
                return await self._client.call_tool(name, arguments)
        except TimeoutError:
            cause = f"it did not answer within {self.config.timeout_s:g} s"
        except MCPError as error:
            cause = self._told(error)
            if "session" in cause.casefold():  # An HTTP server that restarted has forgotten this client.
                self._dropped.set()
        text = f"The MCP server {self.config.name} failed, perhaps after acting: {cause}"
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)

    async def close(self) -> None:
        self._is_closing = True
        if self._owner:
            if self._client:
                self._dropped.set()
            else:
                self._owner.cancel()
            await asyncio.wait([self._owner])

    def _launch(self) -> None:
        if self._owner is None or self._owner.done():
            self._settled.clear()
            self._owner = asyncio.create_task(self._own())

    async def _own(self) -> None:
        """The SDK's client must be entered and left in one task."""
        try:
            while not self._is_closing:
                with tempfile.TemporaryFile("a+", encoding="utf-8", errors="replace") as errors:
                    try:
                        if await self._serve(errors) < _STEADY_S:
                            return
                    except Exception as error:  # Whatever a broken server makes the SDK raise.
                        self._fail(error, errors)
                        return
        finally:
            self._settled.set()

    async def _serve(self, errors: TextIO) -> float:
        """Gives how long it ran."""
        if self.config.fault:
            raise ValueError(self.config.fault)
        await asyncio.to_thread(importlib.import_module, "sayso_agent.mcp.transport")
        from mcp import Client

        from sayso_agent.mcp.transport import line_to

        self._dropped = dropped = asyncio.Event()
        line = line_to(self.config, self._environment, errors, dropped.set)
        try:
            async with asyncio.timeout(START_S) as starting, Client(line, validate_tool_results=False) as client:
                await self._save_tools(client)
                starting.reschedule(None)
                self._client, self.fault, since = client, "", time.monotonic()
                self._settled.set()
                await dropped.wait()
        finally:
            self._client = None
            self._settled.clear()
        return time.monotonic() - since

    async def _save_tools(self, client: "Client") -> None:
        tools: dict[str, dict[str, Any]] = {}
        cursors: list[str | None] = [None]
        while client.server_capabilities.tools is not None:
            page = await client.list_tools(cursor=cursors[-1])
            tools |= {tool.name: tool.model_dump(mode="json", exclude_none=True, by_alias=True) for tool in page.tools}
            if not page.next_cursor or page.next_cursor in cursors:  # One that ignores the cursor would never end.
                break
            cursors.append(page.next_cursor)
        if (listed := json.dumps([*tools.values()], sort_keys=True)) != self.saved_tools:
            self._store.set_fact(f"mcp tools: {self.config.identity}", listed)
        with suppress(StoreError):  # On a full disk, the server is still of use.
            self._store.set_fact(self._listed_at, str(time.time()))

    def _fail(self, error: BaseException, errors: TextIO) -> None:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        errors.seek(0)
        fault = self._told(errors.read().strip()[-600:] or error)
        if fault != self.fault and not self._is_closing:
            self._report(ServerFault(self.config.name, fault))
        self.fault = fault

    def _told(self, cause: object) -> str:
        text = f"it did not start within {START_S} s" if isinstance(cause, TimeoutError) else str(cause) or repr(cause)
        for secret in self.config.secrets:
            text = text.replace(secret, "(hidden)")
        return text
