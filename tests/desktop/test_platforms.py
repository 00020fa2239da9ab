"""The platform's decisions, which need no desktop."""

import plistlib
import shutil
import subprocess
import sys

import pytest

from sayso.errors import SaysoError
from sayso.hotkeys.chords import Chord, chords_of
from sayso.hotkeys.matcher import Matcher
from sayso.platform import launcher
from sayso.platform.launcher_linux import LinuxLauncher
from sayso.platform.launcher_macos import MacLauncher
from sayso.sentences import Sentences
from sayso.settings import Settings
from sayso.tools.pointing import SCREEN, SELECTION, THIS, points_at
from tests.program import until


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("shift + ALT + m", "Alt+Shift+M"),
        ("Cmd+Option+Space", "Alt+Super+Space"),
        ("Ctrl++", "Ctrl++"),
        ("Meta+PgDown", "Super+PageDown"),
        ("Control+comma", "Ctrl+,"),
        ("f9", "F9"),
        ("Alt+ö", "Alt+Ö"),
    ],
)
def test_a_chord_is_read_as_people_write_it(written, read):
    assert str(Chord.parse(written)) == read
    assert Chord.parse(read) == Chord.parse(written)


@pytest.mark.parametrize("written", ["m", "Shift+M", "Space", "Enter", "Esc", "Alt", "Alt+", "Hyper+M", "Alt+M+N", "+"])
def test_a_chord_that_would_take_typing_or_is_none_is_refused(written):
    with pytest.raises(SaysoError, match="cannot be used"):
        Chord.parse(written)


def test_a_hotkey_can_be_switched_off_and_two_cannot_share_a_chord():
    chords, faults = chords_of(Settings(dictation_key="alt+m", window_key="None"))
    assert (list(chords), list(faults)) == (["talk_key"], ["dictation_key"])


def test_a_hook_swallows_its_chord_with_its_repeats_and_nothing_else():
    told = []
    matcher = Matcher({(77, frozenset({"alt"})): "talk"}, 27, lambda name, is_down, _: told.append((name, is_down)))
    script = [
        (77, True, set(), 0, False),
        (77, False, set(), 0, False),
        (77, True, {"alt", "ctrl", "altgr"}, 0, False),
        (27, True, set(), 0, False),
        (77, True, {"alt"}, 1, True),
        *((77, True, set(), at_s, True) for at_s in range(2, 9)),  # It repeats, and Alt is already up.
        (77, False, set(), 9, True),
        (77, True, {"alt"}, 10, True),
        (77, True, set(), 60, False),  # The release was lost in sleep, and this is an ordinary m.
    ]
    assert [matcher.swallows(*step[:4]) for step in script] == [step[4] for step in script]
    assert told == [("talk", True), ("talk", False)] * 2
    matcher.takes_escape = True
    assert matcher.swallows(27, True, {"alt"}, 61)


@pytest.mark.parametrize(
    ("pattern", "meant", "not_meant"),
    [
        (
            THIS,
            "Explain this|Make this more polite|Translate this into French|What does this mean?|Fix the grammar in this"
            "|Please summarise this email|What's wrong with this code?",
            "What is this week's agenda?|Make this week less busy|Add this to my list|Explain that|Don't read this"
            "|Summarise this morning's notes|Explain this year",
        ),
        (
            SELECTION,
            "Translate the selected text|Explain what I've highlighted|Shorten my selection",
            "Explain natural selection|Show the selection of cheeses|I selected a film|Without the selected text",
        ),
        (
            SCREEN,
            "What's on my screen?|Look at my screen|Explain the error on the screen|What am I looking at?",
            "Lock the screen|How do I take a screenshot?|Check my screen brightness|Never look at my screen"
            "|Show the list on the screen",
        ),
    ],
    ids=["this", "selection", "screen"],
)
def test_only_words_that_point_at_it_are_leave_to_read(pattern, meant, not_meant):
    assert [words for words in meant.split("|") if not points_at(words, pattern)] == []
    assert [words for words in not_meant.split("|") if points_at(words, pattern)] == []


@pytest.mark.parametrize("step", [1, 7, 1000])
def test_a_reply_is_said_in_plain_sentences_however_it_streams(step):
    reply = (
        "# Plan\nDr. Li paid **$3.50** at 9 a.m. today. See [the docs](https://a.example/b) or https://www.b.example/c!\n"
        "```sh\nrm -rf x. Now\n```\n1. Use `my_list` 🎉\n\n| a | b |\n|---|---|\n好。It is 2 * 3 °C"
    )
    sentences = Sentences()
    said = [line for at in range(0, len(reply), step) for line in sentences.add(reply[at : at + step])]
    assert said + sentences.finish() == [
        "Plan",
        "Dr. Li paid $3.50 at 9 a.m. today.",
        "See the docs or b.example",
        "Use my_list",
        "a, b",
        "好。",
        "It is 2 * 3 °C",
    ]


@pytest.fixture
def installation(tmp_path, monkeypatch):
    """In an awkward folder, with a Python that only writes down how it was started."""
    python = tmp_path / "Zoë's 100% $apps/python"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\necho "$SAYSO_HOME $*" > {tmp_path}/new\nmv {tmp_path}/new {tmp_path}/started\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    return lambda: until((tmp_path / "started").exists) and (tmp_path / "started").read_text()


@pytest.mark.skipif(not shutil.which("gio"), reason="gio is not installed; tests/run.sh installs it")
def test_the_launcher_entry_starts_this_installation_and_login_can_be_switched(installation, tmp_path, home):
    assert (launcher.has_launcher(), launcher.starts_at_login()) == (False, False)
    launcher.add_launcher()
    launcher.start_at_login(True)
    assert launcher.has_launcher()
    assert launcher.starts_at_login()
    (entry,) = tmp_path.glob("applications/*.desktop")
    subprocess.run(["gio", "launch", entry], env={"PATH": "/usr/bin:/bin"}, check=True)
    assert installation() == f"{home} -P -m sayso\n"

    (autostart,) = tmp_path.glob("autostart/*.desktop")
    autostart.write_text(f"{autostart.read_text()}Hidden=true\n")  # As the desktop's own settings switch it off.
    assert not launcher.starts_at_login()
    launcher.start_at_login(False)
    assert not autostart.exists()
    shutil.rmtree(tmp_path / "Zoë's 100% $apps")
    assert not launcher.has_launcher()


def test_the_bundle_for_macos_starts_this_installation(installation, tmp_path, home):
    MacLauncher().start_at_login(True)
    (agent,) = tmp_path.glob("Library/LaunchAgents/*.plist")
    bundle = tmp_path / plistlib.loads(agent.read_bytes())["ProgramArguments"][1]
    facts = plistlib.loads((bundle / "Contents/Info.plist").read_bytes())
    subprocess.run([bundle / "Contents/MacOS" / facts["CFBundleExecutable"]], env={"PATH": "/usr/bin:/bin"}, check=True)
    assert installation() == f"{home} -P -m sayso\n"
    MacLauncher().start_at_login(False)
    assert not MacLauncher().starts_at_login()


@pytest.fixture
def package(installation, monkeypatch):
    """Makes this process the program of an installer, at the path that is given."""

    def run_as(program):
        monkeypatch.setattr(sys, "frozen", True, raising=False)
        monkeypatch.setattr(sys, "executable", str(program))

    return run_as


def test_on_windows_a_package_starts_its_own_windowless_program(package, monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        assert launcher.own_command()[0].endswith("pythonw.exe")
        package("C:/Sayso/sayso.exe")
        assert launcher.own_command() == ["C:/Sayso/saysow.exe"]


def test_the_menu_entry_of_a_package_is_never_hidden_but_by_the_user(package, monkeypatch, tmp_path):
    own, packaged = (tmp_path / share / f"applications/{launcher.APP_ID}.desktop" for share in ("", "usr"))
    monkeypatch.setenv("XDG_DATA_DIRS", f"/nonexistent:{tmp_path}/usr")
    LinuxLauncher().introduce()  # By an installation from before the package.
    assert (own.exists(), launcher.has_launcher()) == (True, False)
    packaged.parent.mkdir(parents=True)
    packaged.write_text("[Desktop Entry]\nExec=/opt/sayso/sayso\n")
    package("/opt/sayso/sayso")
    for _ in range(2):
        LinuxLauncher().introduce()
        assert (own.exists(), launcher.has_launcher()) == (False, True)
    own.write_text("[Desktop Entry]\nNoDisplay=true\n")
    LinuxLauncher().introduce()
    assert not launcher.has_launcher()
    launcher.start_at_login(True)
    assert " /opt/sayso/sayso\nTryExec=/opt/sayso/sayso\n" in (tmp_path / "autostart" / own.name).read_text()


def test_the_bundle_of_a_package_for_macos_is_never_written_to(package, tmp_path):
    contents = tmp_path / "Applications/Sayso.app/Contents"
    (contents / "Frameworks").mkdir(parents=True)
    with pytest.raises(SaysoError, match="Another installation"):
        MacLauncher().start_at_login(True)
    package("/Volumes/Sayso/Sayso.app/Contents/MacOS/sayso")
    with pytest.raises(SaysoError, match="will be gone"):
        MacLauncher().start_at_login(True)
    assert not MacLauncher().starts_at_login()
    package(contents / "MacOS/sayso")
    MacLauncher().add()
    MacLauncher().start_at_login(True)
    (agent,) = tmp_path.glob("Library/LaunchAgents/*.plist")
    assert plistlib.loads(agent.read_bytes())["ProgramArguments"][-1] == sys.executable
    assert [path.name for path in contents.iterdir()] == ["Frameworks"]
