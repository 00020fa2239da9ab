"""Streams labelled requests through the real cache, from empty, with each label standing in for the model.

    python -m tests.benchmarks.learning FILE... [--questions FILE] [--disagreements OUT] [--cautious]

A file has a JSON object a line: `text`, `tool` (null where nothing should hit) and `args`.
"""

import argparse
import json
import random
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit
from sayso_agent.cache.learner import Observed
from sayso_agent.cache.lesson import gist
from sayso_agent.conversation import Conversation
from sayso_agent.history import Call
from sayso_agent.mcp.tools import McpTool
from sayso_agent.store import Store
from sayso_agent.surroundings import Surroundings
from sayso_agent.toolbox import Toolbox
from sayso_agent.tools.tool import Scene


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def tools_for(rows, learns):
    names = {}
    for row in rows:
        names.setdefault(row["tool"], {}).update(dict.fromkeys(row["args"], {"type": "string"}))  # noqa: RUF024
    return [
        McpTool(print, learns=learns, offered_as=name, listing={"name": name, "inputSchema": {"properties": described}})
        for name, described in names.items()
        if name
    ]


def calls_of(row):
    return [Call("", row["tool"], row["args"])] if row["tool"] else []


def empty_cache(folder, tools):
    store = Store(Path(tempfile.mkdtemp(dir=folder), "sayso.db"))
    Conversation(store, "benchmark", "benchmark").touch()
    return Cache(Scene(store, Surroundings(Path(folder))), Toolbox(store, tools))


def teach(cache, text, calls):
    cache.learn(text, Observed("", "benchmark", calls, bool(calls), bool(calls)))


def stream(cache, rows):
    """Gives each hit with its row. A hit teaches nothing, since no model sees it."""
    for row in rows:
        if isinstance(hit := cache.lookup(row["text"]), Hit):
            yield row, hit
        else:
            teach(cache, row["text"], calls_of(row))


def exact_match(rows):
    seen = {}
    for row in rows:
        if calls := seen.get(row["text"].casefold()):
            yield row, Hit("exact", "", "", calls)
        else:
            seen[row["text"].casefold()] = calls_of(row)


def disagrees(row, hit):
    return gist(hit.calls) != gist(calls_of(row))


def measure(path, options, folder):
    rows, shares, asked, wrong = read(path), {}, [], Counter()
    wanted, tools = sum(bool(row["tool"]) for row in rows), tools_for(rows, options.learns)
    for seed in range(options.seed, options.seed + options.shuffles):
        order, cache = random.Random(seed).sample(rows, len(rows)), empty_cache(folder, tools)
        for name, hits in (("Exact text", list(exact_match(order))), ("Sayso", list(stream(cache, order)))):
            against = [(row, hit) for row, hit in hits if disagrees(row, hit)]
            shares.setdefault(name, []).append((len(hits) / wanted, len(against) / max(1, len(hits)), len(hits)))
        if options.questions:
            questions = read(options.questions)
            answered = [(row, hit) for row in questions if isinstance(hit := cache.lookup(row["text"]), Hit)]
            asked.append(len(answered))
            against += answered
        wrong.update(
            (row["text"], gist(hit.calls), json.dumps([row["tool"] or row.get("label"), row["args"]]))
            for row, hit in against
        )
    for name, runs in shares.items():
        hit, against, count = map(statistics.mean, zip(*runs, strict=True))
        on_questions = f"{statistics.mean(asked):.1f} of {len(questions):,}" if asked and name == "Sayso" else ""
        print(f"| {path.stem} | {name} | {hit:.1%} ({count:,.0f}) | {against:.1%} | {on_questions} |", flush=True)
    if options.disagreements:
        with options.disagreements.open("a") as file:
            file.writelines("\t".join([path.stem, str(times), *each]) + "\n" for each, times in wrong.most_common())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--questions", type=Path, help="requests to put to the warm cache")
    parser.add_argument("--disagreements", type=Path, help="add them to this file, to be read")
    parser.add_argument("--shuffles", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    help = "take the tools for ones whose mistakes matter, so that no slot takes new text"
    parser.add_argument(
        "--cautious", dest="learns", action="store_const", const="known text", default="any text", help=help
    )
    options = parser.parse_args()
    print("| File | Method | Hits | Disagree | Hits on the questions |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path in options.files:
            measure(path, options, folder)


if __name__ == "__main__":
    main()
