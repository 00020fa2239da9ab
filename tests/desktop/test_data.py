"""The user's data: kept from one release to the next, rescued, exported, deleted, and theirs alone."""

import gzip
import json
import os
import random
import sqlite3
import stat
from contextlib import closing, suppress
from pathlib import Path

import icalendar
import pytest

from sayso import control
from sayso.assembly import Options, open_store
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent import damage, erasing
from sayso_agent.conversation import Conversation
from sayso_agent.errors import AgentError
from sayso_agent.store import Store, tables
from tests.program import sayso

RELEASES = sorted((Path(__file__).parent.parent / "releases").glob("*.db.gz"))
FIRST = RELEASES[0]
SHOPPING = "Your shopping list:\n1. oat milk ✓\n2. crème fraîche\n3. lemons"
PAGE = 4096


def install(release, folder):
    (folder / "sayso.db").write_bytes(gzip.decompress(release.read_bytes()))
    return folder / "sayso.db"


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        db.row_factory = sqlite3.Row
        return {table: [dict(row) for row in db.execute(f"SELECT * FROM {table}")] for table in tables(db)}


def spoil(path, name):
    """Overwrites the first page of a table or an index."""
    with closing(sqlite3.connect(path)) as db:
        [[page]] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name])
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xff" * PAGE)


@pytest.fixture
def used(home):
    return install(FIRST, home)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_every_release_s_store_opens_with_every_row_as_it_was(home, release):
    before = contents(path := install(release, home))
    Store(path).close()
    after = contents(path)
    for table, rows in before.items():
        assert rows
        assert [{name: row[name] for name in rows[0]} for row in after[table]] == rows


def test_the_latest_release_s_store_has_the_schema_that_its_migrations_still_give(home, tmp_path):
    """So a released migration has not been edited."""
    stores = [Store(install(RELEASES[-1], home)), Store(tmp_path / "new.db")]
    old, new = ({row[0] for row in store.rows("SELECT sql FROM sqlite_master")} for store in stores)
    assert old == new


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
async def test_what_an_earlier_release_saved_and_learned_still_works(home, release, claude, monkeypatch):
    monkeypatch.setenv("TZ", "Europe/London")
    install(release, home)
    pipeline = Pipeline(Sources({}, None), Options(conversation="kept"), "terminal", lambda _: None)
    for request, words in [
        ("off to the shops", SHOPPING),
        ("show my notes", "my locker is 42"),
        ("show my reminders", "put the bins out"),
        ("show my timers", "paused"),
        ("what's on my calendar on 5 March 2040", "Dentist"),
        ("what's on my calendar on 13 March 2040", "Choir"),
        ("undo that", "Undone: Added lemons"),
        ("Shopping wants crème fraîche", "already has crème fraîche"),
    ]:
        final = await pipeline.ask(request)
        assert (final.route, words in final.text) == ("cache", True), final
    await pipeline.ask("What did I ask first?")
    assert "add oat milk" in json.dumps(claude.requests[-1]["messages"][0])
    await pipeline.close()


def test_a_file_that_is_no_database_is_set_aside_untouched_and_reported_once(home):
    (home / "sayso.db").write_bytes(garbage := b"not a database" * 1000)
    run = sayso("ask", "add tea to my shopping list")
    [kept] = damage.copies(home / "sayso.db")
    assert (run.status, kept.read_bytes()) == (0, garbage)
    assert f"is now kept as {kept}. Nothing in it could be read" in run.err
    with closing(open_store()) as store:
        assert store.row("SELECT text FROM list_items")[0] == "tea"


async def test_damage_that_a_request_meets_costs_only_what_cannot_be_read(used):
    spoil(used, "notes")
    events = []
    pipeline = Pipeline(Sources({}, None), Options(), "tray", lambda stamped: events.append(stamped.event))
    with closing(Store(used)) as other:
        assert (await pipeline.ask("show my notes")).code == "store_damaged"
        other.rows("INSERT INTO notes VALUES (NULL, 'from another process', 0)")
    assert sum("part of your notes is missing" in getattr(event, "message", "") for event in events) == 1
    assert (await pipeline.ask("show my shopping list")).text == SHOPPING
    assert "from another process" in (await pipeline.ask("show my notes")).text
    await pipeline.close()


def test_a_damaged_index_costs_nothing(used):
    before = contents(used)
    spoil(used, "alarms_by_due")
    with closing(open_store()) as store, pytest.raises(AgentError, match="Everything in it has been rescued"):
        store.rows("SELECT min(due) FROM alarms")
    assert contents(used) == before


def test_a_rescue_that_was_cut_short_is_made_again(used):
    before = contents(used)
    damage.set_aside(used)
    Store(used, (news := []).append).close()
    assert (contents(used), len(news)) == (before, 1)


@pytest.mark.parametrize("seed", range(6))
def test_rows_on_either_side_of_a_lost_page_or_before_a_cut_are_rescued(used, seed):
    with closing(Store(used)) as store, store.transaction():
        for number in range(3000):
            store.rows("INSERT INTO notes VALUES (NULL, ?, 0)", f"note {number:04} " * 5)
    whole = used.read_bytes()
    at = whole.rindex(b"note %04d" % random.Random(seed).randrange(2000, 2900)) // PAGE * PAGE
    used.write_bytes(whole[:at] + (bytes(PAGE) + whole[at + PAGE :]) * (seed % 2))
    with closing(Store(used, (news := []).append)) as store:
        if not news:
            with pytest.raises(AgentError, match="rescued"):
                store.rows("SELECT * FROM notes")
        assert len(store.rows("SELECT * FROM notes")) > (2900 if seed % 2 else 1900)
        assert len(store.rows("SELECT * FROM list_items")) == 3
    assert "part of your notes" in news[0].message


def test_noise_anywhere_in_the_file_leaves_a_store_that_works(tmp_path):
    whole, chance = gzip.decompress(FIRST.read_bytes()), random.Random(1)
    for place in [
        44,
        60,
        whole.index(b"conversations_by"),
        whole.index(b"oat milk"),
        *chance.sample(range(len(whole)), 12),
    ]:
        (folder := tmp_path / str(place)).mkdir()
        (folder / "sayso.db").write_bytes(whole[:place] + b"\xfe" * 9 + whole[place + 9 :])
        with closing(Store(folder / "sayso.db", (news := []).append)) as store:
            with suppress(AgentError):
                [store.rows(f"SELECT * FROM {table}") for table in tables(store)]
            assert [store.rows(f"SELECT * FROM {table}") for table in tables(store)]
        assert len(news) == len(damage.copies(folder / "sayso.db"))


def test_a_store_from_a_newer_release_is_refused_and_left_as_it_is(used):
    with closing(sqlite3.connect(used)) as db:
        db.execute("PRAGMA user_version = 999")
    before = used.read_bytes()
    assert sayso("ask", "add tea to my shopping list", "--json").events[-1]["code"] == "store_too_new"
    assert used.read_bytes() == before


def test_an_export_holds_every_row_and_pages_to_read(used, tmp_path):
    folder = Path(sayso("export", "--json").events[0]["folder"])
    for table, rows in contents(used).items():
        if table != "said":
            exported = map(json.loads, (folder / "data" / f"{table}.jsonl").read_bytes().splitlines())
            for row, line in zip(rows, exported, strict=True):
                assert all(line[name] == value or line[name] == json.loads(value) for name, value in row.items())
    assert "## shopping\n\n- [x] oat milk\n- [ ] crème fraîche\n" in (folder / "lists.md").read_text()
    assert "my locker is 42" in (folder / "notes.md").read_text()
    assert "(reminder) put the bins out" in (folder / "reminders.md").read_text()
    assert "What is a quince?\n\n**Sayso**: A hard yellow fruit." in (folder / "conversations.md").read_text()
    calendar = icalendar.Calendar.from_ical((folder / "calendar.ics").read_bytes())
    assert [event["SUMMARY"] for event in calendar.events] == ["Dentist", "Choir"]
    assert [zone["TZID"] for zone in calendar.timezones] == ["Europe/London"]
    assert not [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o077]
    assert "is already there" in sayso("export", folder).err


def test_deleted_history_leaves_no_trace_in_any_file_even_while_the_app_runs(used, home):
    traces = [b"quince", b"quinc", b"Shopping wants", b"9:15", b"Find a train", b"time is it", b"letter"]
    assert all(trace in used.read_bytes() for trace in traces)
    before = contents(used)
    with closing(Store(used)) as app:
        app.rows("UPDATE entries SET turn = turn || ''")
        assert "add --yes" in sayso("history", "clear").err
        assert sayso("history", "clear", "--yes").out == "Deleted 2 conversations.\n"
        everything = sayso_files(home)
    assert [trace for trace in traces if trace in everything] == []
    kept = ("lists", "list_items", "notes", "alarms", "events", "routines", "rules")
    assert [contents(used)[table] for table in kept] == [before[table] for table in kept]


def sayso_files(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_one_conversation_can_be_found_and_deleted(used, home):
    assert [each["id"] for each in sayso("history", "list", "quince", "--json").events] == ["kept"]
    assert sayso("history", "delete", "kept").status == 0
    assert b"quince" not in sayso_files(home)


async def test_history_is_not_deleted_under_a_running_request(used):
    with closing(Store(used)) as store:
        async with Conversation(store, "terminal", "kept").locked():
            with pytest.raises(AgentError, match="still running"):
                erasing.erase_history(store)


def test_every_file_and_the_control_socket_are_for_their_owner_only(used, home, claude):
    mask = os.umask(0)
    try:
        used.chmod(0o644)
        sayso("ask", "Why is the sky blue?", "--debug")
        sayso(
            "key",
            "set",
            "OPENAI_API_KEY",
            stdin="dummy-key",
            env={"PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"},
        )
        with closing(control.ControlServer(lambda _: None)), closing(Store(used)):
            socket = Path(json.loads((home / "app.json").read_bytes())["address"])
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [*home.rglob("*"), socket.parent]}
    finally:
        os.umask(mask)
    assert {"sayso.db", "sayso.db-wal", "sayso.log", ".env", "app.json"} <= modes.keys()
    assert {name: oct(mode) for name, mode in modes.items() if mode & 0o077} == {}
