"""The real tray app on the virtual desktop: a key, a microphone and a sound server in place of a played array.

python -m tests.benchmarks.desktop COMMANDS
"""

import os
import sys
import tempfile
import time
from contextlib import closing

import numpy as np

from sayso_speech.audio import RATE
from tests.benchmarks.clips import error_rate, read_clips
from tests.benchmarks.latency import RELEASE_S
from tests.e2e.desk import Desk, RunningApp


def main(folder):
    for name in [
        name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "AZURE_", "SPEECH_", "SAYSO_"))
    ]:
        del os.environ[name]
    clips, heard, waits = read_clips(folder), [], {"Key down to first sample": [], "Key up to transcript": []}
    with tempfile.TemporaryDirectory() as os.environ["SAYSO_HOME"], Desk() as desk, closing(RunningApp(desk)) as app:
        for clip in clips:
            pressed = time.time()
            desk.x("keydown", "alt+m")
            waits["Key down to first sample"].append(app.next("listening")["time"] - pressed)
            length = round((clip.last_word_s + RELEASE_S) * RATE)
            desk.speak(np.pad(clip.samples, (0, RATE))[:length])
            released = time.time()
            desk.x("keyup", "alt+m")
            transcript = app.next("transcript", final=True)
            waits["Key up to transcript"].append(transcript["time"] - released)
            heard.append(transcript["text"])
            app.end_of_turn()
    for name, seconds in waits.items():
        print("{}: {:,.0f} / {:,.0f} ms (median / p95)".format(name, *np.percentile(seconds, [50, 95]) * 1000))
    print(f"Word error rate: {error_rate(clips, heard):.1f}%")


if __name__ == "__main__":
    main(sys.argv[1])
