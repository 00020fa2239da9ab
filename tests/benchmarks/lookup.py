"""How long the cache takes with 10,000 learned rules, which are made from the words of a labelled file.

python -m tests.benchmarks.lookup FILE
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from sayso.assembly import Options, assemble, open_store
from sayso.settings import Sources
from sayso_agent.cache import ledger
from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit
from sayso_agent.conversation import Conversation
from sayso_agent.toolbox import Toolbox
from tests.benchmarks.agent import whole_process
from tests.benchmarks.learning import calls_of, read, teach, tools_for

RULES = 10_000


def timed(action):
    started = time.perf_counter()
    return action(), time.perf_counter() - started


def main():
    rows, chance = read(Path(sys.argv[1])), random.Random(0)
    words = sorted({word for row in rows for word in row["text"].split() if word.isalpha()})
    with tempfile.TemporaryDirectory() as os.environ["SAYSO_HOME"]:
        store = open_store()
        Conversation(store, "benchmark", "benchmark").touch()
        agent = assemble(Sources({}, None, {}), store, Options(), "terminal", None, print)
        toolbox = Toolbox(store, [*agent.toolbox.own.values(), *tools_for(rows, "any text")])
        cache, chosen = Cache(agent.scene, toolbox), chance.sample(rows, len(rows) * 3 // 4)
        for row in chosen:
            teach(cache, row["text"], calls_of(row))
        while store.rows("SELECT count(DISTINCT rule) FROM lessons")[0][0] < RULES:
            for row in chance.sample([row for row in chosen if row["tool"]], 200):
                teach(cache, f"{row['text']} {chance.choice(words)}", calls_of(row))
        cache = Cache(agent.scene, toolbox)
        print(f"Reading {len(ledger.entries(store)):,} entries at start: {timed(cache.prepare)[1] * 1000:.0f} ms\n")
        runs = [timed(lambda row=row: cache.lookup(row["text"])) for row in rows]
        taught = {row["text"] for row in chosen}
        groups = {
            "all": [seconds for _, seconds in runs],
            "requests never seen": [
                seconds for row, (_, seconds) in zip(rows, runs, strict=True) if row["text"] not in taught
            ],
            "hits on a pattern": [seconds for hit, seconds in runs if isinstance(hit, Hit) and hit.kind == "pattern"],
        }
        print("| Lookup | Count | Median / p99 (ms) |\n|---|---|---|")
        for name, seconds in groups.items():
            print(
                "| {} | {:,} | {:.2f} / {:.2f} |".format(name, len(seconds), *np.percentile(seconds, [50, 99]) * 1000)
            )
        seconds = [whole_process("cache", "explain", "a request that needs every lesson") for _ in range(5)]
        print(f"\nA whole process that reads them all: {np.median(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
