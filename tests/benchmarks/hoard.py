"""Ten times a heavy user's data: 100,000 turns, 10,000 list items, 20,000 events, 50,000 songs and 300 MCP tools."""

import json
import os
import random
import sys
import time
from datetime import date, datetime, timedelta
from pathlib import Path

from sayso_agent.conversation import Conversation
from sayso_agent.history import Asked, Call, Closed, Replied, Returned

TURNS, ITEMS, EVENTS, SONGS, TOOLS = 100_000, 10_000, 20_000, 50_000, 300
SERVER = Path(__file__).parent.parent / "servers" / "mcp_server.py"

_chance = random.Random(1)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_WORDS = ["".join(_chance.sample(_SYLLABLES, _chance.randint(2, 3))) for _ in range(8000)]


def _name(words=2):
    return " ".join(_chance.sample(_WORDS, words))


def add_turns(store):
    """Half are in conversations of 20, and half in the one that the terminal resumes."""
    for number in range(TURNS):
        if number % 20 == 0 and number <= TURNS // 2:
            conversation = Conversation(store, "terminal")
        id, item = f"t{number}", _name()
        made, text = Replied([Call(id, "list_add", {"list": "shopping", "items": [item]})]), f"Added {item}."
        conversation.append(id, Asked(f"We need {item}", "2027-01-01"), made, Returned(id, True, text), Closed(text))
        store.rows("INSERT INTO hits VALUES (?, 'phrase', 'rule', 0)", id)
        store.rows(
            "INSERT INTO journal VALUES (NULL, ?, ?, ?, 0, 'list_add', 'done', ?, NULL)", id, id, conversation.id, text
        )
    conversation.mark_seen()


def add_lists(store):
    """Half of the items are on one list. There are 1,000 notes and 500 reminders too."""
    for id, name in enumerate(["shopping", *_WORDS[:99]], 1):
        store.rows("INSERT OR IGNORE INTO lists VALUES (?, ?)", id, f"{name}{id}" if id > 1 else name)
    for number in range(ITEMS):
        text = _name(3)
        store.rows(
            "INSERT INTO list_items VALUES (NULL, ?, ?, ?, 0)", 1 if number % 2 else _chance.randint(2, 100), text, text
        )
    for number in range(1000):
        store.rows("INSERT INTO notes VALUES (NULL, ?, 0)", _name(12))
        if number % 2:
            store.rows(
                "INSERT INTO alarms (kind, label, due) VALUES ('reminder', ?, ?)",
                _name(),
                time.time() + 86_400 * number,
            )


def add_events(store, home):
    """Over ten years, half in a file and half Sayso's own. Of each hundred, two are birthdays and three are courses."""
    in_file = []
    for number in range(EVENTS):
        start = datetime.combine(date.today(), datetime.min.time())
        start += timedelta(days=_chance.randint(-9 * 365, 365), hours=_chance.randint(8, 18))
        kind = _chance.random()
        rule = (
            "FREQ=YEARLY"
            if kind < 0.02
            else f"FREQ=WEEKLY;UNTIL={start + timedelta(90):%Y%m%dT%H%M%SZ}" * (kind < 0.05)
        )
        rule = "FREQ=WEEKLY" if kind > 0.998 else rule  # Some forty never end.
        lines = ["BEGIN:VEVENT", f"UID:{number}@example.com", f"SUMMARY:{_name()}", f"DESCRIPTION:{_name(8)}"]
        lines += [f"DTSTART;TZID=Europe/London:{start:%Y%m%dT%H%M%S}", *[f"RRULE:{rule}"] * bool(rule)]
        event = "\r\n".join([*lines, f"DTEND;TZID=Europe/London:{start:%Y%m%dT%H45%S}", "END:VEVENT", ""])
        if number % 2:
            in_file.append(event)
        else:
            bounds = (None, None) if rule else (start.timestamp() - 2 * 86_400, start.timestamp() + 2 * 86_400)
            store.rows("INSERT INTO events VALUES (NULL, ?, ?, ?)", _calendar(event), *bounds)
    (home / "calendars").mkdir()
    (home / "calendars" / "work.ics").write_text(_calendar("".join(in_file)), newline="")


def add_songs(folder, count):
    """Ten to an album, and five albums to an artist. They have no tags, so their names are read from their files'."""
    folder.mkdir()
    (folder / "Band - Wanted Song.mp3").touch()
    (folder / "workout.m3u").write_text("Band - Wanted Song.mp3\n")
    for number in range(count):
        if number % 50 == 0:
            artist = _name()
        if number % 10 == 0:
            (album := folder / artist / _name()).mkdir(parents=True)
        (album / f"{number % 10:02} {artist} - {_name()}.mp3").touch()
    for place, _, _ in os.walk(folder):
        os.utime(place, (1e9, 1e9))


def add_server(home, tools):
    entry = {"command": sys.executable, "args": [str(SERVER)], "env": {"EXTRA_TOOLS": str(tools)}}
    (home / "mcp.json").write_text(json.dumps({"mcpServers": {"counter": entry}}))


def _calendar(events):
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{events}END:VCALENDAR\r\n"
