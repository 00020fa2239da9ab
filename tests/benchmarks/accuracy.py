"""Word error rate beside stock faster-whisper, requests made of noise, and speech cut off early.

python -m tests.benchmarks.accuracy FOLDER... [--cut-off FOLDER]
"""

import argparse
import asyncio
from itertools import pairwise
from pathlib import Path

from sayso_speech.audio import FRAME_S
from tests.benchmarks.clips import error_rate, read_clips
from tests.benchmarks.contenders import sayso_and_stock

SPEED = 4  # Slow enough that long speech is still cut and decoded as it goes.
TIMEOUT_S = 1.0


async def main(arguments):
    async with sayso_and_stock(arguments.model) as (sayso, stock):
        print("| Set | Clips | Gave no request | WER, Sayso (%) | WER, stock (%) |\n|---|---|---|---|---|")
        for folder in arguments.folders:
            clips = read_clips(folder)
            ours = [(await sayso.hear(c.samples, c.language or "en", c.seconds + 0.1, SPEED)).text for c in clips]
            rates = ["", ""]
            if all(clip.text for clip in clips):
                theirs = [stock.hear(clip.samples, clip.language).text for clip in clips]
                rates = [f"{error_rate(clips, heard):.1f}" for heard in (ours, theirs)]
            print(f"| {Path(folder).name} | {len(clips)} | {ours.count('')} | {' | '.join(rates)} |", flush=True)
        for folder in arguments.cut_off:
            clips = read_clips(folder)
            ours = [(await sayso.hear(clip.samples)).closed_s < clip.last_word_s for clip in clips]
            fixed = [any((b.start - a.stop) * FRAME_S >= TIMEOUT_S for a, b in pairwise(c.spans)) for c in clips]
            print(
                f"\n{Path(folder).name}, cut off of {len(clips)}: Sayso {sum(ours)}, a fixed 1 s timeout {sum(fixed)}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--cut-off", nargs="*", default=[], help="folders of speech with pauses, played hands-free")
    parser.add_argument("--model", default="small")
    asyncio.run(main(parser.parse_args()))
