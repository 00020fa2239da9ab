"""The cues, the music and the voice, on a real sound server."""

import json
import shutil
import subprocess
import threading
import time

import numpy as np
import pytest

from sayso.lowering import Lowering
from sayso_speech.audio import RATE
from tests.e2e.desk import end
from tests.e2e.seating import eventually, heard_by, sit_at
from tests.program import until
from tests.voice import VOICE, script


class Ear:
    """Listens at the speakers."""

    def __init__(self, desk):
        self._heard = bytearray()
        options = ["--raw", "--format=float32le", "--channels=1", f"--rate={RATE}", "--latency-msec=20"]
        recorder = desk.spawn("parec", "-d", "speakers.monitor", *options, stdout=subprocess.PIPE)
        blocks = iter(lambda: recorder.stdout.read(640), b"")
        threading.Thread(target=lambda: list(map(self._heard.extend, blocks)), daemon=True).start()

    def sound(self, last_s=1000):
        return np.frombuffer(bytes(self._heard), np.float32)[-round(last_s * RATE) :]

    def is_loud(self, last_s=0.1):
        return np.abs(self.sound(last_s)).max(initial=0) > 0.01

    def hears_pitch(self, hz):
        spectrum = np.abs(np.fft.rfft(sound := np.pad(self.sound(), 1)))
        return spectrum[round(hz * len(sound) / RATE)] > 10


def play_music(desk):
    player = desk.spawn("sh", "-c", "exec pacat --client-name=Jukebox --latency-msec=50 </dev/zero")
    until(lambda: music(desk))
    return player


def music(desk):
    """The index and the volumes of its stream."""
    for stream in json.loads(desk.run("pactl", "-f", "json", "list", "sink-inputs")):
        if stream["properties"].get("application.name") == "Jukebox":
            return [stream["index"], *(channel["value_percent"] for channel in stream["volume"].values())]
    return []


def test_the_cues_sound_and_music_is_lowered_and_restored_even_after_a_crash(desk, start, transcriber):
    app, ear = start(), Ear(desk)
    play_music(desk)
    stream = music(desk)[0]
    desk.run("pactl", "set-sink-input-volume", stream, "80%", "60%")
    desk.run("pactl", "load-module", "module-loopback", "source=speakers.monitor", "sink=desk_feed", "latency_msec=50")
    desk.x("keydown", "alt+m")
    until(lambda: music(desk) == [stream, "32%", "24%"] and ear.hears_pitch(1568))
    assert not ear.hears_pitch(1174.7)
    time.sleep(0.4)
    desk.x("keyup", "alt+m")
    assert app.end_of_turn()["code"] == "no_speech"  # The microphone hears the speakers, and the cue is no request.
    until(lambda: music(desk) == [stream, "80%", "60%"] and ear.hears_pitch(1174.7))
    assert not transcriber.uploads

    desk.x("key", "alt+m")
    until(lambda: music(desk) == [stream, "32%", "24%"])
    app.process.kill()
    app.process.wait()
    desk.spawn(*app.process.args, env=heard_by(transcriber))
    until(lambda: music(desk) == [stream, "80%", "60%"])


async def test_a_song_that_ends_while_lowered_leaves_no_low_volume_and_the_users_own_change_stays(desk, monkeypatch):
    sit_at(desk, monkeypatch)
    desk.run("pactl", "load-module", "module-stream-restore")
    lowering, player = Lowering({}), play_music(desk)
    lowering.lower()
    await eventually(lambda: music(desk)[1] == "40%")
    end(player)
    await eventually(lambda: not music(desk))
    await lowering.close()
    play_music(desk)
    assert music(desk)[1] == "100%"

    lowering.lower()
    await eventually(lambda: music(desk)[1] == "40%")
    desk.run("pactl", "set-sink-input-volume", music(desk)[0], "10%")
    await lowering.close()
    assert music(desk)[1] == "10%"


@pytest.mark.parametrize("voice", ["", "piper"])
def test_a_reply_is_spoken_from_its_first_sentence_until_the_talk_key(desk, claude, start, transcriber, voice):
    if voice:
        from huggingface_hub import hf_hub_download

        voice, _ = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    elif not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed; tests/run.sh installs it")
    settings = {"SAYSO_SPOKEN_REPLIES": "on", "SAYSO_CUE_SOUNDS": "off", "SAYSO_VOICE": voice}
    app, ear = start(**settings), Ear(desk)
    transcriber.text = "Tell me a long story"
    claude.will("Once upon a time there was a story. " * 30, gate=threading.Event())
    app.hold_and_say(script("A story.", 0.1))
    until(ear.is_loud)
    assert not [event for event in app.events if event["type"] == "result"]
    desk.x("key", "alt+m")
    app.next("listening")
    desk.x("key", "Escape")
    app.next("cancelled")
    until(lambda: not ear.is_loud(1.0))  # The story would go on for a minute.
