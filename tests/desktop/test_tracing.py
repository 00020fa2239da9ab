"""Traces, as a collector receives them."""

import pytest

from sayso import Assistant, Notice
from sayso.assembly import Options
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from sayso_speech.errors import no_speech
from sayso_speech.events import Heard, Listening, Transcript
from tests.program import sayso
from tests.servers.claude import Status, call
from tests.servers.collector import Collector


@pytest.fixture
def collector(monkeypatch):
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        yield collector


def names(trace):
    return [span.name for span in trace]


def test_a_turn_is_a_trace_of_its_steps_with_none_of_the_words(collector, claude):
    claude.will("Quokka", call("bash", command="echo quokka"), call("read_file", path="quokka.txt"))
    claude.will("Quokka indeed.")
    claude.script.append(Status(400, "Quokka is not allowed"))
    with Assistant(approve="yes", conversation="quokka plans") as assistant:
        result = assistant.answer("Tell me of the quokka")
        *_, failed = assistant.ask("More on the quokka")
    assert b"quokka" not in collector.received.lower()
    good, bad = collector.traces()
    chat = f"chat {result.model}"
    assert names(good) == ["turn", "cache", chat, "execute_tool bash", "approval", "execute_tool read_file", chat]
    turn, cache, first, command, approval, reading, second = good
    assert (turn.service, turn.has["sayso.route"], cache.has["sayso.cache.hit"]) == ("sayso", "model", False)
    assert {span.raw.parent_span_id for span in (cache, first, command, reading, second)} == {turn.raw.span_id}
    assert approval.raw.parent_span_id == command.raw.span_id
    assert all(
        span.raw.start_time_unix_nano <= span.raw.end_time_unix_nano <= turn.raw.end_time_unix_nano for span in good
    )
    assert (first.has["gen_ai.provider.name"], first.has["gen_ai.request.model"]) == ("anthropic", result.model)
    assert sum(span.has["gen_ai.usage.output_tokens"] for span in (first, second)) == result.usage.output_tokens
    assert [span.has.get("error.type") for span in (command, reading)] == [None, "tool_failed"]
    assert [span.has.get("error.type") for span in bad] == [failed.code, None, failed.code]
    assert bad[0].has["sayso.turn.id"] == failed.turn


def test_a_command_sends_its_trace_before_it_ends_as_dotenv_says(transcriber, home):
    with Collector() as collector:
        (home / ".env").write_text(
            f"OTEL_EXPORTER_OTLP_ENDPOINT={collector.url}/\nOTEL_SERVICE_NAME=kitchen\nOTEL_EXPORTER_OTLP_HEADERS=team=a"
        )
        transcriber.text = "add quokka food to my shopping list"
        assert sayso("ask", "--audio", "sample", env={"SAYSO_WHISPER_URL": transcriber.url}).status == 0
    [trace] = collector.traces()
    assert names(trace) == ["turn", "transcription", "cache", "execute_tool list_add"]
    assert (trace[0].service, collector.headers["team"]) == ("kitchen", "a")
    assert trace[1].has == {"sayso.speech.provider": "whisper-service"}
    assert b"quokka" not in collector.received


async def test_listening_and_transcription_have_spans_even_if_nothing_is_heard(collector):
    async def hear(report):
        report(Listening("Quokka's headset"))
        report(Heard())
        if not said:
            raise no_speech()
        return Transcript(said, True, "local")

    pipeline = Pipeline(Sources({}, None), Options(), "terminal", lambda _: None)
    for said in ("stop", ""):  # noqa: B007
        await pipeline.hear(hear, listening=True)
    await pipeline.close()
    heard, silent = collector.traces()
    assert names(heard) == names(silent) == ["turn", "listening", "transcription"]
    assert [span.has.get("error.type") for span in silent] == ["no_speech", None, "no_speech"]
    assert b"Quokka" not in collector.received


def test_an_endpoint_that_is_no_address_is_named_and_holds_nothing_up(monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "localhost:4317")
    with Assistant() as assistant:
        first, *_, last = assistant.ask("add tea to my shopping list")
    assert (type(first), "4318" in first.remedy, last.route) == (Notice, True, "cache")
