"""NDJSON, as another program uses it."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import jsonschema
import pytest

from sayso.faults import classify
from sayso.protocol import events_schema, messages_schema
from tests.manual import DOCS, examples
from tests.program import COMMAND, sayso
from tests.servers.claude import call

PAGE = (DOCS / "protocol.md").read_text(encoding="utf-8")
EVENTS = jsonschema.Draft202012Validator(events_schema())


class Piped:
    """Every event that it reads is held to the schema."""

    def __init__(self, process):
        self.process = process

    def send(self, line=None, /, **message):
        print(line or json.dumps(message), file=self.process.stdin, flush=True)

    def wait_for(self, *kinds):
        for event in map(json.loads, self.process.stdout):
            EVENTS.validate(event)
            if event["type"] in kinds:
                return event
        raise AssertionError(f"no {kinds} came")


@pytest.fixture
def chat(claude, request):
    command = [*COMMAND, "chat", "--json", *getattr(request, "param", [])]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Piped(process)
        process.kill()


@pytest.mark.parametrize("chat", [["--approve", "ask"]], indirect=True)
def test_a_program_answers_questions_and_a_silent_turn_shows_that_it_lives(chat, claude, tmp_path):
    claude.will(*(call("bash", command=f"touch {name}") for name in "abcd"))
    # A yes that comes before the question is only the next request.
    chat.send(json.dumps({"type": "ask", "text": "Make\nfiles"}) + "\nyes")
    question = chat.wait_for("approval")
    for wrong in ['{"type": "approve", "id"', '{"type": "approve", "id": "other", "allow": true}', '{"type": "x"}']:
        chat.send(wrong)
        assert "turn" not in chat.wait_for("error")
    chat.send(type="approve", id=question["id"], allow=True, always=7)
    assert chat.wait_for("error")["code"] == "bad_message"
    activity = chat.wait_for("activity")
    assert (activity["turn"], activity["seconds"] >= 2) == (question["turn"], True)
    chat.send(type="approve", id=question["id"], allow=True)
    chat.send(type="approve", id=chat.wait_for("approval")["id"], allow=False)
    chat.wait_for("approval")
    chat.send("yes")
    chat.wait_for("approval")
    chat.process.stdin.close()
    assert chat.wait_for("result", "error")["type"] == "result"
    assert [name for name in "abcd" if (tmp_path / name).exists()] == ["a", "c"]
    assert claude.requests[0]["messages"][-1]["content"][-1]["text"] == "Make\nfiles"
    assert chat.process.wait(20) == 0


def test_a_chat_that_did_not_ask_to_answer_is_never_left_waiting_and_can_cancel(chat, claude):
    claude.will(call("bash", command="touch made"))
    claude.will("Thinking", gate=threading.Event())
    chat.send("Think")
    chat.send(type="ask", text="")
    chat.send("add tea to my shopping list")
    assert not chat.wait_for("tool_result")["ok"]
    chat.wait_for("text")
    chat.send(type="cancel")
    assert [chat.wait_for("result", "error", "cancelled")["type"] for _ in range(3)] == ["cancelled", "error", "result"]


def test_the_examples_in_the_manual_work(claude, tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    [(command, shown)] = examples("protocol.md", "sh")
    assert subprocess.check_output(command, shell=True, env=env, text=True) == shown
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    claude.will(call("bash", command="git --version"))
    claude.will("A recent one.")
    (tmp_path / "example.mjs").write_text(examples("protocol.md", "js")[0][0])
    assert subprocess.check_output(["node", "example.mjs"], env=env, text=True) == "A recent one.\n"
    assert "git version" in str(claude.requests[1]["messages"][-1])


def test_the_manual_and_the_schema_name_the_same_events_and_fields():
    schema = json.loads(sayso("schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    table = PAGE.partition("## Events")[2].partition("## Errors")[0]
    rows = dict(re.findall(r"^\| `(?!type)(\w+)` \|(.*)$", table, re.MULTILINE))
    kinds = [schema["$defs"][choice["$ref"].split("/")[-1]] for choice in schema["oneOf"]]
    fields = {kind["properties"]["type"]["enum"][0]: set(kind["required"]) - {"type", "time"} for kind in kinds}
    assert rows.keys() == fields.keys()
    assert [(kind, name) for kind in fields for name in fields[kind] if f"`{name}`" not in rows[kind]] == []
    assert not EVENTS.is_valid({"type": "result", "time": 1})


def test_the_manual_is_right_about_errors_and_messages():
    rows = re.findall(r"^\| `(\w+)` \| (.*) \| `(warning|error|fatal)` \|$", PAGE, re.MULTILINE)
    listed = {code: (kind, severity) for kind, codes, severity in rows for code in re.findall(r"\w+", codes)}
    assert len(listed) > 15
    assert {code: classify(code) for code in listed} == listed
    messages = re.findall(r"^\| `(\{.*?\})` \|", PAGE, re.MULTILINE)
    assert [jsonschema.Draft202012Validator(messages_schema()).is_valid(json.loads(m)) for m in messages] == [True] * 3
