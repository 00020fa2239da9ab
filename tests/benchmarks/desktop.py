"""The real tray app on the virtual desktop, measured from outside, as the X server and the system see it.

python -m tests.benchmarks.desktop [COMMANDS]

With a folder of recorded commands, it also speaks them through a key, a microphone and a sound server.
ROUNDS in the environment (20) scales it: there are 25 turns to a round. It takes about eight minutes.
"""

import gc
import os
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psutil

from sayso_assets import SAMPLE
from sayso_speech.audio import RATE
from sayso_speech.files import read_audio
from tests.benchmarks.clips import error_rate, read_clips
from tests.benchmarks.latency import RELEASE_S
from tests.benchmarks.onlooker import Onlooker
from tests.e2e.desk import Desk, RunningApp, end
from tests.program import COMMAND, until
from tests.servers.claude import ClaudeServer, call
from tests.servers.transcription import TranscriptionServer

ROUNDS = int(os.environ.get("ROUNDS", 20))
TURNS = 25 * ROUNDS
IDLE_S = ROUNDS
POPUP = "Sayso popup"
WORDS = 10_000
PROSE = "Tides follow the **Moon**, whose pull on the near side of the `Earth` is stronger than on the far side. "
CODE = "total = sum(item.price * item.count for item in basket)  # in pence\n"
ANSWERS = {
    "prose, lists and code": f"## Part\n\n{PROSE * 4}\n\n- {PROSE}\n- {PROSE}\n\n```python\n{CODE * 4}```\n\n",
    "one paragraph": PROSE,
    "one block of code": CODE,
}


def report(name, seconds, target=""):
    median, p95, most = np.percentile(seconds, [50, 95, 100]) * 1000
    print(f"{name}: {median:,.1f} / {p95:,.1f} / {most:,.1f} ms (median / p95 / most) {target}", flush=True)


@contextmanager
def fresh_desk():
    """With a fresh home, so each figure is taken with the first run's window open."""
    with tempfile.TemporaryDirectory() as os.environ["SAYSO_HOME"], Desk() as desk:
        yield desk


def say(app, transcriber, text):
    transcriber.text = text
    app.hold_and_say(read_audio(SAMPLE)[:RATE])
    return app.next("transcript", final=True), app.end_of_turn()


def launching():
    waits = []
    with fresh_desk() as desk, closing(Onlooker(desk)) as eye:
        for _ in range(max(3, ROUNDS // 2)):
            until(lambda: not eye.sees_icon())
            begun = time.perf_counter()
            process = desk.spawn(*COMMAND)
            waits.append(eye.when(eye.sees_icon) - begun)
            until(Path(os.environ["SAYSO_HOME"], "app.json").exists)
            end(process)
    report("Launch to tray icon", waits, "target 1,000")


def pressing(app, eye):
    waits = []
    for _ in range(ROUNDS):
        until(lambda: not eye.sees_popup())
        time.sleep(0.3)
        begun = eye.press("Alt_L", "m")
        waits.append(eye.when(eye.sees_popup) - begun)
        app.next("listening")
        eye.press("Escape")
        app.end_of_turn()
    report("Key press to painted popup", waits, "target 50")
    print(f"The first of those presses: {waits[0] * 1000:.1f} ms")


def hitting(app, transcriber):
    for name, request in (("list", "Add {} eggs to my shopping list."), ("timer", "Set a timer for {} hours.")):
        turns = [say(app, transcriber, request.format(number + 2)) for number in range(ROUNDS)]
        assert all(result["route"] == "cache" for _, result in turns), turns
        report(f"Transcript to result, {name}", [result["time"] - heard["time"] for heard, result in turns])


def idling(app, name):
    until(lambda: not app.desk.window(POPUP))
    process = psutil.Process(app.process.pid)
    time.sleep(2)
    process.cpu_percent()
    time.sleep(IDLE_S)
    microphone = "open" if app.desk.is_recording() else "closed"
    print(f"Idle, {name}: {process.cpu_percent():.1f}% CPU, {memory(process)}, microphone {microphone}")


def memory(process):
    held = process.memory_full_info()
    return f"{held.rss / 1e6:.0f} MB resident ({(held.rss - held.shared) / 1e6:.0f} MB apart from mapped files)"


def streaming(app, eye, claude):
    for place in ("Sayso", POPUP):
        for name, part in ANSWERS.items():
            text = "```python\n" * (part == CODE) + part * (WORDS // len(part.split()) + 1)
            claude.will(text, pace_s=0.0005)
            app.command("show")
            app.desk.await_focus("Sayso")
            if place == POPUP:
                eye.press("Escape")
                app.hold_and_say(read_audio(SAMPLE)[:RATE])
            else:
                app.desk.x("type", "Go on")
                eye.press("Return")
            window, waits, ended = int(until(lambda place=place: app.desk.window(place))), [], 0
            turn = app.next("text")["turn"]
            while not ended or time.perf_counter() < ended + 2:
                waits.append(eye.ping(window))
                if not ended and app.events[-1]["type"] == "result" and app.events[-1]["turn"] == turn:
                    ended = time.perf_counter()
                time.sleep(0.005)
            app.end_of_turn()
            report(f"Stall in {place!r} over {WORDS:,} words of {name}", waits, "target 50")


def enduring(app, eye, claude, transcriber):
    """Typed hits, the model's prose and tools, and a spoken request in every five turns."""
    process = psutil.Process(app.process.pid)
    app.command("show")
    app.desk.await_focus("Sayso")
    for turn in range(1, TURNS + 1):
        claude.script.clear()
        if turn % 5 == 0:
            say(app, transcriber, "What time is it?")
        else:
            claude.will(f"{PROSE}\n\n```python\n{CODE}```", *[call("timer_show", "yes")] * (turn % 2))
            app.desk.x(
                "type",
                "--delay",
                1,
                ("add tea to my shopping list", "undo that", f"why {turn}", f"how {turn}")[turn % 5 - 1],
            )
            eye.press("Return")
            assert app.end_of_turn()["type"] == "result"
        if turn % (TURNS // 5) == 0:
            time.sleep(1)
            facts = f"{memory(process)}, {process.num_fds()} open files, {process.num_threads()} threads"
            print(f"After {turn} turns: {facts}", flush=True)


def with_cloud_speech():
    with fresh_desk() as desk, ClaudeServer() as claude, TranscriptionServer() as transcriber:
        env = {"ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url}
        env |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": transcriber.url}
        with closing(RunningApp(desk, env=env)) as app, closing(Onlooker(desk)) as eye:
            pressing(app, eye)
            hitting(app, transcriber)
            idling(app, "cloud speech and Claude (target 250 MB)")
            enduring(app, eye, claude, transcriber)
            transcriber.text = "Tell me more."
            streaming(app, eye, claude)


def with_local_speech(clips=()):
    heard, waits = [], {"Key down to first sample": [], "Key up to transcript": []}
    with fresh_desk() as desk, ClaudeServer() as claude:
        env = {"ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url}
        with closing(RunningApp(desk, env=env)) as app:
            app.hold_and_say(read_audio(SAMPLE))
            app.end_of_turn()
            idling(app, "local small and Claude (target 750 MB)")
            for clip in clips:
                pressed = time.time()
                desk.x("keydown", "alt+m")
                waits["Key down to first sample"].append(app.next("listening")["time"] - pressed)
                length = round((clip.last_word_s + RELEASE_S) * RATE)
                desk.speak(np.pad(clip.samples, (0, RATE))[:length])
                released = time.time()
                desk.x("keyup", "alt+m")
                before = len(app.events)
                end = app.end_of_turn()
                finals = (each for each in app.events[before:] if each["type"] == "transcript" and each["final"])
                transcript = next(finals, end | {"text": ""})  # It may have made nothing of the clip.
                waits["Key up to transcript"].append(transcript["time"] - released)
                heard.append(transcript["text"])
    if clips:
        for name, seconds in waits.items():
            report(name, seconds)
        print(f"Word error rate: {error_rate(clips, heard):.1f}%")


def main(folder=None):
    for name in [
        name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "AZURE_", "SPEECH_", "SAYSO_"))
    ]:
        del os.environ[name]
    gc.disable()  # A pause of this process would be counted against the app.
    launching()
    with_cloud_speech()
    with_local_speech(read_clips(folder) if folder else ())


if __name__ == "__main__":
    main(*sys.argv[1:])
