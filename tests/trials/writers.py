"""Processes that keep writing to one store, and the check that all which they acknowledged is there, once."""

import asyncio
import itertools
import json
import multiprocessing
import os
import re
import socket
import sqlite3
import sys
from collections import Counter
from contextlib import closing, suppress

from tests.servers.claude import ClaudeServer, Reply, call

FINAL = ("result", "error", "cancelled")
REQUESTS = {
    "item": "add {} to my shopping list",
    "reminder": "remind me to call {} tomorrow at 9 am",
    "note": "Model, note {}",
    "message": "Model, tell {}",
    "command": "Model, run {}",
    "teammate": "Model, hire {}",
}
WHERE = {
    "item": "SELECT text FROM list_items",
    "reminder": "SELECT label FROM alarms",
    "note": "SELECT text FROM notes",
    "message": "SELECT text FROM messages WHERE sender = 'lead'",
}
TOKEN = re.compile(r"zq[a-j]+")
_numbers = itertools.count()
_forks = multiprocessing.get_context("forkserver")  # Or each of hundreds of writers would spend seconds on imports.
_forks.set_forkserver_preload(["anthropic.resources", "sayso.cli.chat", "filelock", __name__])


class ObedientServer(ClaudeServer):
    """It answers each of `REQUESTS` that needs a model, whichever process sent it."""

    def answer(self, exchange):
        is_whole = len(exchange.body) == int(exchange.headers.get("Content-Length", 0))  # Or its sender was killed.
        return super().answer(exchange) if is_whole else exchange.drop()

    def _stream(self, exchange, _, request):
        self.requests.clear()
        last = request["messages"][-1]["content"][-1]
        verb, token = (re.findall(r"Model, (\w+) (\w+)", last.get("text", "")) or [("", "")])[-1]
        blocks = {
            "note": call("note_add", "yes", text=token),
            "tell": call("message_send", "yes", to="scout", text=token),
            "run": call("bash", "yes", command=f"echo {token} >> ran"),
            "hire": call("teammate_spawn", "yes", name="scout", role="worker", brief="Wait for messages."),
        }
        return super()._stream(exchange, Reply([blocks.get(verb, "Done.")]), request)


class Ledger:
    def __init__(self, home, workspace, server):
        self.home, self.workspace = home, workspace
        self.environment = os.environ | {"ANTHROPIC_API_KEY": server.key, "ANTHROPIC_BASE_URL": server.url}
        self.environment |= {"SAYSO_HOME": str(home), "SAYSO_WORKSPACE": str(workspace)}
        self.acknowledged, self.answered, self.refused, self.errors = {}, set(), set(), Counter()
        with closing(Writer(self)) as writer:
            assert writer.request("teammate")["type"] == "result"
        self.acknowledged.clear()

    def faults(self):
        with closing(sqlite3.connect(self.home / "sayso.db")) as db:
            found = [f"damage: {line}" for (line,) in db.execute("PRAGMA integrity_check") if line != "ok"]
            texts = [text for query in WHERE.values() for (text,) in db.execute(query)]
            asked = db.execute("SELECT body ->> 'text' FROM entries WHERE body ->> 'type' = 'asked'").fetchall()
            # Mail that has been read is cleared away in time, and is by then in its reader's conversation.
            query = "SELECT body FROM entries JOIN teammates USING (conversation) WHERE body LIKE '%From lead%'"
            delivered = set(TOKEN.findall(str(db.execute(query).fetchall())))
        ran = self.workspace / "ran"
        done = Counter(TOKEN.findall(" ".join([*texts, ran.read_text() if ran.exists() else ""])))
        found += [
            f"lost {kind}: {token}" for token, kind in self.acknowledged.items() if token not in {*done, *delivered}
        ]
        found += [f"lost request: {token}" for token in self.answered - set(TOKEN.findall(str(asked)))]
        found += [f"done twice: {token}" for token, count in done.items() if count > 1]
        return found + [f"done, but reported as failed: {token}" for token in self.refused if done[token]]


class Writer:
    """A piped `sayso chat`, or with `as_app`, the pipeline as the tray app runs it."""

    def __init__(self, ledger, *, as_app=False):
        ours, theirs = socket.socketpair()
        self.ledger, self.process = ledger, _forks.Process(target=_live, args=[theirs, ledger.environment, as_app])
        self.process.start()
        theirs.close()
        self._line, self._lines = ours, ours.makefile("rb")

    def request(self, kind):
        """Gives the turn's final event, or None if the process ended first."""
        token = "zq" + "".join(chr(ord("a") + int(digit)) for digit in str(next(_numbers)))
        with suppress(ConnectionError):
            self._line.sendall(f"{REQUESTS[kind].format(token)}\n".encode())
            return self._follow(token, kind)
        return None

    def _follow(self, token, kind):
        for event in (json.loads(line) for line in self._lines if line.endswith(b"\n")):
            if event["type"] == "tool_result" and event["ok"] and event["name"] != "message_read":
                self.ledger.acknowledged[token] = kind
            if event["type"] in FINAL:
                if event["type"] == "result":
                    self.ledger.answered.add(token)
                else:
                    self.ledger.errors[event.get("code")] += 1
                    self.ledger.refused |= {token} - self.ledger.acknowledged.keys()
                return event
        return None

    def close(self):
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
        self.process.join(20)
        self.process.kill()
        self._lines.close()
        self._line.close()


async def _app():
    from sayso.assembly import Options
    from sayso.cli.output import print_json
    from sayso.pipeline import Pipeline
    from sayso.settings import Sources

    pipeline = Pipeline(Sources({}, None), Options(approve="yes"), "tray", print_json)
    pipeline.stay()
    while line := await asyncio.to_thread(sys.stdin.readline):
        await pipeline.ask(line)


def _live(line, environment, as_app):
    from sayso.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    os.dup2(line.fileno(), 1)
    sys.stdin, sys.stdout = open(line.fileno(), closefd=False), open(1, "w", closefd=False)  # noqa: SIM115
    sys.argv[1:] = ["chat", "--json", "--approve", "yes"]
    return asyncio.run(_app()) if as_app else main()
