"""What the shipped phrases alone make of labelled requests.

    python -m tests.benchmarks.phrases HWU64 [OTHER...] [--hits OUT]

hwu64's hits are checked against its labels. Every hit, in any file, can be written out to be read.
"""

import argparse
import os
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sayso.assembly import Options, assemble, open_store
from sayso.settings import Sources
from sayso_agent.cache.action import calls_text
from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit
from tests.benchmarks.learning import read

GROUPS = {
    "alarm_set": ("Set an alarm", "reminder_set"),
    "lists_query": ("Show a list", "list_show"),
    **dict.fromkeys(
        ("audio_volume_up", "audio_volume_down", "audio_volume_mute"), ("Change the volume", "media_volume")
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--hits", type=Path, default=Path(os.devnull))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["SAYSO_HOME"], options.hits.open("w") as out:
        agent = assemble(Sources({}, None, {}), open_store(), Options(), "terminal", None, print)
        evening = datetime.now().astimezone().replace(hour=21)  # Whether a bare "seven" is clear depends on the hour.
        cache = Cache(
            replace(agent.scene, surroundings=replace(agent.scene.surroundings, now=lambda: evening)), agent.toolbox
        )
        print("| Requests | Rows | Hit with the label's tool | Hit with another |\n|---|---|---|---|")
        for path in options.files:
            counts = Counter()
            for row in read(path):
                group, tool = GROUPS.get(row["tool"], (f"The rest of {path.stem}", None))
                counts[group, "rows"] += 1
                if isinstance(hit := cache.lookup(row["text"]), Hit):
                    counts[group, hit.calls[0].name == tool] += 1
                    print(path.stem, row["label"], row["text"], calls_text(hit.calls), sep="\t", file=out)
            for group in sorted({group for group, _ in counts}):
                rows = counts[group, "rows"]
                print(f"| {group} | {rows:,} | {counts[group, True] / rows:.0%} | {counts[group, False]} |")


if __name__ == "__main__":
    main()
