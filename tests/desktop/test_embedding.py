"""The Python API."""

import asyncio
import subprocess
import sys
import threading
from dataclasses import dataclass
from functools import partial
from typing import Literal

import pytest

from sayso import (
    Approval,
    Assistant,
    AssistantError,
    AsyncAssistant,
    Cancelled,
    Failed,
    Function,
    Result,
    ServerFault,
    Text,
    ToolCall,
    ToolResult,
    Verdict,
)
from tests.manual import examples
from tests.servers.claude import Status, call

ADD = "add oat milk to my shopping list"
GIT = partial(call, "bash", command="git --version")
# For each example in the manual: what the model replies, and what is then printed, unless the manual shows that.
SCRIPTS = [
    ([], ""),
    (["Air scatters blue."], "Air scatters blue."),
    ([call("stock_level", product="kettles")], "There are 12 of kettles.\n"),
    ([GIT(), "A recent one."], "A recent one.\n"),
    ([], ""),
]


def outcome_of(assistant, text="Do it"):
    return [event for event in assistant.ask(text) if isinstance(event, ToolResult)][-1]


@pytest.mark.parametrize(("example", "script"), list(zip(examples("embedding.md", "python"), SCRIPTS, strict=True)))
def test_the_examples_in_the_manual_work(claude, capsys, example, script):
    (code, shown), (replies, printed) = example, script
    for reply in replies:
        claude.will(reply)
    exec(code, {"__name__": "example"})
    assert capsys.readouterr().out == (shown or printed)
    assert len(replies) < 2 or "git version" in str(claude.requests[-1]["messages"][-1])


def test_importing_sayso_loads_nothing_and_a_hit_loads_nothing_heavy():
    code = f"""import sys, sayso
print(*sys.modules)
with sayso.Assistant() as assistant:
    print(assistant.answer({ADD!r}).route, *sys.modules)"""
    before, after = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert [name for name in before.split() if name.startswith("sayso")] == ["sayso"]
    assert after.startswith("cache")
    assert not {"PySide6", "anthropic", "numpy", "mcp", "opentelemetry", "starlette"} & set(after.split())


def test_a_conversation_is_continued_only_by_its_id(claude):
    with Assistant(model="opus") as first:
        first.answer("One")
    with Assistant() as other, Assistant(conversation=first.conversation) as again:
        other.answer("Two")
        again.answer("Three")
    assert [len(request["messages"]) for request in claude.requests] == [1, 1, 3]
    assert "opus" in claude.requests[0]["model"]


def test_an_error_says_what_kind_it_is_and_of_which_turn(claude, store):
    claude.script += [Status(401)] * 2
    with Assistant() as assistant:
        *_, failed = assistant.ask("Hello")
        with pytest.raises(AssistantError, match="sayso key set") as caught:
            assistant.answer("Hello")
    assert isinstance(failed, Failed)
    for error in (failed, caught.value):
        kind = (error.code, error.classification, error.severity, error.retryable)
        assert kind == ("model_key_rejected", "authentication", "error", False)
        assert store.row("SELECT 1 FROM entries WHERE turn = ?", error.turn)


def takes_anything(*things): ...
def takes_a_lock(lock: threading.Event): ...
def bash(command: str): ...


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"approve": "always"}, '"yes"'),
        ({"timeout": 0}, "above 0"),
        ({"workspace": "missing"}, "no folder"),
        ({"tools": ["lsit_add"]}, "list_add"),
        ({"functions": [lambda: 1]}, "name="),
        ({"functions": [takes_anything]}, "things"),
        ({"functions": [takes_a_lock]}, "takes_a_lock"),
        ({"functions": [bash]}, "already a tool"),
        ({"mcp_servers": {"x": {"comand": "x"}}}, "command or a url"),
        ({"mcp_servers": {"x": {"command": "x", "args": "y"}}}, "args"),
    ],
)
def test_a_wrong_argument_is_explained_at_once(choices, words):
    with pytest.raises(AssistantError, match=words) as caught:
        Assistant(**choices).__enter__()
    assert caught.value.classification == "configuration"


def test_it_must_be_opened():
    with pytest.raises(AssistantError, match="`with`"):
        Assistant().answer(ADD)


@pytest.mark.parametrize(
    ("approve", "allowed"),
    [
        ("no", False),
        ("ask", False),
        ("yes", True),
        (lambda _: True, True),
        (lambda _: "no", False),
        (partial(asyncio.sleep, 0), False),
    ],
)
def test_only_a_plain_yes_allows_a_command(claude, tmp_path, approve, allowed):
    claude.will(call("bash", command="touch made"))
    with Assistant(approve=approve) as assistant:
        assert outcome_of(assistant).ok is allowed
    assert (tmp_path / "made").exists() is allowed


def test_the_callback_runs_on_the_readers_thread_and_may_allow_for_good(claude):
    seen, asked = [], []

    def approve(approval):
        asked.append((threading.current_thread(), seen[-1] is approval))
        return Verdict(True, always=0)

    with Assistant(approve=approve) as assistant:
        for _ in range(2):
            claude.will(GIT())
            claude.will("Done.")
            for event in assistant.ask("Do it"):
                seen.append(event)
    assert asked == [(threading.current_thread(), True)]
    assert [event.ok for event in seen if isinstance(event, ToolResult)] == [True, True]


def test_commands_see_only_the_chosen_variables_in_the_chosen_folder(claude, tmp_path, monkeypatch):
    (tmp_path / "desk").mkdir()
    monkeypatch.setenv("SHOWN_TOKEN", "seen")
    monkeypatch.setenv("HIDDEN", "unseen")
    claude.will(call("bash", command='echo "$SHOWN_TOKEN,$HIDDEN,$ANTHROPIC_API_KEY,"; pwd'))
    with Assistant(approve="yes", environment=["PATH", "SHOWN_TOKEN"], workspace="desk") as assistant:
        assert outcome_of(assistant).text.split()[:2] == ["seen,,,", str(tmp_path / "desk")]


@dataclass
class Parcel:
    kilos: float
    speed: Literal["slow", "fast"] = "slow"


def test_functions_take_typed_arguments_and_may_fail_or_ask(claude):
    async def quote(parcel: Parcel, context: str = "", *, secret: str):
        """Price a parcel."""
        return {"price": parcel.kilos * 2, "context": context, "secret": secret}

    def ship(where):
        raise LookupError(f"No van goes to {where}.")

    claude.will(call("quote", parcel={"kilos": "heavy"}), call("quote", parcel={"kilos": 2}, context="gift"))
    claude.will(call("ship", where="Mars"))
    functions = [partial(quote, secret="fixed"), Function(ship, asks=True)]
    with Assistant(functions=functions, tools="read", approve=lambda _: True) as assistant:
        events = list(assistant.ask("Send it"))
    wrong, right, failed = (event for event in events if isinstance(event, ToolResult))
    assert (wrong.ok, right.text) == (False, '{"price":4.0,"context":"gift","secret":"fixed"}')
    assert (failed.ok, failed.text) == (False, "No van goes to Mars.")
    assert [event.name for event in events if isinstance(event, Approval)] == ["ship"]
    offered = {tool["name"]: tool for tool in claude.requests[0]["tools"]}
    assert (list(offered), offered["quote"]["description"]) == (["quote", "read_file", "ship"], "Price a parcel.")
    assert "secret" not in offered["quote"]["input_schema"]["properties"]
    assert "kilos" in offered["quote"]["input_schema"]["$defs"]["Parcel"]["properties"]


@pytest.mark.parametrize(("reads_only", "route"), [(True, "cache"), (False, "model")])
def test_only_a_function_that_changes_nothing_is_learned_and_it_runs_afresh(claude, reads_only, route):
    readings = iter(["18 degrees", "19 degrees"])
    function = Function(lambda room: next(readings), name="temperature", reads_only=reads_only)
    with Assistant(functions=[function]) as assistant:
        for _ in range(2):
            claude.will(call("temperature", room="kitchen"))
            result = assistant.answer("check the kitchen temperature")
    assert (result.text, result.route) == ("19 degrees", route)


def test_the_given_mcp_servers_replace_the_users_own(claude, home):
    (home / "mcp.json").write_text('{"mcpServers": {"own": {"command": "no-such-program"}}}')
    counter = {"command": sys.executable, "args": ["-m", "tests.servers.mcp_server"], "env": {"EXTRA_TOOLS": "1"}}
    claude.will(call("counter__extra_0"))
    with Assistant(
        mcp_servers={"counter": counter, "gone": {"command": "no-such-program"}}, approve="yes"
    ) as assistant:
        events = list(assistant.ask("Count"))
    assert events[-1].text.startswith("1 in ")
    assert [event.server for event in events if isinstance(event, ServerFault)] == ["gone"]


def test_a_turn_ends_when_its_reader_leaves_or_cancels(claude, tmp_path):
    for _ in range(2):
        claude.will("Thinking", call("write_file", path="made", content=""), gate=threading.Event())
    with Assistant() as assistant:
        assert isinstance(next(assistant.ask("One")), Text)
        events = assistant.ask("Two")
        assert isinstance(next(events), Text)
        assistant.cancel()
        assert list(events)[-1] == Cancelled()
        assert assistant.answer("Three").route == "model"
    assert not (tmp_path / "made").exists()


async def test_the_time_limit_holds_against_a_callback_that_never_answers(claude):
    async def never(_):
        await asyncio.Event().wait()

    claude.will(GIT())
    async with AsyncAssistant(timeout=0.3, approve=never) as assistant:
        with pytest.raises(AssistantError) as caught:
            await assistant.answer("Do it")
    assert (caught.value.code, caught.value.retryable) == ("timeout", True)


async def test_turns_may_overlap_and_each_gets_its_own_events(claude):
    claude.will("Slowly", gate=(gate := threading.Event()))
    async with AsyncAssistant() as assistant:
        slow = assistant.ask("Think")
        assert await anext(slow) == Text("Slowly")
        behind = asyncio.create_task(assistant.answer("And then?"))
        quick = [type(event) async for event in assistant.ask(ADD)]
        gate.set()
        assert [event.text async for event in slow if isinstance(event, Result | ToolResult)] == ["Slowly"]
        assert (await behind).route == "model"
    assert quick == [ToolCall, ToolResult, Result]


async def test_the_plain_assistant_works_inside_a_running_loop():
    with Assistant() as assistant:
        assert assistant.answer(ADD).route == "cache"
