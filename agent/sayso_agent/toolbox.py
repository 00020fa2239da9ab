"""The tools on offer: built in, lent by the desktop, hosted by the model's provider, and from MCP servers."""

import asyncio
from collections.abc import Sequence
from fnmatch import fnmatchcase

from sayso_agent.cache import answers, routines
from sayso_agent.errors import AgentError
from sayso_agent.mcp.server import Server
from sayso_agent.mcp.tools import prefix, tools_of
from sayso_agent.store import Store
from sayso_agent.tools import calendar, files, lists, notes, reckoning, reminders, searching, shell, timers, undo
from sayso_agent.tools.tool import Tool, tools_in

BUILT_IN = tools_in(
    answers, calendar, files, lists, notes, reckoning, reminders, routines, searching, shell, timers, undo
)
HOSTED = ("web_search", "web_fetch")

_SHORT_NAMES = {"read": "read_file", "write": "write_file", "edit": "edit_file"}
_FIRST_START_S = 8


class Toolbox:
    def __init__(
        self, store: Store, tools: Sequence[Tool], servers: Sequence[Server] = (), only: Sequence[str] | None = None
    ) -> None:
        """`only` limits it to these names and globs."""
        self._store = store
        self._only = ["*"] if only is None else [_SHORT_NAMES.get(name, name) for name in only]
        self.own = {tool.name: tool for tool in tools if self._is_chosen(tool.name)}
        self.hosted = list(filter(self._is_chosen, HOSTED))
        self.servers = [server for server in servers if any(_may_reach(pattern, server) for pattern in self._only)]
        self._names = [*(tool.name for tool in tools), *HOSTED]
        self._from_servers: dict[tuple[Server, str], list[Tool]] = {}
        self._known = self.own
        self._started = False
        self._check([p for p in self._only if not any(_may_reach(p, server) for server in servers)], self._names)

    def start(self) -> None:
        if not self._started:
            self._started = True
            for server in self.servers:
                server.start()

    def take_over(self, old: "Toolbox") -> None:
        """A server whose entry has not changed keeps running, since it may hold state, such as a browser's."""
        for index, server in enumerate(self.servers):
            if same := next((each for each in old.servers if each.config == server.config and each.is_running), None):
                self.servers[index] = same
                old.servers.remove(same)

    async def everything(self) -> dict[str, Tool]:
        """Only a server that has never yet listed its tools is waited for, and a slow one only once."""
        self.start()
        await asyncio.gather(*(self._first_start(server) for server in self.servers if server.saved_tools is None))
        tools = self.known()
        if all(server.saved_tools for server in self.servers):
            remote = (tool.name for listed in self._from_servers.values() for tool in listed)
            self._check(self._only, [*self._names, *remote])
        return tools

    def known(self) -> dict[str, Tool]:
        """With the servers' tools as they were last listed. It starts nothing."""
        saved = [(server, server.saved_tools or "[]") for server in self.servers]
        if saved != list(self._from_servers):
            self._from_servers = {key: self._from_servers.get(key) or tools_of(*key) for key in saved}
            remote = (tool for tools in self._from_servers.values() for tool in tools)
            self._known = {tool.name: tool for tool in remote if self._is_chosen(tool.name)} | self.own
        return self._known

    async def wake(self, names: Sequence[str]) -> bool:
        """Waits for the servers of these tools, which may then list others. Says whether any had to be waited for."""
        asleep = [s for s in self.servers if not s.is_running and any(_may_reach(name, s) for name in names)]
        await asyncio.gather(*(server.settle() for server in asleep))
        return bool(asleep)

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self.servers))

    async def _first_start(self, server: Server) -> None:
        fact = f"mcp slow: {server.config.identity}"
        if not (server.fault or self._store.fact(fact)):
            try:
                await asyncio.wait_for(server.settle(), _FIRST_START_S)
            except TimeoutError:
                self._store.set_fact(fact, "yes")

    def _is_chosen(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self._only)

    def _check(self, patterns: Sequence[str], names: Sequence[str]) -> None:
        for pattern in patterns:
            if not any(fnmatchcase(name, pattern) for name in names):
                raise AgentError(
                    "unknown_tool", f"No tool matches “{pattern}”.", f"Choose from: {', '.join(sorted(names))}."
                )


def _may_reach(pattern: str, server: Server) -> bool:
    start, fixed = prefix(server.config.name), pattern.partition("*")[0]
    return fixed.startswith(start) or ("*" in pattern and start.startswith(fixed))
