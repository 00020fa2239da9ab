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
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_install_outside_the_checkout_needs_no_compiler_and_runs_the_sample(tmp_path, whisper, monkeypatch, route):
    monkeypatch.delenv("PYTHONPATH")
    uv, copy = find_uv_bin(), tmp_path / "copy"
    copy.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, copy / name)
    if route == "wheel":
        run(uv, "build", "-q", "--wheel", copy, "-o", tmp_path)
        [source] = tmp_path.glob("*.whl")
    else:
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm Copy"):
            run("git", *command.split(), cwd=copy)
        source = f"git+{copy.as_uri()}"
    run(uv, "venv", "-q", "--python", sys.executable, tmp_path / "venv")
    no_compiler = ["--only-binary", ":all:"] if route == "wheel" else []  # It would refuse Sayso's own source too.
    pins = ["-c", "constraints.txt"]
    run(uv, "pip", "install", "-q", "--python", tmp_path / "venv", *no_compiler, *pins, source, cwd=ROOT)
    shutil.rmtree(copy)
    assert run(tmp_path / "venv/bin/sayso", "ask", "--audio", "sample") == "Added oat milk to your shopping list.\n"
    shutil.rmtree(tmp_path / "venv")
