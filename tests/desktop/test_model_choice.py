"""Which service hears a request, with which key; and the examples in docs/models.md."""

import io
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from sayso.assembly import Options
from sayso.cli.main import main
from sayso.cli.output import TextOutput
from sayso.errors import SaysoError
from sayso.model_choice import make_model
from sayso.pipeline import Pipeline
from sayso.settings import Sources
from tests.servers.claude import thought
from tests.servers.compatible import ChatServer, ResponsesServer

MANUAL = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
NOWHERE = "http://127.0.0.1:9/v1"
SPEECH = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": NOWHERE}
CLAUDE = {"ANTHROPIC_API_KEY": "dummy"}
PROFILES = f"""
[profiles.ollama]
address = "{NOWHERE}"
models = ["qwen3:8b", "shared"]
[profiles.deep]
address = "{NOWHERE}"
models = ["flash", "shared"]
"""


def example(language, servers=None, number=0):
    """Every address in it becomes a loopback server's."""
    text = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[number]
    return re.sub(r"https?://([\w.]+)[^\s\"]*", lambda found: servers[found[1]].address, text)


def profile(home, server, *lines):
    (home / "settings.toml").write_text("\n".join(["[profiles.mine]", f'address = "{server.address}"', *lines]))


@pytest.fixture
def chat():
    with ChatServer() as server:
        yield server
    assert not server.rejected


async def converse(*lines):
    """Each line's last event."""
    pipeline = Pipeline(Sources({}, None), Options(), "terminal", TextOutput().show)
    try:
        return [await pipeline.ask(line) for line in lines]
    finally:
        await pipeline.close()


@pytest.mark.parametrize(
    ("settings", "variables", "name", "expected"),
    [
        ("", {}, "", "anthropic claude-sonnet-5-6"),
        ("", SPEECH, "", "anthropic claude-sonnet-5-6"),
        ("", {"MODEL_ID": "another-programs"}, "", "anthropic claude-sonnet-5-6"),
        ("", SPEECH | {"MODEL_ID": "qwen3:8b"}, "", "openai qwen3:8b"),
        ("", SPEECH | {"MODEL_ID": "claude-by-proxy"}, "", "openai claude-by-proxy"),
        ("", SPEECH | {"MODEL_ID": "gpt"}, "other:7b", "openai other:7b"),
        ("", SPEECH | {"MODEL_ID": "gpt"}, "opus", "anthropic claude-opus-5-6"),
        ("", SPEECH | {"MODEL_ID": "gpt"} | CLAUDE, "", "anthropic claude-sonnet-5-6"),
        ("", SPEECH | {"MODEL_ID": "gpt"} | CLAUDE, "openai", "openai gpt"),
        ("", {"OPENAI_API_KEY": "dummy", "OPENAI_API_MODE": "responses"}, "", "openai gpt-6.2-sol"),
        ('keys_in_keyring = ["ANTHROPIC_API_KEY"]', SPEECH | {"MODEL_ID": "gpt"}, "", "anthropic claude-sonnet-5-6"),
        ('keys_in_keyring = ["OPENAI_API_KEY"]', {"MODEL_ID": "gpt"}, "", "openai gpt"),
        (PROFILES, CLAUDE, "", "anthropic claude-sonnet-5-6"),
        (PROFILES, SPEECH, "", "ollama qwen3:8b"),
        ('model = "deep"' + PROFILES, CLAUDE, "", "deep flash"),
        ('model = "deep"' + PROFILES, CLAUDE, "qwen3:8b", "ollama qwen3:8b"),
        (PROFILES, CLAUDE, "Ollama:llama3:70b", "ollama llama3:70b"),
        (PROFILES, CLAUDE, "deep:shared", "deep shared"),
        (PROFILES, CLAUDE, "claude:haiku", "anthropic claude-haiku-5-5"),
    ],
)
def test_the_model_is_the_one_that_the_user_would_expect(home, store, settings, variables, name, expected):
    (home / "settings.toml").write_text(settings)
    model = make_model(Sources({}, None, variables), store, name)
    assert f"{model.provider} {model.name}" == expected


@pytest.mark.parametrize("name", ["olama", "olama:qwen3:8b", "llama3", "shared"])
def test_a_name_that_could_be_anybodys_is_sent_to_nobody(home, store, name):
    (home / "settings.toml").write_text(PROFILES)
    with pytest.raises(SaysoError) as caught:
        make_model(Sources({}, None, CLAUDE), store, name)
    assert "PROVIDER:MODEL" in caught.value.remedy


async def test_a_key_for_speech_is_offered_for_the_model_but_not_used_unasked(chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", chat.key)
    monkeypatch.setenv("OPENAI_BASE_URL", chat.address)
    [failed] = await converse("Hello")
    assert (failed.code, "MODEL_ID" in failed.remedy, chat.connections) == ("no_model_key", True, 0)


@pytest.mark.parametrize("has_key", [True, False])
async def test_a_profile_is_sent_its_own_key_and_nothing_of_anybody_elses(home, chat, monkeypatch, has_key):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer foreign\nx-gateway-KEY: foreign")
    monkeypatch.setenv("MINE_TOKEN", chat.key)
    profile(home, chat, 'key = "MINE_TOKEN"' * has_key)
    chat.key, chat.models = chat.key * has_key, ["only"]
    with ChatServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        *_, result = await converse("/provider mine", "Hello")
    assert (result.model, proxy.connections, "foreign" in str(chat.headers)) == ("only", 0, False)
    assert ["authorization" in headers for headers in chat.headers] == [has_key] * 2
    assert "MINE_TOKEN" not in Sources({}, None).child_environment()


@pytest.mark.parametrize(
    ("lines", "code", "advice"),
    [
        (['key = "UNSET_KEY"'], "no_model_key", "sayso key set UNSET_KEY"),
        (['models = "small"'], "no_model_key", "key = "),
        (['key = "MINE_KEY"'], "unknown_model", "It has small, large."),
        (['key = "MINE_KEY"', 'models = "small"', 'api = "responses"'], "unknown_model", "speaks responses"),
    ],
)
async def test_a_profile_that_does_not_work_says_how_to_mend_it(home, chat, claude, monkeypatch, lines, code, advice):
    monkeypatch.setenv("MINE_KEY", chat.key)
    profile(home, chat, *lines)
    *_, failed = await converse("/provider mine", "Hello")
    assert (failed.code, advice in failed.remedy, claude.requests) == (code, True, [])


def test_a_cache_hit_opens_no_keyring_and_loads_no_sdk_whatever_the_model(home):
    settings = f'keys_in_keyring = ["MINE_KEY"]\n[profiles.mine]\naddress = "{NOWHERE}"\nkey = "MINE_KEY"'
    (home / "settings.toml").write_text(settings)
    code = "import sys; from sayso.cli.main import main; main(); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code, "ask", "add jam to my shopping list"], capture_output=True, text=True
    )
    loaded = set(run.stdout.split())
    assert {"Added", "sayso_agent.models.compatible"} <= loaded
    assert not {"anthropic", "openai", "keyring", "httpx2"} & loaded


def test_the_manuals_profiles_and_commands(home, monkeypatch, capsys):
    with (
        ChatServer(models=["deepseek-v4-flash", "deepseek-v4-pro"]) as deepseek,
        ResponsesServer(models=["gpt-6.2-sol"]) as openai,
        ChatServer(key="", models=["qwen3:8b"]) as ollama,
    ):
        servers = {"api.deepseek.com": deepseek, "api.openai.com": openai, "localhost": ollama}
        (home / "settings.toml").write_text(example("toml", servers))
        monkeypatch.setenv("OPENAI_API_KEY", openai.key)
        for line in [*example("sh").splitlines(), "sayso ask Thanks -m openai"]:
            monkeypatch.setattr(sys, "argv", shlex.split(line))
            monkeypatch.setattr(sys, "stdin", io.StringIO(deepseek.key))
            assert main() == 0
    assert [request["model"] for request in deepseek.requests] == deepseek.models
    assert "on Mars" in str(ollama.requests[0]["messages"])
    assert openai.requests[0]["reasoning"] == {"effort": "low"}
    assert deepseek.key not in (home / "settings.toml").read_text() + str(capsys.readouterr())


async def test_the_manuals_switches_in_mid_conversation(home, chat, claude, monkeypatch):
    chat.models = ["deepseek-v4-flash", "deepseek-v4-pro", "unlisted"]
    servers = dict.fromkeys(["api.deepseek.com", "api.openai.com", "localhost"], chat)
    (home / "settings.toml").write_text(example("toml", servers))
    monkeypatch.setenv("DEEPSEEK_API_KEY", chat.key)
    lines = [line for switch in example("text").splitlines() for line in (switch, "Hello")]
    ends = await converse(*lines, "/provider deepseek unlisted", "/model another", "/provider", "/tools", "/provider x")
    assert [end.model for end in ends[1:6:2]] == [*chat.models[:2], "claude-sonnet-5-6"]
    assert len(claude.requests[0]["messages"]) == 5
    assert [end.text for end in ends[6:8]] == ["The model is `deepseek:unlisted`.", "The model is `deepseek:another`."]
    assert "- `deepseek` (in use): `deepseek-v4-flash`, `deepseek-v4-pro`" in ends[8].text
    assert ("web_search" in ends[9].text, ends[10].code) == (False, "bad_command")


async def test_the_manuals_variables(home):
    with ChatServer("your-key", ["deepseek-v4-flash"]) as server:
        (home / ".env").write_text(example("dotenv", {"api.deepseek.com": server}))
        [result] = await converse("Hello")
    assert (result.model, "OPENAI_API_KEY" in os.environ) == ("deepseek-v4-flash", False)


async def test_the_manuals_offline_settings_with_thinking_shown_apart_from_the_answer(
    home, claude, monkeypatch, capsys
):
    monkeypatch.setenv("SHOW_THINKING", "true")
    with ChatServer("", ["MODEL.gguf"]) as server:
        (home / "settings.toml").write_text(example("toml", {"127.0.0.1": server}, 1))
        server.will(thought("A greeting.\x1b"), "Hello there.")
        await converse("Hello")
    assert (tuple(capsys.readouterr()), claude.connections) == (("Hello there.\n", "Thinking: A greeting.\n"), 0)


@pytest.mark.parametrize(("name", "address"), [("ollama:qwen3:8b", NOWHERE), ("ollama:qwen3:8b", ""), ("llama", "")])
def test_a_model_whose_profile_has_gone_is_not_taken_for_one_of_claudes(store, monkeypatch, name, address):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
    with pytest.raises(SaysoError, match="not clear whose"):
        make_model(Sources({}, None), store, name)
    assert make_model(Sources({}, None), store, f"claude:{name}").name == name


def test_a_profile_can_state_its_context(home, store, chat):
    profile(home, chat, "context = 32000")
    assert make_model(Sources({}, None), store, "mine").context_tokens == 32_000
    profile(home, chat, "context = '32k'")
    with pytest.raises(SaysoError, match="number of tokens"):
        make_model(Sources({}, None), store, "mine")
