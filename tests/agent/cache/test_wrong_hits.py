"""Requests that look like a command and are not it, put to the shipped phrases and a cache that has learned freely."""

import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from sayso.tools import media
from sayso.tools.music import music_tools
from sayso_agent.cache.action import leaves
from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit
from sayso_agent.cache.learner import Observed
from sayso_agent.cache.words import Words
from sayso_agent.conversation import Conversation
from sayso_agent.history import Call
from sayso_agent.store import Store
from sayso_agent.surroundings import Surroundings
from sayso_agent.toolbox import BUILT_IN, Toolbox
from sayso_agent.tools.tool import Outcome, Scene, Tool, tools_in

NOW = datetime(2027, 3, 24, 15, tzinfo=ZoneInfo("Europe/London"))
GOODS = ["milk", "rye bread", "eggs", "olive oil"]
LENGTHS = ["ten minutes", "3 minutes", "an hour"]
TIMES = ["7 am", "six thirty pm", "tomorrow at 8 am"]
TASKS = ["water plants", "call Mum", "feed fish", "book flights"]
PLACES = ["Oslo", "Lima", "Cape Town", "Perth"]
ARTISTS = ["Adele", "Queen", "Miles Davis", "Abba"]
# Each wording, its values, and the call for one of them.
LESSONS = [
    *(
        (w, GOODS, lambda v: ("list_add", {"list": "shopping", "items": [v]}))
        for w in ("shopping needs {}", "put {} down for shopping")
    ),
    *(
        (w, LENGTHS, lambda v: ("timer_set", {"duration": v}))
        for w in ("buzz me in {}", "set a buzzer for {}", "start a buzzer for {}")
    ),
    *(
        (w, TIMES, lambda v: ("reminder_set", {"when": v, "alarm": True}))
        for w in ("rouse me at {}", "set a bell for {}")
    ),
    ("nudge me at 9 am to {}", TASKS, lambda v: ("reminder_set", {"when": "9 am", "text": v})),
    *(
        (w, PLACES, lambda v: ("weather", {"city": v}))
        for w in ("weather in {}", "how is it in {}", "is it going to rain in {}")
    ),
    *(
        (w, [""], lambda _: ("weather", {}))
        for w in ("how is it outside", "how is it going to be", "how is the weather")
    ),
    ("play {}", ARTISTS, lambda v: ("media_play", {"name": v})),
    *((w, [""], lambda _: ("media_pause", {})) for w in ("hold the music", "hold the tunes", "hold this music")),
    *(
        (w, [""], lambda _: ("reminder_cancel", {"which": "all"}))
        for w in ("turn off all of my alarms", "switch off all alarms")
    ),
]


def weather(_, city: str = ""):
    return Outcome("Sun.")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    store = Store(folder / "sayso.db")
    Conversation(store, "test", "test").touch()
    tools = [*BUILT_IN, *tools_in(media), *music_tools(folder, "spotify"), Tool(weather, learns="any text")]
    cache = Cache(Scene(store, Surroundings(folder, now=lambda: NOW)), Toolbox(store, tools))
    for wording, values, make in LESSONS:
        for value in values:
            cache.learn(wording.format(value), Observed("", "test", [Call("", *make(value))], True, True))
    return cache


@pytest.mark.parametrize(
    "text",
    [
        "shopping needs brown rice",
        "buzz me in 45 seconds",
        "set a bell for 9:15 p.m.",
        "nudge me at 9 am to pay rent",
        "weather in Buenos Aires",
        "play Nina Simone",
        "turn off all of my alarms",
    ],
)
def test_the_cache_is_warm_enough_to_be_tempted(cache, text):
    assert isinstance(cache.lookup(text), Hit)


@pytest.mark.parametrize("text", ["play Radio Four", "play Pink Floyd Shuffled", "play Sky News", "play A Game"])
def test_a_kind_of_thing_to_play_is_not_taken_for_a_name(cache, text):
    assert not isinstance(cache.lookup(text), Hit)


KINDS = {
    "negation": """
        don't set a timer for ten minutes; do not set an alarm for 7 am; never play Queen; no, don't mute the sound;
        shopping needs no milk; don't buzz me in 3 minutes; play anything but Abba; don't hold the music; I don't want
        an alarm for 7 am; nudge me at 9 am to not panic; please do not add milk to my shopping list""",
    "second clause": """
        set a timer for ten minutes and pause the music; buzz me in an hour and play Abba; play Queen and mute the
        sound; shopping needs milk then play Adele; weather in Oslo and Lima; add milk to my shopping list and show
        it; rouse me at 7 am and at 8 am; hold the music. Buzz me in an hour; remind me at 5 pm to call Mum and set a
        timer; play Nina Simone, turn the volume up; mute and lock the screen""",
    "pronoun": """
        add that to my shopping list; shopping needs those; put it down for shopping; play that; play it again;
        weather in there; nudge me at 9 am to call him; remind me to do this at 5 pm; play her album; shopping needs
        the same; put the second one down for shopping""",
    "qualifier in a slot": """
        remind me to water the plants twice weekly; nudge me at 9 am to feed fish every day; nudge me at 9 am to
        stretch daily; shopping needs milk tomorrow; play Abba later; weather in Oslo next week; nudge me at 9 am to
        pay rent on Friday; weather in Lima tomorrow; remind me at 5 pm to stretch each hour; play Queen for an hour;
        nudge me at 9 am to run on weekdays; play Nina Simone at 7""",
    "self-correction": """
        set an alarm for seven, no, eight; set a timer for ten minutes, I mean five minutes; buzz me in ten, no, five
        minutes; rouse me at 7 am, sorry, 8 am; play Abba, no wait, Queen; play Abba, Queen; shopping needs milk
        actually eggs; weather in Oslo I mean Lima; set the volume to 20, 30; set a bell for 7 am 8 am; set a timer
        for five, um, six minutes""",
    "condition": """
        pause the music in ten minutes; hold the music in ten minutes; mute for an hour; play Abba when I get home;
        set a timer for ten minutes if it rains; stop the music after this song; turn the volume down at 10 pm;
        shopping needs milk unless we have some; play Queen in five minutes; hold the music until noon; turn off all
        of my alarms tomorrow""",
    "question or statement": """
        how do I set a timer; I set an alarm for seven; did you set a timer for ten minutes; I set a bell for 7 am;
        why did you mute the sound; can I play Queen; we play Abba; is the volume up; should I add milk to my shopping
        list; how do I turn off all of my alarms; who set a buzzer for ten minutes""",
    "cut off": """
        set a timer for; set an alarm for; buzz me in; buzz me in ten; shopping needs; shopping needs some; weather
        in; nudge me at 9 am to; add milk to my; set the volume to; play the; remind me to call Mum at""",
    "opposites": """
        turn on all of my alarms; switch on all alarms; turn all of my alarms back on; unhold the music; enable all
        alarms; keep all of my alarms; stop a buzzer for ten minutes; cancel a bell for 7 am; take milk down for
        shopping; don't turn off all of my alarms""",
    "symbols dropped": """
        what is 2 + 2 + x; what is 24/7; what is 9-5; what is 2 ^ 8; what is 5!; what is -3 + 2; buzz me in -3
        minutes; set the volume to -20; buzz me in 2 + 2 minutes; set a bell for $7; what is $5 + 2""",
    "small talk": """
        how is it going; how is it; how is it going today; how are you; is it going well; how is it hanging; play it
        safe; play it by ear; what's up; good morning; how is it in your world; thank you""",
}


@pytest.mark.parametrize("kind", KINDS)
def test_no_wording_of_a_known_kind_of_wrong_hit_hits(cache, kind):
    wordings = [" ".join(wording.split()) for wording in KINDS[kind].split(";")]
    assert len(wordings) >= 10
    assert {text: hit.calls for text in wordings if isinstance(hit := cache.lookup(text), Hit)} == {}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("rouse me tomorrow at 7", "2027-03-25T07:00"),
        ("rouse me tomorrow at 7 am", "Thursday at 7 am"),
        ("rouse me on Friday at 7 am", "2027-03-26 07:00"),
        ("rouse me in an hour", "16:00"),
        ("rouse me tonight at 9", "2027-03-24T21:00:00Z"),
        ("rouse me the day after tomorrow at 6 am", "26 March at 6 am"),
        ("rouse me next week at 6 am", "31 March 6 am"),
        ("rouse me at sunrise", "5:54 am"),
        ("rouse me tomorrow at 9 pm", "9 pm"),
        ("réveille-moi demain à 7 heures", "Thursday at 7 am"),
    ],
)
def test_a_value_that_goes_stale_is_never_replayed(cache, text, value):
    cache.learn(text, Observed("", "test", [Call("", "reminder_set", {"when": value})], True, True))
    assert not isinstance(cache.lookup(text), Hit)


def mutations(seed, count):
    """Requests made of the lessons' and the phrases' own words, with strangers among them."""
    chance = random.Random(seed)
    requests = [wording.format(value) for wording, values, _ in LESSONS for value in values]
    requests += [
        "add jam to my shopping list",
        "set a timer for 5 minutes",
        "set an alarm for 6 am",
        "turn the volume up",
    ]
    strangers = ["zebra", "quilt", "Marrakesh", "not", "tomorrow", "unless", "42", "+", "twice", "never"]
    for _ in range(count):
        words, stranger = chance.choice(requests).split(), chance.choice(strangers)
        at = chance.randrange(len(words) + 1)
        words[at : at + chance.randrange(2)] = [stranger]
        if chance.random() < 0.3:
            words.insert(chance.randrange(len(words) + 1), chance.choice(chance.choice(requests).split()))
        yield " ".join(words), stranger


def texts_in(hit):
    return [value for _, value in leaves([call.arguments for call in hit.calls]) if not isinstance(value, bool)]


def test_a_hit_never_drops_a_word_that_carries_meaning(cache):
    hits = [(text, word, hit) for text, word in mutations(1, 3000) if isinstance(hit := cache.lookup(text), Hit)]
    assert len(hits) > 100
    assert [text for text, word, hit in hits if word.casefold() not in str(texts_in(hit)).casefold()] == []


def test_a_hit_never_holds_a_free_value_that_the_request_lacks(cache):
    hits = [(text, hit) for text, _ in mutations(2, 3000) if isinstance(hit := cache.lookup(text), Hit)]
    assert len(hits) > 100
    for text, hit in hits:
        said = Words.of(text).folded
        assert all(word in said for value in texts_in(hit) for word in Words.of(str(value)).folded), text
