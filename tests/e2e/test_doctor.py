"""`sayso doctor`, and a key's Test button."""

import json
import sys
from pathlib import Path

from sayso.doctor import try_key
from sayso.settings import Sources
from tests.program import sayso
from tests.servers.hub import HubServer

MCP_SERVER = Path(__file__).parent.parent / "servers/mcp_server.py"


def test_every_part_is_tried_while_the_app_holds_the_hotkeys(desk, claude, start, transcriber, home):
    start()
    servers = {"good": {"command": sys.executable, "args": [str(MCP_SERVER)]}, "bad": {"command": "no-such-program"}}
    (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    desk.run("pactl", "set-source-mute", "desk", 1)
    half = {"AZURE_OPENAI_API_KEY": "dummy", "SAYSO_WHISPER_URL": transcriber.url}
    run = sayso("doctor", "--json", env=desk.env | half)
    found = {finding["part"]: finding for finding in run.events}
    assert run.status == 1
    assert [part for part in found if not found[part]["ok"]] == ["Microphone", "Speech", "MCP: bad"]
    assert all(finding["ok"] or finding["remedy"] for finding in run.events)
    assert found["Talk key"]["text"] == "Alt+M"
    assert "muted" in found["Microphone"]["text"]
    assert "AZURE_OPENAI_ENDPOINT is missing" in found["Speech"]["text"]
    assert "oat milk" in found["Speech: local Whisper"]["text"]
    assert (len(claude.requests), len(transcriber.uploads)) == (1, 1)


def test_a_missing_model_is_named_rather_than_fetched(tmp_path):
    with HubServer({"model.bin": b"x" * 1000}) as hub:
        env = {"HF_ENDPOINT": hub.url, "SAYSO_WHISPER_MODEL": "test/model", "XDG_CACHE_HOME": str(tmp_path)}
        lines = sayso("doctor", env=env).out.splitlines()
    assert not hub.starts
    assert "✗ Speech: local Whisper: The speech model test/model is not ready yet." in lines
    assert "✗ Model: There is no key, so only known commands work." in lines


def test_a_broken_settings_file_is_the_one_finding(home):
    (home / "settings.toml").write_text("talk_kye = 'F9'")
    run = sayso("doctor")
    assert (run.status, run.out.count("✗"), "✓" in run.out) == (1, 1, False)
    assert "Did you mean talk_key?" in run.out


async def test_a_key_is_tried_for_real_and_neither_saved_nor_shown(claude, transcriber, home, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", transcriber.url)
    sources = Sources({}, None)
    assert (await try_key(sources, "ANTHROPIC_API_KEY", f" {claude.key}\n")).ok
    assert (await try_key(sources, "OPENAI_API_KEY", "dummy-speech")).ok
    assert transcriber.uploads[0].headers["Authorization"] == "Bearer dummy-speech"
    transcriber.fault = 401
    for name, value, cause in [
        ("ANTHROPIC_API_KEY", "wrong-key", "rejected"),
        ("ANTHROPIC_API_KEY", "wrong key", "not a key"),
        ("OPENAI_API_KEY", "wrong-key", "rejected"),
        ("AZURE_OPENAI_API_KEY", "wrong-key", "AZURE_OPENAI_ENDPOINT is missing"),
    ]:
        finding = await try_key(sources, name, value)
        assert (finding.ok, cause in finding.text, value in str(finding)) == (False, True, False), finding
    assert not any(b"dummy" in file.read_bytes() for file in home.iterdir() if file.is_file())
