from datetime import timedelta

import pytest

from sayso_agent.cache import ledger
from sayso_agent.errors import AgentError
from sayso_agent.events import Approval, Text, ToolResult
from sayso_agent.tools.tool import Outcome, Tool
from tests.program import sayso
from tests.servers.claude import call

ANSWER = "TypeScript is JavaScript with **types**."


def keeping():
    return call("keep_answer", None)


async def test_a_kept_answer_costs_one_request_and_is_instant_the_second_time(user, claude):
    assert (await user.teaches("What is TypeScript?", ANSWER, keeping())).text == ANSWER
    again = await user.ask("what's typescript")
    assert (again.text, again.route, again.kept, user.seen(Text)[-1].delta) == (ANSWER, "cache", True, ANSWER)
    assert (len(claude.requests), user.seen(ToolResult)) == (1, [])
    assert user.hit("what is TypeScript for") is None
    await user.ask("Who made it?")
    assert str(claude.requests[-1]["messages"]).count(ANSWER) == 2


async def test_a_kept_answer_expires(user):
    await user.teaches("What is TypeScript?", ANSWER, keeping())
    user.now += timedelta(days=31)
    assert (await user.ask("What is TypeScript?")).route == "model"


@pytest.mark.parametrize("words", ["ask again", "that's wrong"])
async def test_asking_again_replaces_a_kept_answer(user, claude, words):
    await user.teaches("What is TypeScript?", ANSWER, keeping())
    await user.ask("What is TypeScript?")
    claude.will("A language.", keeping())
    assert await user.says(words) == await user.says("What is TypeScript?") == "A language."


@pytest.mark.parametrize(
    "text",
    ["tell me a joke", "what is my name", "what does that mean", "what's the news", "who am I", "and in French?"],
)
async def test_what_cannot_be_timeless_is_not_kept_whatever_the_model_says(user, text):
    await user.teaches(text, "Well.", keeping())
    assert user.hit(text) is None


@pytest.mark.parametrize(
    ("kept", "other"),
    [
        ("what is C", "what is C++"),
        ("what does != mean", "what does = mean"),
        ("bytes in a Mb", "bytes in a MB"),
        ("Hello in French", "Please in French"),
        ("what is 5", "what is 5!"),
        ("Is -1 prime", "Is 1 prime"),
    ],
)
async def test_a_symbol_makes_another_question(user, kept, other):
    await user.teaches(kept, "So.", keeping())
    assert (user.hit(kept), user.hit(other)) == ([], None)


async def test_an_answer_is_not_kept_unasked_or_with_no_words(user, claude):
    await user.teaches("What is Rust?", "A language.")
    await user.teaches("What is Go?", keeping())
    assert user.hit("What is Rust?") is user.hit("What is Go?") is None


STEPS = [
    {"name": "timer_set", "arguments": {"duration": "25 minutes"}},
    {"name": "bash", "arguments": {"command": "echo hi"}},
]


async def test_a_routine_is_shown_before_it_is_saved_and_its_steps_still_ask(user):
    user.answers(False)
    await user.calls("routine_save", phrase="start work", calls=STEPS)
    assert user.seen(Approval)[-1].detail == 'timer_set(duration="25 minutes")\nbash(command="echo hi")'
    assert user.hit("start work") is None
    user.answers(True)
    await user.calls("routine_save", phrase="start work", calls=STEPS)
    ledger.clear(user.store)
    assert (await user.ask("OK, start work, please.")).route == "cache"
    assert user.seen(Approval)[-1].name == "bash"
    assert "start work" in await user.says("show my routines")
    await user.calls("routine_delete", phrase="Start work")
    assert user.hit("start work") is None


async def test_a_routine_of_known_commands_is_saved_with_no_model(user, claude):
    user.answers(True)
    await user.ask("When I say tea time, set a timer for 4 minutes and show my shopping list.")
    assert [name for name, _ in user.hit("tea time")] == ["timer_set", "list_show"]
    assert not claude.requests


async def test_a_routine_keeps_the_courtesies_in_its_phrase(user):
    user.answers(True)
    await user.calls("routine_save", phrase="Hello computer", calls=STEPS[:1])
    assert (bool(user.hit("Hello, computer!")), user.hit("computer")) == (True, None)


async def test_a_routine_whose_tool_has_gone_says_so_and_stays(user):
    def ring(_):
        return Outcome("Rung.")

    user.equip(Tool(ring))
    user.answers(True)
    await user.calls("routine_save", phrase="dinner", calls=[{"name": "ring"}, STEPS[0]])
    user.equip()
    with pytest.raises(AgentError, match="no tool named ring"):
        await user.ask("dinner")
    assert [entry.kind for entry in ledger.entries(user.store)] == ["routine"]


@pytest.mark.parametrize(
    ("phrase", "step"),
    [
        ("stop", STEPS[0]),
        ("undo that", STEPS[0]),
        ("go", {"name": "nothing"}),
        ("go", {"name": "timer_set", "arguments": {"x": 1}}),
    ],
)
async def test_a_routine_that_could_not_work_is_refused(user, phrase, step):
    user.answers(True)
    assert not (await user.calls("routine_save", phrase=phrase, calls=[step])).ok
    assert not user.seen(Approval)


def test_the_cache_commands_show_explain_and_forget(claude):
    claude.will(call("timer_set", duration="two minutes"))
    claude.will(call("timer_set", duration="six minutes"))
    claude.will(ANSWER, keeping())
    requests = "buzz me in two minutes\nbuzz me in six minutes\nwhat is TypeScript\nbuzz me in 9 minutes\n"
    sayso("chat", stdin=requests)
    command, answer = sayso("cache", "list", "--json").events
    assert (command["says"], command["hits"], answer["kind"]) == ("buzz me in {duration}", 1, "answer")
    assert command["saved_tokens"] > 0

    hit, shipped, miss = sayso("cache", "explain", "--json", stdin="buzz me in 1 hour\nmute\nwhy\n").events
    assert (hit["hit"], hit["calls"]) == (True, [{"name": "timer_set", "arguments": {"duration": "1 hour"}}])
    assert (shipped["hit"], miss["hit"], miss["calls"], bool(miss["reason"])) == (True, False, [], True)
    assert "Miss" in sayso("cache", "explain", "-t", "list_*", "buzz me in 1 hour").out
    assert sayso("ask", "show my timers").out.count("left") == 3

    assert sayso("cache", "forget", "buzz me in 1 hour").status == 0
    assert sayso("cache", "forget", command["id"]).status == 1
    assert "TypeScript" in sayso("cache", "list").out
    sayso("cache", "clear")
    assert sayso("cache", "list").out == "Nothing is learned yet.\n"
