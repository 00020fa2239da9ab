"""The tools that need a desktop."""

import os
import time
from pathlib import Path

import numpy as np
import pytest

from sayso_speech.audio import to_wav
from tests.program import COMMAND, sayso, until
from tests.servers.claude import call
from tests.voice import silence

MPRIS = Path("/etc/mpv/scripts/mpris.so")


def test_a_timer_set_in_a_terminal_rings_in_the_tray_app_until_told_to_stop(desk, editor, start, say, tmp_path):
    app = start()

    def is_sounding():
        return "protocol-native" in desk.run("pactl", "list", "short", "sink-inputs")

    with (tmp_path / "heard").open("wb") as heard:
        desk.spawn("parec", "-d", "speakers.monitor", "--format=s16le", "--latency-msec=50", stdout=heard)
    run = sayso("ask", "set a timer for two seconds")
    assert (run.out, run.err) == ("Started a timer for 2 seconds.\n", "")
    assert app.next("alarm")["text"] == "Your timer for 2 seconds is done"
    until(lambda: desk.window("Sayso alarm"))
    until(lambda: np.abs(np.fromfile(tmp_path / "heard", "<i2")).max(initial=0) > 3000)
    assert desk.focus() == "Editor"
    say(app, "Stop the timer.")
    assert app.end_of_turn()["text"] == "Stopped."
    until(lambda: not desk.window("Sayso alarm") and not is_sounding())
    assert sum(event["type"] == "alarm" for event in app.events) == 1


def test_a_question_takes_a_spoken_yes_or_a_click_and_the_clipboard_is_the_desktops(desk, claude, start, say, tmp_path):
    app = start("--workspace", str(tmp_path))

    def asked(*calls):
        claude.script.clear()
        claude.will(*calls)
        say(app, "Please tidy up.")
        return app.next("approval")

    assert asked(call("bash", command="touch spoken"))["detail"] == "touch spoken"
    say(app, "Yes, go ahead.")
    assert app.next("tool_result")["ok"]
    assert (tmp_path / "spoken").exists()
    app.next("result", route="model")

    asked(call("clipboard_write", text="Zoë <b>"))
    until(lambda: desk.geometry(desk.window("Sayso popup"))[3] > 150)
    time.sleep(0.5)  # A click that comes sooner is taken for the end of a double click.
    desk.click("Sayso popup", 70, -78)
    assert app.end_of_turn()["text"] == "Copied: Zoë <b>"

    claude.will(call("clipboard_read"), call("clipboard_write", text="Next"))
    assert "Zoë <b>" in desk.run(*COMMAND, "ask", "Use my clipboard", "--json")
    claude.will(call("clipboard_read"))
    say(app, "Read my clipboard.")
    assert app.next("tool_result")["summary"] == "Sent from the clipboard: Next"


def test_an_installed_app_opens_by_name(tmp_path, monkeypatch):
    (tmp_path / "applications").mkdir()
    entry = f'[Desktop Entry]\nType=Application\nName=Note Pad\nName[fr]=Bloc\nExec=touch "{tmp_path}/it ran" %U\n'
    (tmp_path / "applications/pad.desktop").write_text(entry)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert sayso("ask", "Open Notepad.").out == "Opened Note Pad.\n"
    until((tmp_path / "it ran").exists)
    assert "needs Claude" in sayso("ask", "open a pad thai recipe").err


@pytest.mark.skipif(not MPRIS.exists(), reason="tests/run.sh installs mpv and mpv-mpris")
def test_music_by_name_and_the_controls(desk, claude, tmp_path, monkeypatch):
    music = tmp_path / "music"
    (music / "Nina").mkdir(parents=True)
    songs = ["Nina/01 Nina Simone - Sinnerman.wav", "Nina/02 Nina Simone - Feeling Good.wav", "Björk - Jóga.wav"]
    for name in songs:
        (music / name).write_bytes(to_wav(silence(60)))
    (music / "Focus.m3u").write_bytes(("\ufeff#EXTM3U\r\n" + "\r\n".join(songs[::-1]).replace("/", "\\")).encode())
    (tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    (tmp_path / "xdg-open").chmod(0o755)
    env = desk.env | {"SAYSO_MUSIC_FOLDER": str(music), "PATH": f"{tmp_path}:{os.environ['PATH']}"}

    def ask(text, *calls):
        claude.script.clear()
        claude.will(*calls)
        run = sayso("ask", text, env=env)
        return (run.out + run.err).strip()

    assert "No music player" in ask("next song")
    desk.spawn("mpv", "--no-config", f"--script={MPRIS}", "--idle", "--no-video", "--ao=null")
    until(lambda: "No music player" not in ask("next song"))
    assert ask("Show it", call("playlist_show", name="my focus playlist")).splitlines() == [
        "Focus:",
        "1. Jóga by Björk",
        "2. Feeling Good by Nina Simone",
        "3. Sinnerman by Nina Simone",
    ]
    assert (
        ask("Play it", call("media_play", name="focus", track=2)) == "Playing Focus, from Feeling Good by Nina Simone."
    )
    assert "Feeling Good" in ask("What's playing?")
    assert "Sinnerman" in ask("Next song.")
    assert "Feeling Good" in ask("Previous track")
    assert ask("Pause the music.").startswith("Paused")
    assert ask("pause") == "Nothing is playing."
    assert ask("Resume the music.").startswith("Playing")
    assert ask("Play it", call("media_play", name="joga")) == "Playing Jóga by Björk."
    assert "Jóga" in ask("what song is this")
    assert "search for it is open" in ask("Play it", call("media_play", name="Simon & Garfunkel"))
    assert (tmp_path / "opened").read_text().strip().endswith("?q=Simon%20%26%20Garfunkel")
    assert [ask("Set the volume to 40%."), ask("Turn the volume up.")] == ["The volume is 40%.", "The volume is 50%."]
    assert "50%" in desk.run("pactl", "get-sink-volume", "speakers")
    assert ask("mute the sound") == "The sound is muted."
