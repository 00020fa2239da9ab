"""The terminal chat, at a real terminal."""

import json
import os
import pty
import subprocess
import threading
from contextlib import suppress

import pytest

from tests.program import COMMAND, sayso, until
from tests.servers.claude import call


class Chat:
    def __init__(self):
        self._ours, theirs = pty.openpty()
        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self.process = subprocess.Popen([*COMMAND, "chat"], stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        os.set_blocking(self._ours, False)
        self._unread = ""
        self.expect("›")

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def expect(self, text):
        def has_come():
            with suppress(OSError):
                self._unread += os.read(self._ours, 65536).decode(errors="replace")
            assert "Traceback" not in self._unread, self._unread
            return text in self._unread

        try:
            until(has_come)
        except AssertionError as error:
            raise AssertionError(f"Waiting for {text!r}, it showed {self._unread!r}") from error
        self._unread = self._unread.partition(text)[2]


@pytest.fixture
def chat(claude):
    chat = Chat()
    yield chat
    chat.process.kill()
    chat.process.wait()


@pytest.mark.parametrize("keys", ["exit\r", ".quit\r", "\x03", "\x04"])
def test_ways_to_leave(chat, keys):
    chat.type(keys)
    assert chat.process.wait(20) == 0


def test_markdown_timings_history_completion_and_a_timer(chat, claude):
    claude.will("It is **bold**.")
    chat.type("Hello\r")
    chat.expect("\x1b[1mbold")
    chat.expect("tokens")
    chat.expect("›")
    chat.type("\x1b[A\r")
    until(lambda: len(claude.requests) == 2)
    assert claude.requests[1]["messages"][-1]["content"][-1]["text"] == "Hello"
    chat.expect("tokens")
    chat.expect("›")
    chat.type("/stat\t")
    chat.expect("us")
    chat.type("\r")
    chat.expect("Workspace")
    chat.type("set a timer for 1 second\r")
    chat.expect("Your timer for 1 second is done")


def test_escape_stops_a_turn_and_a_question_takes_its_answer(chat, claude, tmp_path):
    claude.will("Thinking", gate=threading.Event())
    chat.type("Go\r")
    chat.expect("Thinking")
    chat.type("\x1b")
    chat.expect("Cancelled")
    claude.will(call("bash", command="touch made"))
    chat.type("Again\r")
    chat.expect("touch made")
    chat.expect("Allow?")
    chat.type("1\r")
    chat.expect("tokens")
    assert (tmp_path / "made").exists()
    assert len(claude.requests[1]["messages"]) == 3
    assert "touch made" in sayso("rules", "list").out


def test_the_slash_commands(claude):
    summary = {"topic": "Tea", "key_points": ["It ran out"], "actions_taken": [], "open_questions": []}
    for reply in ("Hello.", json.dumps(summary), '{"topic": 3}', "They want tea.", "Yes."):
        claude.will(reply)
    lines = ["/model haiku", "Hi", "/summary", "/summary", "/compact", "Well?", "add tea to my shopping list", "/undo"]
    lines += ["/tools", "/help", "/nonsense", "/reset", "/etc/hosts is what?"]
    run = sayso("chat", "--json", stdin="\n".join(lines))
    ends = dict(
        enumerate(event.get("text", event.get("code")) for event in run.events if event["type"] in ("result", "error"))
    )
    assert [ends[2], ends[3], ends[10]] == ["**Tea**\n\nKey points:\n- It ran out", "bad_summary", "bad_command"]
    assert "Undone: Added tea" in run.out
    assert "`timer_set`" in ends[8]
    assert "/compact" in ends[9]
    assert claude.requests[1]["output_config"]["format"]["schema"]["additionalProperties"] is False
    assert "They want tea." in claude.requests[4]["system"][-1]["text"]
    assert [(request["model"], len(request["messages"])) for request in claude.requests[4:]] == [
        ("claude-haiku-5-5", 1)
    ] * 2


def test_a_conversation_starts_afresh_after_a_long_idle_time(claude, store):
    sayso("ask", "One", env={"SAYSO_SYSTEM_PROMPT": "Be a pirate."})
    store.rows("UPDATE conversations SET updated = updated - 1801")
    sayso("ask", "Two")
    assert claude.requests[0]["system"][0]["text"].startswith("Be a pirate.")
    assert len(claude.requests[1]["messages"]) == 1
