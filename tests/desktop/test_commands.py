import json
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from sayso_speech.audio import to_wav
from tests.conftest import ROOT
from tests.manual import DOCS
from tests.program import COMMAND, sayso
from tests.servers.claude import call
from tests.voice import silence

ADD = "add oat milk to my shopping list"


def test_the_sample_does_the_whole_job_with_no_key(whisper):
    run = sayso("ask", "--audio", "sample", "--json")
    events = [event for event in run.events if event["type"] != "activity"]
    assert (run.status, [event["type"] for event in events]) == (
        0,
        ["transcript", "tool_call", "tool_result", "result"],
    )
    assert len({(event["turn"], event["conversation"]) for event in run.events}) == 1
    assert events[0]["provider"] == "local"
    assert run.events[-1]["route"] == "cache"
    assert sayso("ask", "what's on my shopping list").out == "Your shopping list:\n1. oat milk\n"


def test_a_cache_hit_loads_nothing_heavy():
    code = f"import sys; from sayso.cli.main import main; sys.argv[1:] = ['ask', {ADD!r}]; main(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "Added" in loaded
    heavy = {"anthropic", "openai", "numpy", "PySide6", "sounddevice", "keyring", "httpx2", "mcp", "opentelemetry"}
    heavy |= {"icalendar", "yaml", "tomlkit"}
    assert not heavy & set(loaded)


def test_the_conversation_is_resumed_until_a_new_one_is_asked_for(claude):
    for arguments in (
        ["One"],
        ["Two"],
        ["Three", "--new"],
        ["Four", "--conversation", "x/../y"],
        ["Five", "-m", "opus"],
    ):
        assert sayso("ask", *arguments).status == 0
    assert [len(request["messages"]) for request in claude.requests] == [1, 3, 1, 1, 3]
    assert [request["model"] for request in claude.requests[-2:]] == ["claude-sonnet-5-6", "claude-opus-5-6"]


def test_a_piped_chat_answers_each_line_before_the_next_and_outlives_an_error():
    with subprocess.Popen(
        [*COMMAND, "chat", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as chat:
        finals = (event for event in map(json.loads, chat.stdout) if event["type"] in ("result", "error"))
        for line, kind in [(f"\ufeff{ADD}\r", "result"), ("Why is the sky blue?", "error"), ("undo that", "result")]:
            print(line, file=chat.stdin, flush=True)
            assert next(finals)["type"] == kind
        print("exit", file=chat.stdin, flush=True)
        assert chat.wait(60) == 0


def test_the_tool_option_limits_the_cache_too(claude):
    assert sayso("ask", ADD, "-t", "list_sh*", "--json").events[-1]["route"] == "model"
    assert [tool["name"] for tool in claude.requests[0]["tools"]] == ["list_show"]
    assert sayso("ask", ADD, "--no-cache", "--json").events[-1]["route"] == "model"
    assert sayso("ask", ADD, "-t", "lsit_add", "--json").events[-1]["code"] == "unknown_tool"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_turn_with_cancelled(claude, number):
    claude.will("Thinking", call("list_clear", list="shopping"), gate=threading.Event())
    with subprocess.Popen([*COMMAND, "ask", "Hello", "--json"], stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if b"Thinking" in line)
        process.send_signal(number)
        assert [json.loads(line)["type"] for line in process.stdout if b'"activity"' not in line] == ["cancelled"]
        assert process.wait() == 130


def test_a_turn_can_be_given_a_time_limit(claude):
    claude.will("Thinking", gate=threading.Event())
    run = sayso("ask", "Hello", "--timeout", "0.5", "--json")
    assert (run.status, run.events[-1]["code"]) == (1, "timeout")


def test_processes_that_start_together_lose_nothing():
    asks = [subprocess.Popen([*COMMAND, "ask", f"add thing{n} to my shopping list"]) for n in range(8)]
    assert [process.wait() for process in asks] == [0] * 8
    assert sayso("ask", "show my shopping list").out.count("thing") == 8


def test_bytes_that_are_no_text_never_cost_a_turn_its_final_event():
    assert sayso("ask", ADD, "--conversation", "\udcff", "--json", timeout=60).types[-1] == "result"
    assert sayso("ask", "--audio", "\udcff.wav", "--json", timeout=60).events[-1]["code"] == "bad_audio"


def test_an_answer_cannot_drive_the_terminal(claude):
    claude.will("\x1b]0;title\x07Hello")
    assert sayso("ask", "Hello").out == "]0;titleHello\n"


@pytest.mark.parametrize(
    ("arguments", "message", "remedy"),
    [
        (["ask", "Why is the sky blue?"], "no key", "sayso key set"),
        (["ask", " "], "empty", "Say or type"),
        (["ask", "--mic"], "No microphone", "sayso devices"),
        (["devices"], "No microphone", "Plug one in"),
        (["ask", "--audio", "quiet.wav"], "No speech", "microphone"),
        (["ask", "--audio", "blank.wav"], "No speech", "microphone"),
        (["ask", "--audio", "notes.wav"], "no sound", "wav, mp3"),
        (["transcribe", "empty.mp3"], "no sound", "wav, mp3"),
        (["transcribe", "missing.wav"], "Cannot open", "Check the path"),
        (["ask", "Hello", "--env-file", "missing"], "no file", "--env-file"),
        (["toggle"], "not running", "Start it"),
        (["watch"], "not running", "Start it"),
    ],
)
def test_what_goes_wrong_is_explained(tmp_path, arguments, message, remedy):
    (tmp_path / "quiet.wav").write_bytes(to_wav(silence(2)))
    (tmp_path / "blank.wav").write_bytes(to_wav(silence(0)))
    (tmp_path / "notes.wav").write_text("These are my notes.\n" * 50)
    (tmp_path / "empty.mp3").touch()
    if message == "No microphone" and (sys.platform != "linux" or Path("/dev/snd").exists()):
        pytest.skip("this machine may have a microphone")
    run = sayso(*arguments)
    assert run.status == 1
    assert message in run.err
    assert remedy in run.err


@pytest.mark.parametrize("env", [{}, {"DISPLAY": "unix:7734"}])
def test_with_no_display_the_app_says_so_and_chats(env):
    run = sayso(stdin=ADD, env=env)
    assert "no display" in run.err
    assert "Added oat milk" in run.out


def test_a_wrong_key_is_explained_and_never_shown(claude, home):
    run = sayso("ask", "Hello", "--debug", env={"ANTHROPIC_API_KEY": "wrong-secret"})
    assert run.status == 1
    assert "rejected the API key" in run.err
    assert "wrong-secret" not in run.out + run.err + (home / "sayso.log").read_text()


@pytest.mark.parametrize(("backend", "place"), [(None, "system keyring"), ("keyring.backends.fail.Keyring", ".env")])
def test_a_stored_key_is_used(claude, home, monkeypatch, backend, place):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    if backend:
        monkeypatch.setenv("PYTHON_KEYRING_BACKEND", backend)
    assert place in sayso("key", "set", stdin=f" {claude.key}\r\n").out
    assert sayso("ask", "Hello").status == 0
    assert not backend or (home / ".env").stat().st_mode & 0o77 == 0


def test_a_dotenv_in_the_current_folder_is_read_only_when_named(claude, tmp_path, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    (tmp_path / ".env").write_text(f"ANTHROPIC_API_KEY={claude.key}")
    assert "--env-file .env" in sayso("ask", "Hello").err
    assert sayso("ask", "Hello", "--env-file", ".env").status == 0


def test_transcribe_gives_a_line_for_each_file(transcriber, tmp_path):
    (tmp_path / "quiet.wav").write_bytes(to_wav(silence(1)))
    run = sayso("transcribe", "sample", "quiet.wav", "--json", env={"SAYSO_WHISPER_URL": transcriber.url})
    assert [(line["file"], line["text"], line["provider"]) for line in run.events] == [
        ("sample", transcriber.text, "whisper-service"),
        ("quiet.wav", "", "whisper-service"),
    ]
    assert (run.status, len(transcriber.uploads)) == (0, 1)


def test_a_failing_cloud_falls_back_to_local_and_pinned_local_never_calls_it(transcriber, whisper):
    transcriber.fault = 500
    env = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": transcriber.url}
    assert sayso("transcribe", "sample", "--json", env=env | {"SAYSO_SPEECH_PROVIDER": "local"}).events[0]["text"]
    assert transcriber.connections == 0
    run = sayso("transcribe", "sample", "--json", env=env)
    assert run.events[0]["provider"] == "local"
    assert "Using local Whisper" in run.err


def test_version():
    assert sayso("version", "--json").events == [{"version": "0.1.0", "protocol": 1}]


def test_the_troubleshooting_page_quotes_real_messages():
    source = "".join(
        path.read_text() for part in ("agent", "desktop", "speech") for path in (ROOT / part).rglob("*.py")
    )
    quoted = re.findall("“(.*?)”", (DOCS / "troubleshooting.md").read_text())
    assert len(quoted) > 10
    assert [piece for message in quoted for piece in message.split("…") if piece.strip() not in source] == []
