"""The MCP servers of the running app: how each is doing, and changes that take effect at once."""

import asyncio
import os
import shlex
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from sayso import mcp_file
from sayso.errors import SaysoError
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent.mcp.server import Server
from sayso_agent.spoken.durations import counted


@dataclass(frozen=True)
class ServerState:
    name: str
    state: Literal["running", "starting", "failed", "off"]
    text: str


class McpServers:
    def __init__(self, sources: Sources, pipeline: Pipeline) -> None:
        self._sources, self._pipeline = sources, pipeline

    def states(self) -> list[ServerState]:
        servers = {server.config.name: server for server in self._pipeline.agent.toolbox.servers}
        return [_state(name, servers.get(name)) for name in mcp_file.server_names()]

    async def settled(self) -> list[ServerState]:
        await asyncio.gather(*(server.settle() for server in self._pipeline.agent.toolbox.servers if not server.fault))
        return self.states()

    def add(self, name: str, line: str) -> None:
        """`line` is as in a shell, and may begin with variables."""
        try:
            words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
        except ValueError as error:
            raise SaysoError("bad_command", "A quotation mark is not closed.", "Close it, or remove it.") from error
        given = list(takewhile(lambda word: "=" in word and word.partition("=")[0].isidentifier(), words))
        mcp_file.add_server(name.strip(), words[len(given) :], dict(word.split("=", 1) for word in given), {})
        self.reload()

    def enable(self, name: str, enabled: bool) -> None:
        mcp_file.enable_server(name, enabled)
        self.reload()

    def remove(self, name: str) -> None:
        mcp_file.remove_server(self._sources, self._pipeline.agent.scene.store, name)
        self.reload()

    def reload(self) -> None:
        self._pipeline.reconfigure()


def _state(name: str, server: Server | None) -> ServerState:
    if server is None:
        return ServerState(name, "off", "Off")
    if server.is_running:
        return ServerState(name, "running", f"Running, with {counted(len(server.tool_names), 'tool')}")
    if server.fault:
        return ServerState(name, "failed", f"Failed: {server.fault}")
    return ServerState(name, "starting", "Starting…")
