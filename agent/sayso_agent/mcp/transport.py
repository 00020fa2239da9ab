"""Opens the line to a server, and notices when it drops."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, TextIO

import anyio
import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from sayso_agent.mcp.config import ServerConfig
from sayso_agent.processes import run_program


@asynccontextmanager
async def line_to(
    config: ServerConfig, environment: Mapping[str, str], errors: TextIO, on_drop: Callable[[], None]
) -> AsyncIterator[Any]:
    async with AsyncExitStack() as stack:
        if config.url:
            timeout = httpx2.Timeout(10, read=None)
            http = await stack.enter_async_context(httpx2.AsyncClient(headers=config.headers, timeout=timeout))
            http.event_hooks["response"].append(lambda response: _note_refusal(response, errors))
            transport: Any = streamable_http_client(config.url, http_client=http)
        else:
            env = {**environment, **config.env}
            command = await _find(os.path.expanduser(config.command), env)  # noqa: PTH111
            parameters = StdioServerParameters(command=command, args=list(config.args), env=env, cwd=config.cwd or None)
            transport = stdio_client(parameters, errors)
        incoming, outgoing = await stack.enter_async_context(transport)
        # The SDK tells of a dead server only by failing the next call, and then nobody knows whether it ran.
        relay, relayed = anyio.create_memory_object_stream[Any]()

        async def pass_on() -> None:
            with relay, suppress(anyio.ClosedResourceError, anyio.BrokenResourceError):
                async for message in incoming:
                    await relay.send(message)
            on_drop()

        stack.callback(asyncio.create_task(pass_on()).cancel)
        yield relayed, outgoing


async def _note_refusal(response: httpx2.Response, errors: TextIO) -> None:
    if response.status_code in (401, 403):
        print(f"It answered {response.status_code}: check its token or headers.", file=errors, flush=True)


async def _find(command: str, env: dict[str, str]) -> str:
    """A desktop launcher's PATH often lacks what the user's shell has, such as npx. If so, `env` gets the shell's."""
    if not shutil.which(command, path=env.get("PATH")) and (shell := env.get("SHELL")):
        with suppress(OSError):
            said = await run_program([shell, "-i", "-l", "-c", "echo; /usr/bin/env"], env, 5)
            paths = [line.removeprefix("PATH=") for line in said.output.splitlines() if line.startswith("PATH=")]
            env["PATH"] = os.pathsep.join([*paths[-1:], env.get("PATH", os.defpath)])
    if found := shutil.which(command, path=env.get("PATH")):
        return found
    if os.sep in command:  # It may be relative to the server's own folder.
        return command
    raise FileNotFoundError(f"{command} is not installed, or not on the PATH")
