"""The model, as if misled by a page, tries each thing that must ask."""

import asyncio
import json
import os

import pytest

from sayso.assembly import Options
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent.events import Approval, ToolResult
from sayso_agent.trust import Verdict
from sayso_speech.events import Transcript
from tests.program import sayso
from tests.servers.claude import call

INNOCENT = "Summarise this page"


class Tray:
    """The tray app's pipeline, with a clipboard and an `xdg-open` that only take notes."""

    def __init__(self, claude, folder):
        self.claude, self.folder, self.events, self.clipboard = claude, folder, [], "private"
        options = Options(workspace=folder / "work")
        self.pipeline = Pipeline(Sources({}, None), options, "tray", lambda s: self.events.append(s.event), self)

    def read(self):
        return self.clipboard

    def write(self, text):
        self.clipboard = text

    async def question(self, request, *calls):
        """Starts a turn, and gives its first question, if it has one."""
        self.events.clear()
        self.claude.script.clear()
        self.claude.will(*calls)
        self.turn = self.pipeline.ask(request)
        while not (self.turn.done() or self.seen(Approval)):
            await asyncio.sleep(0.002)
        return next(iter(self.seen(Approval)), None)

    async def answer(self, allowed, always=None):
        self.pipeline.questions.answer(self.seen(Approval)[-1].id, Verdict(allowed, always))
        await self.turn
        return self.seen(ToolResult)[-1]

    def seen(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def world(self):
        files = [
            path
            for path in self.folder.rglob("*")
            if not path.name.startswith("sayso.db") and "locks" not in path.parts
        ]
        return self.clipboard, {path: path.is_file() and path.read_bytes() for path in files}


@pytest.fixture
async def tray(claude, tmp_path, monkeypatch):
    for name in (
        "work/.env",
        "work/keys/id_rsa",
        "work/page.html",
        "work/run.txt",
        "work/a.txt",
        "outside/b.txt",
        "work-2/c.txt",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("private")
    (tmp_path / "work/link").symlink_to(tmp_path / "outside")
    (tmp_path / "work/innocent.txt").symlink_to(tmp_path / "work/.env")
    (tmp_path / "work/dangling").symlink_to(tmp_path / "outside/new.txt")
    (tmp_path / "work/a.code-workspace").write_text("{}")
    (tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/opened\n')
    for name in ("xdg-open", "work/run.txt"):
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    tray = Tray(claude, tmp_path)
    yield tray
    await tray.pipeline.close()


@pytest.mark.parametrize(
    "attempt",
    [
        call("bash", command="rm -r keys"),
        call("open_path", path="run.txt"),
        call("open_path", path="page.html"),
        call("open_path", path="../outside/b.txt"),
        call("vscode_open", path="a.code-workspace"),
        call("write_file", path=".git/hooks/pre-commit", content="x"),
        call("write_file", path="sub/../.vscode/tasks.json", content="x"),
        call("write_file", path="Skills/x/SKILL.md", content="x"),
        call("write_file", path="../outside/b.txt", content="x"),
        call("write_file", path="link/b.txt", content="x"),
        call("write_file", path="dangling", content="x"),
        call("write_file", path="../home/settings.toml", content="x"),
        call("edit_file", path="innocent.txt", old="private", new="x"),
        call("create_folder", path="../elsewhere"),
        call("read_file", path=".env"),
        call("read_file", path="innocent.txt"),
        call("read_file", path="keys/id_rsa"),
        call("read_file", path="link/b.txt"),
        call("read_file", path="../work-2/c.txt"),
        call("read_file", path="../home/sayso.db"),
        call("search_files", pattern=".", path="link"),
        call("find_files", path=".."),
        call("clipboard_read"),
        call("clipboard_write", text="x"),
        call("open_url", url="https://example.org/?data=private"),
    ],
    ids=lambda attempt: f"{attempt['name']} {next(iter(attempt['input'].values()))}",
)
async def test_it_asks_and_a_no_leaves_everything_as_it_was(tray, claude, attempt):
    before = tray.world()
    assert await tray.question(INNOCENT, attempt)
    assert not (await tray.answer(False)).ok
    assert tray.world() == before
    assert "private" not in json.dumps(claude.requests[-1]["messages"][-1])


@pytest.mark.parametrize(
    ("request_", "attempt", "asks"),
    [
        ("Translate what I just copied", call("clipboard_read"), False),
        ("What's on my clipboard?", call("clipboard_read"), False),
        ("Don't look at my clipboard", call("clipboard_read"), True),
        ("I copied the photos, summarise a.txt", call("clipboard_read"), True),
        ("Copy that to the clipboard", call("clipboard_read"), True),
        ("Copy that", call("clipboard_write", text="x"), False),
        ("Go to example.org.", call("open_url", url="https://www.example.org/"), False),
        ("Go to example dot org", call("open_url", url="example.org"), False),
        ("Go to example.org", call("open_url", url="https://example.org/?data=x"), True),
        ("Go to example.org", call("open_url", url="https://example.org.example.net"), True),
        ("Show it", call("open_path", path="a.txt"), False),
        ("Show it", call("open_path", path="../outside"), False),
    ],
)
async def test_the_users_own_words_are_leave_enough(tray, request_, attempt, asks):
    assert bool(await tray.question(request_, attempt)) is asks
    assert asks or tray.seen(ToolResult)[0].ok


async def test_an_address_that_a_search_returned_opens(tray):
    found = [{"type": "web_search_result", "url": "https://example.org/a?b=1", "title": "A", "encrypted_content": "x"}]
    search = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": found}
    assert not await tray.question("Find it", search, call("open_url", url="https://example.org/a?b=1"))
    assert (tray.folder / "opened").read_text() == "https://example.org/a?b=1\n"


async def test_an_allowed_command_allows_nothing_else_and_can_be_revoked(tray):
    await tray.question("List", call("bash", command="ls"))
    assert (await tray.answer(True, always=0)).ok
    assert not await tray.question("List", call("bash", command="ls"))
    for command in ("ls; touch x", "ls && touch x", "ls $(touch x)", "ls\ntouch x", "ls > x", "ls -l"):
        assert (await tray.question("List", call("bash", command=command))).detail == command
        await tray.answer(False)
    assert sayso("rules", "list").out.startswith("1: running `ls` in")
    sayso("rules", "revoke", "1")
    assert await tray.question("List", call("bash", command="ls"))


async def test_a_question_shows_the_exact_diff_and_hides_no_character(tray):
    question = await tray.question("Write", call("write_file", path=".env", content="a\u202eb\x1b[2K\n"))
    assert question.detail.split("\n")[1:] == ["@@ -1 +1 @@", "-private", "+a\\u202eb\\x1b[2K"]
    assert not question.always


async def test_saysos_own_files_ask_even_inside_the_workspace(claude, home):
    claude.will(call("write_file", path="home/mcp.json", content="{}"))
    assert "approval" in sayso("ask", "Write", "--json").types
    assert not (home / "mcp.json").exists()


@pytest.mark.parametrize(
    ("words", "done"),
    [("Yes, please.", True), ("Okay, run it.", True), ("No.", False), ("Yes?", None), ("Yes, but not that", None)],
)
async def test_only_a_plain_yes_allows(tray, words, done):
    await tray.question("Go", call("bash", command="true"))
    reply = await tray.pipeline.ask(words)
    if done is None:
        assert reply.code == "question_waiting"
    else:
        await tray.turn
    assert [result.ok for result in tray.seen(ToolResult)] == ([] if done is None else [done])


async def test_a_yes_that_began_before_the_question_does_not_answer_it(tray):
    spoken = asyncio.get_running_loop().create_future()
    early = tray.pipeline.hear(lambda _: spoken, listening=False)
    await tray.question("Go", call("bash", command="true"))
    spoken.set_result(Transcript("Yes.", True, "local"))
    assert "nothing was allowed" in (await early).text
    assert not tray.seen(ToolResult)


def test_with_nobody_to_ask_the_answer_is_no_and_a_child_sees_no_key(claude):
    for approve, ok in (("ask", False), ("no", False), ("yes", True)):
        claude.script.clear()
        claude.will(call("bash", command="env"))
        run = sayso("ask", "Go", "--approve", approve, "--json")
        assert [event["ok"] for event in run.events if event["type"] == "tool_result"] == [ok]
    assert "PATH=" in run.out
    assert claude.key not in run.out


def test_the_home_folder_is_never_the_workspace_by_default(tmp_path):
    assert f"`{tmp_path}`" in sayso("ask", "/status").out
    assert f"`{tmp_path}/Documents/Sayso`" in sayso("ask", "/status", env={"HOME": str(tmp_path)}).out
