"""Makes this release's fixture, by using the program until every table of its store holds something.

python -m tests.releases.make

Run it for each release that adds a migration, and commit the file. Those of past releases never change.
"""

import gzip
import json
import os
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import tests.conftest  # noqa: F401  (It drops every inherited key.)
from sayso import __version__
from sayso_agent.store import tables
from tests.program import COMMAND
from tests.servers.claude import call
from tests.servers.team import TeamServer

HERE = Path(__file__).parent
# Each request, with the model's reply if it needs one.
USE = [
    ["add oat milk to my shopping list"],
    ["Shopping wants crème fraîche", call("list_add", list="shopping", items=["crème fraîche"])],
    ["tick off oat milk on my shopping list"],
    ["remember that my locker is 42"],
    ["Each Monday, the bins", call("reminder_set", "yes", text="put the bins out", when="7 am", repeat="every Monday")],
    ["set a timer for 10 minutes"],
    ["pause the timer"],
    ["Book the dentist", call("calendar_add", "yes", title="Dentist", when="2040-03-05 15:00")],
    ["Book choir", call("calendar_add", "yes", title="Choir", when="2040-03-06 19:00", repeat="every week")],
    ["When I say off to the shops, show my shopping list"],
    ["What is a quince?", "A hard yellow fruit.", call("keep_answer", "")],
    ["Say hello in the shell", call("bash", "yes", command="echo hello")],
    ["Start a letter", call("write_file", "yes", path="letter.txt", content="Dear Sir\n")],
    ["what time is it"],
    ["that's wrong", "It is time for tea."],
    ["Plan the trip", call("task_create", "yes", title="Find a train")],
    ["Get somebody on it", call("teammate_spawn", "yes", name="scout", role="planner", brief="Find a train.")],
    ["set a timer for 2 seconds"],
    ["add lemons to my shopping list"],
]


def use(claude):
    command = [*COMMAND, "chat", "--json", "--approve", "ask", "--conversation", "kept"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as chat:
        events, seen = map(json.loads, chat.stdout), set()

        def until(*types):
            for event in events:
                seen.add(event["type"])
                if event["type"] == "approval":
                    answer = {"type": "approve", "id": event["id"], "allow": True}
                    print(
                        json.dumps(answer | {"always": 0} if event["always"] else answer), file=chat.stdin, flush=True
                    )
                if event["type"] in types:
                    return event
            raise EOFError

        for text, *reply in USE:
            claude.script.clear()
            claude.will(*reply or ["Noted."])
            claude.will("Done.")
            print(text, file=chat.stdin, flush=True)
            final = until("result", "error")
            assert final["type"] == "result", final
            print(text, "→", final["text"])
        if "alarm" not in seen:
            until("alarm")
        chat.communicate()


def main():
    with tempfile.TemporaryDirectory(prefix="sayso-", dir="/tmp") as folder, TeamServer() as claude:
        store = Path(folder, "home", "sayso.db")
        os.environ |= {"SAYSO_HOME": str(store.parent), "SAYSO_WORKSPACE": f"{folder}/workspace", "TZ": "Europe/London"}
        os.environ |= {"ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url}
        claude.has("scout", "The 9:15 is the one.")
        use(claude)
        with closing(sqlite3.connect(store)) as db:
            empty = [table for table in tables(db) if not db.execute(f"SELECT 1 FROM {table}").fetchone()]
        assert not empty, f"Add a request that fills {empty}."
        (HERE / f"{__version__}.db.gz").write_bytes(gzip.compress(store.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
