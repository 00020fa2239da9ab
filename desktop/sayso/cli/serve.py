"""`sayso mcp serve` and `sayso serve`."""

import asyncio
import json
import os
import signal
import sys
from argparse import Namespace
from importlib.util import find_spec

from sayso.cli.options import options_of, sources_of
from sayso.cli.output import TextOutput
from sayso.errors import SaysoError
from sayso.pipeline import Pipeline
from sayso.serving.host import hosting


def on_stdio(arguments: Namespace) -> int:
    from mcp.server.stdio import stdio_server

    from sayso.serving.mcp import mcp_server

    arguments.json = False  # Standard output is the client's, even for an error.

    async def serve(pipeline: Pipeline) -> None:
        server = mcp_server(pipeline)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    async def run() -> None:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(ended.set))
        async with hosting(sources_of(arguments), options_of(arguments), TextOutput().show) as pipeline:
            serving = asyncio.create_task(serve(pipeline))
            serving.add_done_callback(lambda _: ended.set())
            await ended.wait()
        if not serving.done():
            os._exit(0)  # All is closed, but the thread that waits for the client's next line cannot be stopped.
        serving.result()

    if sys.stdin.isatty():
        print("This speaks MCP, and is for a client such as Claude Desktop to start. Ctrl+D ends it.", file=sys.stderr)
    asyncio.run(run())
    return 0


def on_http(arguments: Namespace) -> int:
    if not all(map(find_spec, ["microsoft_agents", "starlette", "uvicorn"])):
        remedy = 'Install it from Sayso\'s folder with `pip install ".[serve]"`.'
        raise SaysoError("missing_extra", "The HTTP server needs the serve extra.", remedy)
    from sayso.serving.guard import find_token
    from sayso.serving.http import listen, serve

    sources = sources_of(arguments)
    token, place = find_token(sources)

    async def run() -> None:
        async with hosting(sources, options_of(arguments), TextOutput().show) as pipeline:
            with listen(arguments.port) as listener:
                url = f"http://127.0.0.1:{listener.getsockname()[1]}"
                words = f"MCP: {url}/mcp\nActivities: {url}/api/messages\nThe token: {place}"
                print(json.dumps({"url": url, "token_in": place}) if arguments.json else words, flush=True)
                pipeline.prepare()
                await serve(pipeline, listener, token)

    # The server ends on this signal and then raises it again, which must not cut short the closing of the pipeline.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    asyncio.run(run())
    return 0
