"""From a request's text to its action, or to the model's server, with 10,000 turns stored.

python -m tests.benchmarks.agent
"""

import asyncio
import gc
import os
import subprocess
import tempfile
import time

import numpy as np

from sayso.assembly import Options
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent.history import Asked, Call, Closed, Replied, Returned
from tests.program import COMMAND
from tests.servers.claude import ClaudeServer, call

TURNS, RUNS = 10_000, 50


def show(name, seconds):
    print("| {} | {:,.1f} / {:,.1f} |".format(name, *np.percentile(seconds, [50, 95]) * 1000), flush=True)


def fill(pipeline, per_conversation):
    with pipeline.agent.scene.store.transaction():
        for number in range(TURNS):
            if number % per_conversation == 0:
                pipeline.new_conversation()
            id, text = f"{per_conversation}_{number}", f"Added item {number} to your shopping list."
            made = Replied([Call(id, "list_add", {"list": "shopping", "items": [f"item {number}"]})])
            pipeline.conversation.append(
                id, Asked(f"We need item {number}", "then"), made, Returned(id, True, text), Closed(text)
            )


async def to_model(pipeline, server):
    server.will(call("list_add", list="shopping", items=["tea"]))
    server.requests.clear()  # The server shares this process, and its hoard would be charged to Sayso.
    started = time.time()
    await pipeline.ask("We are out of tea")
    assert len(server.requests) == 1
    return server.times[-1] - started


async def to_result(pipeline, text):
    started = time.perf_counter()
    assert (await pipeline.ask(text)).route == "cache"
    return time.perf_counter() - started


def whole_process(*arguments):
    started = time.perf_counter()
    subprocess.run([*COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


async def main():
    with tempfile.TemporaryDirectory() as os.environ["SAYSO_HOME"], ClaudeServer() as server:
        sources = Sources({}, None, {"ANTHROPIC_API_KEY": server.key, "ANTHROPIC_BASE_URL": server.url})
        pipeline = Pipeline(sources, Options(), "tray", lambda _: None)
        await pipeline.agent.model.connect()
        gc.freeze()  # As the app does.
        print("| Measure | Median / p95 (ms) |\n|---|---|")
        for name, per_conversation in (("conversations of 20", 20), ("one conversation", TURNS)):
            fill(pipeline, per_conversation)
            show(
                f"Text to the model's server, turns in {name}", [await to_model(pipeline, server) for _ in range(RUNS)]
            )
        for text in ("add thing{} to my shopping list", "set a timer for {} minutes", "what's on my calendar tomorrow"):
            show(
                f"Text to result: {text.format('N')}",
                [await to_result(pipeline, text.format(n + 1)) for n in range(RUNS)],
            )
        await pipeline.close()
        show("`sayso ask`, a cache hit, whole process", [whole_process("ask", "what time is it") for _ in range(15)])
        show("`sayso --help`", [whole_process("--help") for _ in range(15)])


if __name__ == "__main__":
    asyncio.run(main())
