"""Last word to transcript and to action, beside the peers, with each clip played at the pace of speech.

python -m tests.benchmarks.latency COMMANDS [--sentences FOLDER] [--paused FOLDER] [--realtimestt PYTHON]
"""

import argparse
import asyncio
from collections import defaultdict

import numpy as np

from sayso_speech.audio import FRAME, RATE
from tests.benchmarks.clips import Clip, error_rate, read_clips
from tests.benchmarks.contenders import RealtimeStt, sayso_and_stock
from tests.voice import script, silence

RELEASE_S, TIMEOUT_S, SHORT_S = 0.3, 1.0, 5
KNOWN = [
    "What's on my shopping list?",
    "Add oat milk to my shopping list.",
    "Show me my to-do list.",
    "Put rice on my shopping list.",
    "Read me my shopping list.",
    "Pause the music.",
    "What time is it?",
    "Set a timer for ten minutes.",
    "Clear my shopping list.",
]


class Table:
    def __init__(self, title):
        self._title, self._rows = title, defaultdict(list)

    def add(self, row, clip, outcome, since_s):
        self._rows[row].append((clip, outcome, since_s))

    def show(self):
        print(f"\n| {self._title} | Clips | Transcript, median / p95 (ms) | Action (ms) | WER (%) |")
        print("|---|---|---|---|---|")
        for name, runs in self._rows.items():
            cells = []
            for moment in ("transcript_s", "action_s"):
                waits = [
                    1000 * (getattr(outcome, moment) - since) for _, outcome, since in runs if getattr(outcome, moment)
                ]
                cells.append("{:,.0f} / {:,.0f}".format(*np.percentile(waits, [50, 95])) if waits else "")
            rate = error_rate([clip for clip, _, _ in runs], [outcome.text for _, outcome, _ in runs])
            print(f"| {name} | {len(runs)} | {' | '.join(cells)} | {rate:.1f} |", flush=True)


async def compare(title, clips, sayso, stock, peer):
    """The contenders take turns on each clip, so that the machine's moods fall on all alike."""
    table = Table(title)
    for clip in clips:
        last_s = clip.last_word_s
        baseline = stock.hear(clip.samples)
        table.add("Release to text: stock faster-whisper", clip, baseline, 0)
        for name, release_s in (("300 ms after the last word", last_s + RELEASE_S), ("at once", last_s)):
            table.add(
                f"Release to text: Sayso, key up {name}",
                clip,
                await sayso.hear(clip.samples, "en", release_s),
                release_s,
            )
        table.add("Hands-free: 1 s timeout, then stock", clip, baseline, -TIMEOUT_S)
        if peer:
            table.add("Hands-free: RealtimeSTT at its fastest", clip, peer.hear(clip.samples), last_s)
        table.add("Hands-free: Sayso", clip, await sayso.hear(clip.samples), last_s)
    table.show()


def joined(clips, seconds):
    """Sentences run together with a breath between them, up to about this length."""
    parts, texts = [], []
    while sum(map(len, parts)) < (seconds - 1) * RATE:
        clip = next(clips)
        parts += [silence(0.2), clip.samples[max(0, clip.spans[0].start - 4) * FRAME : clip.spans[-1].stop * FRAME]]
        texts.append(clip.text)
    return Clip("joined", np.concatenate(parts), " ".join(texts), "en")


async def by_length(sentences, sayso, runs):
    table = Table("Length of speech")
    clips = iter([clip for clip in sentences if 4.5 < clip.seconds < 6.5][:runs] + sentences)
    for seconds in (5, 60):
        for clip in [joined(clips, seconds) for _ in range(runs)]:
            for name, after_s in (("300 ms after", RELEASE_S), ("at once", 0)):
                release_s = clip.last_word_s + after_s
                table.add(
                    f"{seconds} s, key up {name}", clip, await sayso.hear(clip.samples, "en", release_s), release_s
                )
    table.show()


async def main(arguments):
    async with sayso_and_stock(arguments.model) as (sayso, stock):
        stock.hear(silence(1))
        peer = arguments.realtimestt and RealtimeStt(arguments.realtimestt, stock.folder)
        commands = [clip for clip in read_clips(arguments.commands) if clip.seconds < SHORT_S]
        await compare("Commands", commands, sayso, stock, peer)
        known = [Clip(text, script(0.3, text, 0.5), text, "en") for text in KNOWN]
        await compare("Known commands (synthetic voice)", known, sayso, stock, peer)
        if arguments.paused:
            await compare("Speech with a pause", read_clips(arguments.paused)[: arguments.runs * 2], sayso, stock, None)
        if peer:
            peer.close()
        if arguments.sentences:
            await by_length(read_clips(arguments.sentences), sayso, arguments.runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", help="a folder of short English requests")
    parser.add_argument("--sentences", help="a folder of read sentences, to join into long speech")
    parser.add_argument("--paused", help="a folder of speech with pauses in it")
    parser.add_argument("--realtimestt", help="a Python that has RealtimeSTT, faster-whisper and silero-vad")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--model", default="small")
    asyncio.run(main(parser.parse_args()))
