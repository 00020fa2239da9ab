import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.conftest import ROOT

SOURCES = ["pyproject.toml", "README.md", "LICENSE", ".gitignore", "speech", "agent", "desktop", "assets"]


def run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.timeout(600)
def test_an_install_outside_the_checkout_needs_no_compiler_and_runs_the_sample(tmp_path, whisper, monkeypatch):
    """From a wheel and from git, in one environment, since the dependencies take most of the time."""
    monkeypatch.delenv("PYTHONPATH")
    uv, copy, venv = find_uv_bin(), tmp_path / "copy", tmp_path / "venv"
    copy.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
    for command in ("init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm Copy"):
        run("git", *command.split(), cwd=copy)
    run(uv, "build", "-q", "--wheel", copy, "-o", tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    run(uv, "venv", "-q", "--python", sys.executable, venv)
    install = [uv, "pip", "install", "-q", "--python", venv, "-c", "constraints.txt"]

    run(*install, "--only-binary", ":all:", wheel, cwd=ROOT)
    assert run(venv / "bin/sayso", "ask", "--audio", "sample") == "Added oat milk to your shopping list.\n"

    run(uv, "pip", "uninstall", "-q", "--python", venv, "sayso")
    run(*install, f"git+{copy.as_uri()}", cwd=ROOT)
    shutil.rmtree(copy)
    assert "oat milk" in run(venv / "bin/sayso", "ask", "show my shopping list")
    shutil.rmtree(venv)
