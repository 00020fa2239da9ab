import sys
from datetime import timedelta
from typing import Literal

import pytest

from sayso_agent.cache import ledger
from sayso_agent.errors import AgentError
from sayso_agent.events import Approval, ToolCall
from sayso_agent.history import Attachment
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.mcp.server import Server
from sayso_agent.mcp.tools import McpTool
from sayso_agent.store import Store
from sayso_agent.tools.tool import Outcome, Tool
from tests.conftest import ROOT
from tests.servers.claude import call


def adding(*items, completes="standalone", list="shopping"):
    return call("list_add", completes, list=list, items=[*items])


def added(*items, list="shopping"):
    return [("list_add", {"list": list, "items": [*items]})]


async def buys(user, wording, *items, list="shopping"):
    for item in items:
        await user.teaches(wording.format(item), adding(item, list=list))


OUT_OF = "We're out of {}, shopping"


async def test_a_repeat_needs_no_model_however_it_is_written(user, claude):
    claude.will(call("timer_set", duration="5 minutes", label="tea"))
    await user.ask("The tea is brewing, give it five minutes")
    result = await user.ask("OK, the tea is brewing. Give it 5 minutes, please.")
    assert (result.route, result.text.startswith("Started a tea timer for 5 minutes.")) == ("cache", True)
    assert len(claude.requests) == 1


async def test_a_pattern_waits_in_the_shadows_until_the_model_has_agreed(user):
    await user.teaches("Buzz me in ten minutes", call("timer_set", duration="ten minutes"))
    assert user.hit("buzz me in an hour and a half") is None
    await user.teaches("Buzz me in 3 minutes", call("timer_set", duration="3 minutes"))
    assert user.hit("buzz me in an hour and a half") == [("timer_set", {"duration": "an hour and a half"})]
    assert user.hit("buzz me in Paris") is None


async def test_new_text_takes_three_witnesses_and_is_given_as_it_was_said(user):
    await buys(user, OUT_OF, "milk", "eggs")
    assert user.hit(OUT_OF.format("Earl Grey")) is None
    await buys(user, OUT_OF, "rye bread")
    assert user.hit(OUT_OF.format("Earl Grey")) == added("Earl Grey")


async def test_a_slot_that_mostly_holds_one_value_does_not_take_half_of_its_neighbour(user):
    def filing(_, owner: str, folder: str):
        return Outcome("Filed.")

    user.equip(Tool(filing, learns="any text"))
    for number, owner in enumerate(["Ann", "Raj", "Mei", *["Team"] * 12]):
        folder = "Taxes" if number < 3 else f"Box{'abcdefghijkl'[number - 3]}"
        await user.teaches(f"put in {owner} {folder} folder", call("filing", owner=owner, folder=folder))
    assert user.hit("put in Raj Boxa folder") == [("filing", {"owner": "Raj", "folder": "Boxa"})]
    assert user.hit("put in Old Taxes folder") is None


async def test_a_live_set_takes_its_new_members_and_nothing_else(user):
    for name in ("camping", "books", "films"):
        await user.calls("list_add", list=name, items=["x"])
    for name in ("camping", "books", "shopping"):
        await user.teaches(f"run through {name}", call("list_show", list=name))
    assert user.hit("run through films") == [("list_show", {"list": "films"})]
    assert user.hit("run through walls") is None


async def test_wordings_that_are_known_recombine(user):
    for text in (
        "any countdowns going",
        "any countdowns still running",
        "countdowns going",
        "countdowns still running",
    ):
        await user.teaches(text, call("timer_show"))
    assert user.hit("any countdowns still going") is None
    await user.teaches("countdowns still going", call("timer_show"))
    assert user.hit("any countdowns still going") == [("timer_show", {})]
    assert user.hit("any countdowns not going") is None


async def test_several_calls_are_replayed_together(user):
    for minutes in ("four minutes", "nine minutes"):
        calls = call("timer_set", duration=minutes, label="eggs"), adding("eggs")
        await user.teaches(f"boil eggs {minutes} then note shopping", *calls)
    result = await user.ask("boil eggs 6 minutes then note shopping")
    assert result.route == "cache"
    assert [each.arguments for each in user.seen(ToolCall)[-2:]] == [
        {"duration": "6 minutes", "label": "eggs"},
        {"list": "shopping", "items": ["eggs"]},
    ]


@pytest.mark.parametrize(
    ("wording", "taught", "new"),
    [
        ("Stell einen Timer auf {} Minuten", {"zehn": 10, "drei": 3}, {"fünfundzwanzig": 25, "7": 7}),
        ("Mets un minuteur de {} minutes", {"dix": 10, "trois": 3}, {"vingt cinq": 25}),
        ("设置{}分钟的计时器", {"10": 10, "3": 3}, {"25": 25}),
    ],
)
async def test_numbers_are_learned_in_other_languages(user, wording, taught, new):
    for said, number in taught.items():
        await user.teaches(wording.format(said), call("timer_set", duration=f"{number} minutes"))
    for said, number in new.items():
        assert user.hit(wording.format(said)) == [("timer_set", {"duration": f"{number} minutes"})]


async def test_text_is_learned_in_other_languages_but_not_their_pronouns(user):
    await buys(user, "Dodaj {} do listy zakupy", "mleko", "chleb", "masło", list="zakupy")
    assert user.hit("Dodaj jabłka do listy zakupy") == added("jabłka", list="zakupy")
    assert user.hit("Dodaj je do listy zakupy") is None
    assert user.hit("Dodaj mleko i jabłka do listy zakupy") is None


async def test_tomorrow_is_worked_out_on_each_hit(user):
    await user.teaches("rouse me tomorrow at 7 am", call("reminder_set", when="tomorrow at 7 am", alarm=True))
    user.now += timedelta(days=2)
    await user.ask("rouse me tomorrow at 7 am")
    assert [round((row["due"] - user.now.timestamp()) / 3600) for row in user.store.rows("SELECT * FROM alarms")] == [
        -32,
        16,
    ]


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("rouse me tomorrow at 7", [call("reminder_set", when="2027-03-25T07:00")]),
        ("rouse me tomorrow at 7 pm", [call("reminder_set", when="7 pm")]),
        ("time my tea", [call("timer_set", duration="4 minutes")]),
        ("milk for shopping as well", [adding("milk", completes="yes")]),
        ("milk for shopping", [adding("milk", completes="no")]),
        ("milk for shopping", ["I have added it."]),
        ("capital of Peru, and milk for shopping", ["Lima.", adding("milk")]),
        ("no milk for shopping", [call("list_remove", list="shopping", items=["milk"])]),
        ("wipe shopping", [call("list_clear", list="shopping")]),
        ("run echo hi", [call("bash", command="echo hi")]),
        ("write hi in a.txt", [call("write_file", path="a.txt", content="hi")]),
        ("summarise notes.txt", [call("read_file", path="notes.txt")]),
    ],
)
async def test_what_would_not_be_right_again_teaches_nothing(user, text, blocks):
    (user.workspace / "notes.txt").write_text("Some notes")
    user.answers(True)
    await user.teaches(text, *blocks)
    assert user.hit(text) is None


async def test_a_turn_that_was_undone_or_had_an_attachment_or_answered_a_question_teaches_nothing(user, claude):
    await buys(user, OUT_OF, "milk")
    await user.ask("undo")
    claude.will(adding("eggs"))
    await user.agent.consult(OUT_OF.format("eggs"), user.turn(), [Attachment("a.txt", "Eggs")])
    await user.teaches("I ran out", "Of what?")
    await buys(user, OUT_OF, "tea")
    assert [user.hit(OUT_OF.format(item)) for item in ("milk", "eggs", "tea")] == [None] * 3


async def test_a_pattern_that_disagrees_is_retired_for_good(user):
    await user.teaches("give it ten minutes", call("timer_set", duration="ten minutes"))
    await user.teaches("give it two minutes", call("reminder_set", when="in two minutes"))
    for minutes in ("three minutes", "four minutes", "five minutes"):
        await user.teaches(f"give it {minutes}", call("timer_set", duration=minutes))
    assert user.hit("give it six minutes") is None
    assert user.hit("give it five minutes")


async def test_a_request_that_was_answered_in_prose_keeps_a_pattern_from_taking_new_text(user):
    await user.teaches("shopping needs a rethink", "Start with the pantry.")
    await buys(user, "shopping needs {}", "milk", "eggs", "rye bread", "tea")
    assert user.hit("shopping needs a rethink") is None
    assert user.hit("shopping needs streamlining") is None


async def test_opposites_that_differ_only_in_a_constant_stay_apart(user):
    def lamp(_, room: str, lit: bool, tone: Literal["warm", "cool", "red"] = "warm"):
        return Outcome("Done.")

    user.equip(Tool(lamp))
    for room in ("hall", "study"):
        await user.teaches(f"turn on the {room} lamp", call("lamp", room=room, lit=True))
    for room in ("attic", "porch"):
        await user.teaches(f"turn off the {room} lamp", call("lamp", room=room, lit=False))
    assert user.hit("turn off the hall lamp") == [("lamp", {"room": "hall", "lit": False})]
    assert user.hit("turn on the porch lamp") == [("lamp", {"room": "porch", "lit": True})]
    assert user.hit("turn the hall lamp") is None


async def test_thats_wrong_undoes_unlearns_and_asks_the_model(user, claude):
    await buys(user, OUT_OF, "milk", "eggs", "tea")
    await user.ask(OUT_OF.format("luck"))
    claude.will("Chin up.")
    assert await user.says("No, that's wrong.") == "Chin up."
    assert claude.requests[-1]["messages"][-1]["content"][-1]["text"] == OUT_OF.format("luck")
    assert "luck" not in await user.says("show my shopping list")
    assert user.hit(OUT_OF.format("luck")) is user.hit(OUT_OF.format("rice")) is None


async def test_a_complaint_that_goes_on_undoes_the_hit_and_reaches_the_model_whole(user, claude):
    await user.ask("add tea to my shopping list")
    claude.will(adding("peas"))
    await user.ask(complaint := "That's wrong, I said peas")
    assert claude.requests[-1]["messages"][-1]["content"][-1]["text"] == complaint
    shown = await user.says("show my shopping list")
    assert ("peas" in shown, "tea" in shown) == (True, False)
    assert user.hit(complaint) is None


async def test_a_complaint_about_a_yes_leaves_an_earlier_hit_standing(user, claude):
    await user.ask("add tea to my shopping list")
    await user.teaches("yes", "Yes to what?")
    claude.will("Sorry.")
    await user.ask("that's wrong")
    assert "tea" in await user.says("show my shopping list")


async def test_a_complaint_about_a_request_with_no_model_leaves_the_hit_before_it_standing(user, claude):
    await user.ask("add tea to my shopping list")
    claude.key = ""
    for text in ("I need bread", "that's wrong"):
        with pytest.raises(AgentError, match="no key"):
            await user.ask(text)
    assert "tea" in await user.says("show my shopping list")
    assert user.hit("add tea to my shopping list") == added("tea")


async def test_what_was_called_wrong_is_not_learned_again_but_its_correction_is(user, claude):
    await buys(user, OUT_OF, "milk")
    await user.ask(OUT_OF.format("milk"))
    claude.will(adding("milk"))
    await user.ask("that's wrong")
    assert user.hit(OUT_OF.format("milk")) is None
    await user.teaches(OUT_OF.format("milk"), call("list_show", list="shopping"))
    assert user.hit(OUT_OF.format("milk")) == [("list_show", {"list": "shopping"})]


@pytest.mark.parametrize(
    ("block", "is_silent_for_all"), [(adding("tea"), False), ("I see.", False), (call("note_add", text="tea"), True)]
)
async def test_thats_wrong_silences_a_shipped_phrase(user, claude, block, is_silent_for_all):
    await user.ask("add tea to my shopping list")
    claude.will(block)
    assert (await user.ask("that's wrong")).route == "model"
    assert user.hit("Add tea to my shopping list.") == ([("note_add", {"text": "tea"})] if is_silent_for_all else None)
    assert (user.hit("add jam to my shopping list") is None) == is_silent_for_all
    ledger.clear(user.store)
    assert user.hit("add tea to my shopping list") == added("tea")


async def test_a_request_is_not_made_again_if_its_undo_is_refused(user, claude):
    await user.ask("add tea to my shopping list")
    user.store.rows("UPDATE list_items SET ticked = 1")
    with pytest.raises(AgentError, match="changed again"):
        await user.ask("that's wrong")
    assert not claude.requests


async def test_thats_wrong_about_the_model_unlearns_its_turn(user, claude):
    await buys(user, OUT_OF, "milk")
    await user.ask("that's wrong")
    assert claude.requests[-1]["messages"][-1]["content"][-1]["text"] == "that's wrong"
    assert user.hit(OUT_OF.format("milk")) is None


async def test_a_hit_that_fails_is_reported_and_not_run_again(user, claude):
    await user.calls("list_add", list="shopping", items=["tea"])
    await user.teaches("got tea, shopping", call("list_remove", list="shopping", items=["tea"]))
    with pytest.raises(AgentError, match="not on your shopping list"):
        await user.ask("got tea, shopping")
    assert len(claude.requests) == 2


async def test_every_hit_since_the_models_last_turn_reaches_it_whole(user, claude):
    await user.teaches("Tell me everything", "word " * 70_000)
    for number in range(330):
        await user.ask(f"what is {number} plus 1")
    claude.will("A summary.")
    await user.ask("What was the third one?")
    sent = str(claude.requests[-1]["messages"])
    assert "word word" not in sent
    assert all(f"{number} + 1 = {number + 1}" in sent for number in range(330))


async def test_another_process_sees_what_one_learns_and_forgets(user):
    for minutes in ("two minutes", "six minutes"):
        await user.teaches(f"buzz me in {minutes}", call("timer_set", duration=minutes))
    assert user.hit("buzz me in 8 minutes")
    [entry] = ledger.entries(elsewhere := Store(user.store.path))
    assert (entry.says, entry.state) == ("buzz me in {duration}", "new values too")
    assert ledger.forget(elsewhere, entry.id)
    assert user.hit("buzz me in 8 minutes") is user.hit("buzz me in two minutes") is None


async def test_with_the_cache_off_nothing_is_learned(user):
    user.equip(use_cache=False)
    await buys(user, OUT_OF, "milk")
    user.equip()
    assert user.hit(OUT_OF.format("milk")) is None


async def test_the_endpointer_is_told_of_whole_commands_that_do_not_end_in_a_slot(user):
    await buys(user, "{} for shopping then", "milk")
    known = ["show my timers", "milk for shopping then", "That's wrong.", "add tea to my shopping list"]
    assert all(user.agent.knows(text, user.conversation) for text in known)
    assert not any(
        user.agent.knows(text, user.conversation) for text in ("set an alarm for 7 am", "show my", "milk for")
    )


@pytest.fixture
def house(user, tmp_path):
    async def connect(version=""):
        await user.agent.toolbox.close()
        env = {"HOME_LOG": str(tmp_path / "log"), "HOME_VERSION": version}
        config = ServerConfig("home", sys.executable, (str(ROOT / "tests/servers/mcp_home.py"),), env)
        user.equip(servers=[Server(config, user.store, {}, print)])
        user.answers(True)
        return lambda: (tmp_path / "log").read_text().splitlines()

    return connect


async def test_a_servers_tools_are_learned_as_far_as_is_safe(user, claude, house):
    log = await house()
    for room, state in (("hall", "on"), ("study", "on"), ("attic", "on")):
        await user.teaches(f"switch the {room} light {state}", call("home__light", room=room, state=state))
    assert await user.says("Switch the study light off.") == "The study light is off."
    assert user.seen(Approval)[-1].arguments == {"room": "study", "state": "off"}
    assert user.hit("switch the cellar light off") is None
    await user.teaches("empty the bin", call("home__empty_bin"))
    await user.teaches("lose scene dusk", call("home__delete_scene", name="dusk"))
    assert user.hit("empty the bin") is user.hit("lose scene dusk") is None

    for city in ("Oslo", "Lima", "Cape Town"):
        await user.teaches(f"weather in {city}", call("home__weather", city=city))
    assert await user.says("weather in Perth") == "Sun in Perth."
    claude.will("It is wet.")
    assert await user.says("weather in Bergen") == "It is wet."
    assert sum(line.startswith("Rain") for line in log()) == 1

    user.answers(False)
    await user.teaches("forecast Rome", call("home__weather", city="Rome"))
    assert user.hit("forecast Rome") is None

    await house(version="2")
    assert (await user.ask("switch the hall light on")).route == "model"
    assert {entry.does.partition("(")[0] for entry in ledger.entries(user.store)} == {"home__weather"}


def offered(name, learns="any text", **properties):
    """A server's tool, which only has to be looked up."""
    listing = {"name": name, "inputSchema": {"type": "object", "properties": properties}}
    return McpTool(lambda *_, **__: Outcome("Done."), learns=learns, offered_as=name, listing=listing)


async def test_what_the_model_chose_for_one_value_is_not_given_to_another(user):
    user.equip(offered("weather", city={"type": "string"}, country={"enum": ["FR", "US"]}))
    for city in ("Paris", "Lyon", "Nice"):
        await user.teaches(f"weather in {city}", call("weather", city=city, country="FR"))
    assert user.hit("weather in Chicago") is None


@pytest.mark.parametrize("rest", ["two days", "my area", "town", "Perth at dawn", "Perth for Bob"])
async def test_a_slot_that_has_held_names_takes_only_a_name(user, rest):
    user.equip(offered("weather", city={"type": "string"}))
    for city in ("Paris", "Lyon", "Nice"):
        await user.teaches(f"weather in {city}", call("weather", city=city))
    assert (user.hit("weather in Perth"), user.hit(f"weather in {rest}")) == ([("weather", {"city": "Perth"})], None)


@pytest.mark.parametrize(
    ("text", "day"), [("classes today", "3"), ("Stundenplan morgen", "thu"), ("sales this quarter", "Q1")]
)
async def test_a_listed_value_that_stands_for_a_date_is_not_replayed(user, text, day):
    user.equip(offered("plan", day={"enum": [day]}))
    await user.teaches(text, call("plan", day=day))
    assert user.hit(text) is None


async def test_numbers_are_exact_and_within_the_schema_and_empty_arguments_stay(user):
    user.equip(offered("label", issue={"type": "integer", "maximum": 10**22}, labels={"type": "array"}))
    for issue in (111, 222):
        await user.teaches(f"strip issue {issue}", call("label", issue=issue, labels=[]))
    assert user.hit("strip issue 9400111899223197428490") == [
        ("label", {"issue": 9400111899223197428490, "labels": []})
    ]
    assert user.hit("strip issue 1.000") is user.hit(f"strip issue {10**23}") is None


async def test_a_listed_value_belongs_to_its_own_place(user):
    user.equip(
        offered("cool", how={"properties": {"mode": {"enum": ["dry", "eco", "auto"]}, "fan": {"enum": ["high"]}}})
    )
    for mode in ("dry", "eco"):
        await user.teaches(f"use {mode} mode", call("cool", how={"mode": mode}))
    assert (user.hit("use auto mode"), user.hit("use high mode")) == ([("cool", {"how": {"mode": "auto"}})], None)
