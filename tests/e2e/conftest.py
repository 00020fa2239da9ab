import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.e2e.desk import Desk, RunningApp
from tests.program import until


@pytest.fixture
def desk(request):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "openbox", "trayer", "pulseaudio"))):
        pytest.skip("the virtual desktop is not installed; tests/run.sh installs it")
    with Desk(**getattr(request, "param", {})) as desk:
        yield desk


@pytest.fixture
def launch(desk, whisper):
    with ExitStack() as apps:
        yield lambda *arguments, **env: apps.enter_context(closing(RunningApp(desk, *arguments, env=env)))


@pytest.fixture
def editor(desk, tmp_path):
    """Another app, which has the focus. Its file holds what has been typed into it."""
    typed = tmp_path / "typed"
    typed.touch()
    desk.spawn(sys.executable, Path(__file__).with_name("other_app.py"), typed)
    until(lambda: desk.x("getactivewindow", "getwindowname") == "Editor")
    return typed
