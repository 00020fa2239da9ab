"""Each feature through each interface, with a new user's data and with ten times a heavy user's data.

python -m tests.benchmarks.scale [--keep FOLDER] [--only INTERFACE]

The app is the pipeline that voice and the typed window share, from text to result. The terminal is a whole `sayso ask`
process. The model is a loopback server that answers at once, and the music player is a program that does nothing.
It prints one Markdown table. A feature's figure is a median; its first time is with the process's caches cold.
"""

import argparse
import asyncio
import http.client
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager, closing
from pathlib import Path

from mcp import Client, StdioServerParameters

import tests.conftest  # noqa: F401  (It drops every inherited key, and the way to the real desktop.)
from sayso import Assistant
from sayso.assembly import Options, open_store
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent import archive
from tests.benchmarks import hoard
from tests.program import COMMAND
from tests.servers.claude import ClaudeServer, Reply, call

TOKEN = "a-token-for-this-benchmark"
# A request, and for those that go to the model, its reply. Any that is then learned is timed as the hit that it is.
FEATURES = {
    "The time": ("what time is it", None),
    "Add to a list": ("add thing{} to my shopping list", None),
    "Undo": ("undo that", None),
    "Show a list": ("what's on my shopping list", None),
    "Set a timer": ("set a timer for {} hours", None),
    "Show reminders": ("show my reminders", None),
    "Show notes": ("show my notes", None),
    "Tomorrow's calendar": ("what's on my calendar tomorrow", None),
    "Next week's calendar": ("what's on my calendar next week", None),
    "Play a playlist": ("play my workout playlist", None),
    "Play a song, learned": ("play wanted song", lambda: call("media_play", name="wanted song")),
    "MCP tool, learned": ("count one up", lambda: call("counter__extra_0")),
    "Model turn": ("Think about {}", lambda: "Here is an answer."),
}
_numbers = itertools.count(1)


class Model(ClaudeServer):
    def _stream(self, exchange, _, request):
        return super()._stream(exchange, Reply([self.reply() if request.get("tools") else "A summary."]), request)


@asynccontextmanager
async def app():
    pipeline = Pipeline(Sources({}, None), Options(approve="yes"), "tray", lambda _: None)
    pipeline.stay()

    async def ask(text):
        assert hasattr(final := await pipeline.ask(text), "route"), final

    yield ask
    await pipeline.close()


@asynccontextmanager
async def python():
    with Assistant(approve="yes") as assistant:

        async def ask(text):
            assistant.answer(text)

        yield ask


@asynccontextmanager
async def mcp():
    arguments = [*COMMAND[1:], "mcp", "serve", "--approve", "yes"]
    async with Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))) as client:

        async def ask(text):
            assert not (result := await client.call_tool("ask", {"request": text})).is_error, result

        yield ask


@asynccontextmanager
async def over_http():
    command = [*COMMAND, "serve", "--json", "--port", "0", "--approve", "yes"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        connection = http.client.HTTPConnection(json.loads(server.stdout.readline())["url"].removeprefix("http://"))

        async def ask(text):
            body = json.dumps({"type": "message", "text": text, "conversation": {"id": "one"}}).encode()
            connection.request("POST", "/api/messages", body, {"Authorization": f"Bearer {TOKEN}"})
            assert json.load(connection.getresponse())["activities"]

        try:
            yield ask
        finally:
            server.terminate()


@asynccontextmanager
async def terminal():
    async def ask(text):
        run("ask", text, "--approve", "yes")

    yield ask


INTERFACES = {
    "App": (app, 9),
    "Python": (python, 9),
    "MCP": (mcp, 9),
    "HTTP": (over_http, 9),
    "Terminal": (terminal, 3),
}


def run(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def took_ms(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def furnish(folder, *, is_heavy):
    """Points the environment at this folder's data, which is made if it is not there."""
    home, player = folder / "home", folder / "bin" / ("open" if sys.platform == "darwin" else "xdg-open")
    os.environ |= {
        "SAYSO_HOME": str(home),
        "SAYSO_MUSIC_FOLDER": str(folder / "music"),
        "SAYSO_WORKSPACE": str(folder / "bin"),
    }
    os.environ |= {"SAYSO_SERVE_TOKEN": TOKEN, "PATH": f"{player.parent}{os.pathsep}{os.environ['PATH']}"}
    if folder.exists():
        return
    player.parent.mkdir(parents=True)
    player.write_text("#!/bin/sh\n")
    player.chmod(0o700)
    with closing(open_store()) as store, store.transaction():
        if is_heavy:
            hoard.add_turns(store)
            hoard.add_lists(store)
            hoard.add_events(store, home)
    hoard.add_songs(folder / "music", hoard.SONGS * is_heavy)
    hoard.add_server(home, hoard.TOOLS - 2 if is_heavy else 1)


async def measure(interface, runs, claude):
    """For each feature, its first time and the median of the rest. In a terminal, every time is a first."""
    times = {}
    async with interface() as ask:
        for name, (text, reply) in FEATURES.items():
            taken = []
            for _ in range(runs + (interface is not terminal)):
                claude.requests.clear()
                claude.reply = reply
                started = time.perf_counter()
                await ask(text.format(next(_numbers)))
                taken.append((time.perf_counter() - started) * 1000)
                assert reply or not claude.requests, f"{text} missed the cache"
            assert bool(claude.requests) == ("Think" in text), f"{text} took the wrong route"
            times[name] = taken[0], statistics.median(taken[-runs:])
    return times


def chores(folder):
    """What only one interface does, by its row and column."""
    with closing(open_store()) as store, tempfile.TemporaryDirectory(dir=folder) as target:
        return {
            ("List conversations", "App"): took_ms(archive.conversations, store),
            ("Search conversations", "App"): took_ms(archive.conversations, store, "need"),
            ("`--help`", "Terminal"): statistics.median(took_ms(run, "--help") for _ in range(5)),
            ("`cache list`", "Terminal"): took_ms(run, "cache", "list"),
            ("`export`", "Terminal"): took_ms(run, "export", target),
        }


def table(cells, columns):
    def cell(times):
        return " / ".join(f"{ms:,.{int(ms < 10)}f}" for ms in times)

    rows = dict.fromkeys(row for row, column in cells if column in columns)
    lines = [["ms, small / heavy", *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(cell(cells.get((row, column), [])) for column in columns)] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


async def main(folder, chosen):
    cells, begun, first = defaultdict(list), time.monotonic(), f"{chosen[0]}, first time"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process would compile Sayso, as no installed one does.
    with Model() as claude:
        os.environ |= {"ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url}
        for size in ("small", "heavy"):
            furnish(folder / size, is_heavy=size == "heavy")
            for name in chosen:
                for feature, (cold, usual) in (await measure(*INTERFACES[name], claude)).items():
                    cells[feature, name].append(usual)
                    cells[feature, f"{name}, first time"].append(cold)
                print(f"{size}, {name}: done after {time.monotonic() - begun:.0f} s", file=sys.stderr)
            for place, ms in chores(folder).items():
                cells[place].append(ms)
    print(table(cells, [*chosen, first]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, help="keep the data in this folder, to profile with or to use again")
    parser.add_argument("--only", choices=INTERFACES, action="append")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main((arguments.keep or Path(scratch)).absolute(), arguments.only or list(INTERFACES)))
