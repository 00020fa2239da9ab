import random
import sqlite3

import pytest

from sayso_agent.cache.words import Words
from sayso_agent.errors import AgentError
from sayso_agent.events import ToolCall
from sayso_agent.store import Store
from tests.servers.claude import call


@pytest.mark.parametrize(
    ("text", "name", "items"),
    [
        ("Add oat milk to my shopping list.", "shopping", ["oat milk"]),
        ("Add oat, milk, and eggs to my shopping list.", "shopping", ["oat milk", "eggs"]),
        ("Could you please put some Earl Grey on the Shopping List, thanks!", "shopping", ["Earl Grey"]),
        ("add mac and cheese and 2% milk to my grocery list", "grocery", ["mac and cheese", "2% milk"]),
        ("add 1.5 kg of flour to my shopping list", "shopping", ["1.5 kg of flour"]),
        ("Add call the dentist to my to do list", "to-do", ["call the dentist"]),
        ("add to my shopping list: crème fraîche", "shopping", ["crème fraîche"]),
        ("Add Dune to my reading list", "reading", ["Dune"]),
    ],
)
async def test_ways_of_adding_need_no_model(user, text, name, items):
    assert (await user.ask(text)).route == "cache"
    assert user.seen(ToolCall)[0].arguments == {"list": name, "items": items}


@pytest.mark.parametrize(
    "text",
    [
        "don't add milk to my shopping list",
        "add that to my shopping list",
        "add it to my shopping list",
        "add milk, no, eggs to my shopping list",
        "add milk, I mean eggs, to my shopping list",
        "add milk to my shopping list and pause the music",
        "add milk to my shopping list and eggs to my grocery list",
        "add milk and remove eggs on my shopping list",
        "add milk to my shopping list tomorrow",
        "add milk every week to my shopping list",
        "add milk to my shopping list if it's not there",
        "add the ingredients for pancakes to my shopping list",
        "add the second one to my shopping list",
        "add something to my shopping list",
        "add an item to my shopping list",
        "how do I add milk to my shopping list",
        "I added milk to my shopping list",
        "did you add milk to my shopping list",
        "add milk to my",
        "add to my shopping list",
        "add call Mum and Dad to my to-do list",
        "add Hey Jude to my play list",
        "add Sam to the guest list",
        "add milk to my other list",
        "add milk to my list",
        "show me the Forbes list",
        "remove everything but milk from my shopping list",
        "remove caviar from my shopping list",
        "what's not on my shopping list",
        "who is the inventor of the shopping list",
    ],
)
async def test_doubtful_requests_miss(user, text):
    await user.ask("add milk and eggs to my shopping list")
    await user.ask("add sweep to my to-do list")
    assert user.hit(text) is None


async def test_a_hit_drops_no_word_of_an_item_and_invents_none(user):
    chance, hits = random.Random(7), 0
    words = ["milk", "red", "tea", "2", "+", "and", "not", "of", "the", "to", "my", "é", "<b>", "100%", "x'); --", ","]
    for _ in range(400):
        spoken = " ".join(chance.choices(words, k=chance.randint(1, 4)))
        if user.hit(f"add {spoken} to my shopping list"):
            hits += 1
            await user.ask(f"add {spoken} to my shopping list")
            kept = Words.of(" ".join(user.seen(ToolCall)[-1].arguments["items"])).folded
            assert list(kept) == [word for word in Words.of(spoken).folded if word != "and"]
    assert hits > 30


async def test_a_day_with_a_list(user):
    for request, reply in [
        ("what's on my shopping list", "Your shopping list is empty."),
        ("add tea, jam and a lemon to my shopping list", "Added tea, jam and a lemon to your shopping list."),
        ("add Tea and rice to my list", "Added rice to your shopping list. Your shopping list already has Tea."),
        ("take the lemon off my shopping list", "Removed a lemon from your shopping list."),
        ("tick jam off my shopping list", "Ticked off jam on your shopping list."),
        ("read my shopping list", "Your shopping list:\n1. tea\n2. jam ✓\n3. rice"),
        ("clear my shopping list", "Cleared 3 items from your shopping list."),
        ("undo that", "Undone: Cleared 3 items from your shopping list."),
        ("undo", "Undone: Ticked off jam on your shopping list."),
        ("undo", "Undone: Removed a lemon from your shopping list."),
        ("show my list", "Your shopping list:\n1. tea\n2. jam\n3. a lemon\n4. rice"),
        ("add socks to my packing list", "Added socks to your new packing list."),
        ("what lists do I have", "Your lists:\n1. packing (1)\n2. shopping (4)"),
    ]:
        assert await user.says(request) == reply


async def test_undo_refuses_what_has_changed_since(user, claude):
    await user.ask("add tea and jam to my shopping list")
    await user.ask("tick tea off my shopping list")
    claude.will(call("undo", call=user.seen()[0].id))
    await user.ask("Take the first back")
    assert "changed again since" in user.seen()[-1].text
    assert await user.says("show my shopping list") == "Your shopping list:\n1. tea ✓\n2. jam"


async def test_a_call_that_fails_changes_nothing(user, claude):
    await user.ask("add tea to my shopping list")
    claude.will(call("list_remove", list="Shopping List", items=["tea", "caviar"]))
    await user.ask("Drop those two")
    assert await user.says("show my shopping list") == "Your shopping list:\n1. tea"


@pytest.mark.parametrize("damage", ["newer", "garbage"])
def test_a_store_that_cannot_be_used_is_left_as_it_is(home, damage):
    path = home / "sayso.db"
    if damage == "newer":
        sqlite3.connect(path).execute("PRAGMA user_version = 999").connection.close()
    else:
        path.write_bytes(b"not a database" * 100)
    before = path.read_bytes()
    with pytest.raises(AgentError, match=r"sayso\.db"):
        Store(path)
    assert path.read_bytes() == before


async def test_an_item_is_ticked_without_its_list_only_if_one_list_has_it(user):
    await user.calls("list_add", list="shopping", items=["eggs", "tape"])
    await user.calls("list_add", list="packing", items=["socks", "tape"])
    assert user.hit("Tick off socks.") == [("list_tick", {"list": "packing", "items": ["socks"]})]
    assert user.hit("cross eggs off") == [("list_tick", {"list": "shopping", "items": ["eggs"]})]
    assert user.hit("tick off tape") is user.hit("tick off rice") is user.hit("tick socks off my shopping list") is None
