"""Small runs of the trials that `tests/benchmarks/faults.py` runs at full size, and the limits."""

import resource
import sqlite3
import threading
import time
import wave
from contextlib import closing, contextmanager
from datetime import datetime

import pytest

from sayso.assembly import Options
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_agent.alarms import take_due
from sayso_agent.errors import AgentError
from sayso_agent.tools.tool import Outcome, tool
from sayso_speech.errors import SpeechError
from sayso_speech.files import read_audio
from tests.desktop.office import Office, spawn
from tests.servers import claude as claude_server
from tests.servers.claude import Status, call
from tests.trials import crashes, storm
from tests.trials.writers import Ledger, ObedientServer


@pytest.fixture
def ledger(home, tmp_path):
    with ObedientServer() as server:
        yield Ledger(home, tmp_path / "workspace", server)
    assert not server.rejected


def test_kills_among_several_writers_lose_nothing_and_repeat_nothing(ledger):
    crashes.kill(ledger, 3, seed=1)
    assert ledger.acknowledged
    assert (ledger.faults(), dict(ledger.errors)) == ([], {})


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="It limits another process's files")
def test_a_full_disk_loses_nothing_and_needs_no_restart(ledger, home):
    @contextmanager
    def full_disk(pid, spare):
        size = (home / "sayso.db-wal").stat().st_size + spare
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)

    crashes.run_out_of_room(ledger, 4, 1, full_disk)
    assert (ledger.faults(), set(ledger.errors)) == ([], {"store_failed"})


async def test_each_turn_ends_once_however_the_providers_fail(tmp_path):
    endings, faults = await storm.weather(36, 1, tmp_path)
    assert (faults, endings.total()) == ([], 36)


def test_a_reminder_rings_once_although_nothing_can_be_written(store):
    store.rows("INSERT INTO alarms (kind, label, due) VALUES ('reminder', 'take the pills', ?)", time.time() - 1)
    now, unrecorded = datetime.now().astimezone(), set()
    store.rows("PRAGMA query_only = ON")
    assert [rang.text for rang in take_due(store, now, unrecorded)] == ["Reminder: take the pills"]
    assert take_due(store, now, unrecorded) == []
    store.rows("PRAGMA query_only = OFF")
    assert (take_due(store, now, unrecorded), store.rows("SELECT * FROM alarms")) == ([], [])


async def test_an_outside_action_is_reported_although_it_cannot_be_recorded(user):
    @tool()
    async def send(context: object) -> Outcome:
        context.store.rows("PRAGMA query_only = ON")
        return Outcome("Sent.")

    user.equip(send)
    with pytest.raises(AgentError, match="cannot be used"):
        await user.calls("send")
    assert [(result.ok, result.text) for result in user.seen()] == [(True, "Sent.")]


async def test_a_request_that_cannot_even_begin_its_conversation_still_ends_with_an_event(home):
    pipeline = Pipeline(Sources({}, None), Options(), "tray", lambda _: None)
    await pipeline.ask("what time is it")
    with closing(sqlite3.connect(home / "sayso.db")) as db, db:
        db.execute("UPDATE conversations SET updated = 0")
    pipeline.agent.scene.store.rows("PRAGMA query_only = ON")
    assert (await pipeline.ask("add tea to my shopping list")).code == "store_failed"
    await pipeline.close()


async def test_a_teammate_s_end_is_told_although_it_cannot_be_recorded(claude, tmp_path):
    office = Office(claude, tmp_path)
    claude.will(spawn("scout"))
    claude.will("The 9:15 is the one.", gate=(gate := threading.Event()))
    await office.says("Get somebody on it")
    await office.until(lambda: len(claude.requests) == 2)
    office.pipeline.agent.scene.store.rows("PRAGMA query_only = ON")
    gate.set()
    await office.quiet()
    assert (office.state("scout").state, "cannot be used" in office.state("scout").text) == ("failed", True)
    await office.pipeline.close()


async def test_half_of_a_call_s_arguments_is_never_acted_on(user, monkeypatch):
    def cut_short(block):
        start, deltas = whole(block)
        return start, [deltas[0], deltas[1] | {"partial_json": deltas[1]["partial_json"].partition(', "eggs')[0]}]

    whole = claude_server._in_parts
    monkeypatch.setattr(claude_server, "_in_parts", cut_short)
    for _ in range(3):
        user.server.will(call("list_add", list="shopping", items=["tea", "eggs"]))
    with pytest.raises(AgentError, match="malformed"):
        await user.ask("We need things")
    assert not user.seen()


@pytest.mark.parametrize("headers", [{"x-should-retry": "false"}, {"retry-after-ms": "60000"}])
async def test_a_service_that_asks_for_no_second_try_gets_none(user, headers):
    user.server.script.append(Status(429, headers=headers))
    with pytest.raises(AgentError, match="rate limit"):
        await user.ask("Why is the sky blue?")
    assert len(user.server.requests) == 1


def test_a_recording_past_the_limit_is_refused_before_it_is_decoded(tmp_path):
    with wave.open(str(tmp_path / "long.wav"), "wb") as sound:
        sound.setparams((1, 1, 100, 0, "NONE", ""))
        sound.writeframes(bytes(100 * 5 * 3600))
    with pytest.raises(SpeechError, match=r"lasts 5\.0 hours, and the limit is 4"):
        read_audio(tmp_path / "long.wav")
