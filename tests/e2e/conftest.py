import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.e2e.desk import Desk, RunningApp
from tests.e2e.seating import heard_by
from tests.voice import script


@pytest.fixture
def desk(request):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "openbox", "trayer", "pulseaudio"))):
        pytest.skip("the virtual desktop is not installed; tests/run.sh installs it")
    with Desk(**getattr(request, "param", {})) as desk:
        yield desk


@pytest.fixture
def apps(desk):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def launch(desk, apps, whisper):
    return lambda *arguments, **env: apps.enter_context(closing(RunningApp(desk, *arguments, env=env)))


@pytest.fixture
def start(desk, apps, transcriber):
    """An app that loads no speech model, and hears whatever `transcriber.text` says."""
    return lambda *arguments, **env: apps.enter_context(
        closing(RunningApp(desk, *arguments, env=heard_by(transcriber) | env))
    )


@pytest.fixture
def say(transcriber):
    """To an app from `start`."""

    def say(app, text):
        transcriber.text = text
        app.hold_and_say(script("Go on.", 0.2))

    return say


@pytest.fixture
def editor(desk, tmp_path):
    """Another app, which has the focus. Its file holds what has been typed into it."""
    typed = tmp_path / "typed"
    typed.touch()
    desk.spawn(sys.executable, Path(__file__).with_name("other_app.py"), typed)
    desk.await_focus("Editor")
    return typed
