"""Every test runs with no inherited credentials, a home and keyring of its own, and no way onto the real desktop."""

import os
from pathlib import Path

import pytest

from sayso_agent.store import Store
from tests.servers.claude import ClaudeServer
from tests.servers.transcription import TranscriptionServer
from tests.user import User

ROOT = Path(__file__).parent.parent
INHERITED = ("ANTHROPIC_", "OPENAI_", "AZURE_", "SPEECH_", "SAYSO_", "AUDIO_DEVICE", "PULSE_", "PIPEWIRE_", "QT_")
INHERITED += ("OTEL_", "MODEL_ID", "SHOW_THINKING")
INHERITED += ("PYTHONDONTWRITEBYTECODE",)  # Each of the many processes would compile the SDKs anew.
DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "LANGUAGE", "LC_ALL", "LC_MESSAGES")

for name in [name for name in os.environ if name.startswith(INHERITED) or name in DESKTOP]:
    del os.environ[name]
os.environ |= {
    "LANG": "C.UTF-8",
    "XDG_DATA_HOME": "/nonexistent",  # The machine's own apps would enter the vocabulary.
    "XDG_DATA_DIRS": "/nonexistent",
    "CLAUDE_CONFIG_DIR": "/nonexistent",  # And its own skills, the prompt.
    "PULSE_SERVER": "unix:/nonexistent",
    "DBUS_SESSION_BUS_ADDRESS": "unix:path=/nonexistent",
    "PYTHON_KEYRING_BACKEND": "tests.scratch_keyring.ScratchKeyring",
    "PYTHONPATH": str(ROOT),
}


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("SAYSO_HOME", str(folder))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def claude(monkeypatch):
    with ClaudeServer() as server:
        monkeypatch.setenv("ANTHROPIC_API_KEY", server.key)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        yield server
    assert not server.rejected


@pytest.fixture
def transcriber():
    with TranscriptionServer() as server:
        yield server


@pytest.fixture(scope="session")
def whisper():
    """The default model's folder. It is fetched once, into the cache that the app itself uses."""
    from tests.program import sayso

    return Path(
        sayso("model", "fetch", "--json", timeout=3000, env={"SAYSO_HOME": "/nonexistent"}).events[-1]["folder"]
    )


@pytest.fixture
def store(home):
    store = Store(home / "sayso.db")
    yield store
    store.close()


@pytest.fixture
async def user(store, claude):
    user = User(store, claude)
    yield user
    await user.agent.toolbox.close()
    await user.model.close()
