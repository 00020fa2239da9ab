"""The packages' own scripts, around a stand-in for the frozen program. The real builds are tried by the workflow."""

import importlib
import os
import shutil
import subprocess
import sys
import tarfile

import pytest

from sayso.platform.launcher import APP_ID
from sayso.platform.libraries import DESKTOP, MICROPHONE
from tests.conftest import ROOT
from tests.program import until

pytestmark = pytest.mark.skipif(not all(map(shutil.which, ("dpkg-deb", "xz"))), reason="dpkg-deb or xz is missing")


def run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "installers")
    return importlib.import_module


@pytest.fixture
def packages(script, tmp_path):
    program = tmp_path / "frozen/sayso"
    (program / "_internal").mkdir(parents=True, mode=0o700)
    for library in ("libportaudio.so.2", "libssl.so.3"):
        (program / "_internal" / library).touch(mode=0o600)
    (program / "sayso").write_text('#!/bin/sh\necho "ran $*" >>"$HOME/ran"\n')
    (program / "sayso").chmod(0o700)
    return script("pack_linux").pack(program.parent, tmp_path, quick=True)


def test_the_debian_package_declares_its_libraries_and_serves_every_user(packages, tmp_path):
    needs = run("dpkg-deb", "--field", packages[0], "Depends").strip().split(", ")
    assert {*DESKTOP.values(), *MICROPHONE.values()} <= set(needs)
    run("dpkg-deb", "--extract", packages[0], tmp_path / "root")
    program = tmp_path / "root/opt/sayso"
    modes = {path.name: path.stat().st_mode & 0o777 for path in program.rglob("*")}
    assert modes == {"sayso": 0o755, "_internal": 0o755, "libssl.so.3": 0o644}
    assert "Exec=/opt/sayso/sayso\n" in (tmp_path / f"root/usr/share/applications/{APP_ID}.desktop").read_text()


@pytest.fixture
def installed(packages, tmp_path):
    """The home folder of a user who has installed the archive twice over."""
    home = tmp_path / "Zoë's $5 home"
    (home / ".local/share/sayso").mkdir(parents=True)
    (home / ".local/share/sayso/sayso.db").write_text("reminders")
    with tarfile.open(packages[1]) as archive:
        folder = tmp_path / archive.getnames()[0]
    run("tar", "-xf", packages[1], "-C", tmp_path)
    for _ in range(2):
        run("sh", folder / "install.sh", env={"HOME": home, "PATH": os.defpath})
    shutil.rmtree(folder)
    return home


def test_the_archive_leaves_nothing_behind_but_the_users_data(installed):
    environment = {"HOME": installed, "PATH": os.defpath}
    run(installed / ".local/bin/sayso", "version", env=environment)
    assert (installed / ".local/lib/sayso/_internal/libportaudio.so.2").exists()
    run("sh", installed / ".local/lib/sayso/uninstall.sh", env=environment)
    left = {path.name: path.read_text() for path in installed.rglob("*") if not path.is_dir()}
    assert left == {"sayso.db": "reminders", "ran": "ran quit\nran version\nran quit\n"}


@pytest.mark.skipif(not shutil.which("gio"), reason="gio is not installed; tests/run.sh installs it")
def test_the_archives_launcher_entry_starts_it(installed):
    entry = installed / f".local/share/applications/{APP_ID}.desktop"
    run("gio", "launch", entry, env={"HOME": installed, "PATH": os.defpath})
    until(lambda: (installed / "ran").read_text() == "ran quit\nran \n")


@pytest.mark.parametrize("prefix", [[], ["-P", "-m", "sayso"]])
def test_the_packaged_program_answers_as_itself_and_as_python(prefix):
    assert run(sys.executable, ROOT / "installers/entry.py", *prefix, "version").startswith("sayso ")


@pytest.mark.parametrize(
    ("loaders", "own"), [({}, {}), ({"LD_LIBRARY_PATH_ORIG": "/mine"}, {"LD_LIBRARY_PATH": "/mine"})]
)
def test_programs_that_it_runs_never_get_its_libraries(script, loaders, own):
    environment = {"HOME": "/home", "LD_LIBRARY_PATH": "/opt/sayso/_internal", "_PYI_ARCHIVE_FILE": "sayso"} | loaders
    script("entry").restore_environment(environment)
    assert environment == {"HOME": "/home"} | own


@pytest.mark.parametrize("path", ["", r"C:\Tools;", r"%USERPROFILE%\bin;;C:\Sayso Other", r"C:\Long;" * 500], ids=len)
def test_a_windows_users_path_gains_sayso_once_and_is_given_back_whole(script, path):
    edited = script("user_path").edited
    added = edited(edited(path, "c:\\sayso\\", add=True), r"C:\Sayso", add=True)
    assert added == (rf"{path};C:\Sayso" if path else r"C:\Sayso")
    assert edited(added, r"C:\Sayso", add=False) == path
