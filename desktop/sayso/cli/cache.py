"""`sayso cache`: what has been learned."""

import dataclasses
import json
import sys
from argparse import Namespace

from sayso.assembly import Options, assemble, open_store
from sayso.cli.options import options_of, sources_of
from sayso.cli.output import harmless
from sayso.errors import SaysoError
from sayso.platform.clipboard import SystemClipboard
from sayso_agent.cache import ledger
from sayso_agent.cache.action import calls_text
from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit
from sayso_agent.spoken.durations import counted, duration_text
from sayso_agent.store import Store

_REASONS = {
    "routine": "It is your routine “{}”.",
    "exact": "It repeats “{}”, which was learned from the model.",
    "phrase": "It is the shipped phrase “{}”.",
    "answer": "The answer to “{}” has been kept.",
    "pattern": "It fits the learned pattern “{}”.",
}


def show(arguments: Namespace) -> int:
    entries = ledger.entries(open_store())
    for entry in entries:
        if arguments.json:
            print(json.dumps(dataclasses.asdict(entry), ensure_ascii=False))
        else:
            print(harmless(f"{entry.id:10}  {entry.says}  [{entry.kind}, {entry.state}, {counted(entry.hits, 'hit')}]"))
            print(harmless(f"{'':12}→ {entry.does}\n") * bool(entry.does), end="")
    seconds, tokens = sum(entry.saved_ms for entry in entries) / 1000, sum(entry.saved_tokens for entry in entries)
    if not arguments.json and (tokens or not entries):
        print(f"Saved about {duration_text(seconds)} and {tokens:,} tokens." if entries else "Nothing is learned yet.")
    return 0


def explain(arguments: Namespace) -> int:
    cache = _cache(arguments, open_store(), options_of(arguments))
    for text in [" ".join(arguments.text)] if arguments.text else filter(None, map(str.strip, sys.stdin)):
        found = cache.lookup(text)
        calls, reason = (
            (found.calls, _REASONS[found.kind].format(found.says)) if isinstance(found, Hit) else ([], found.reason)
        )
        if arguments.json:
            made = [{"name": call.name, "arguments": call.arguments} for call in calls]
            line = {"text": text, "hit": isinstance(found, Hit), "calls": made, "reason": reason}
            print(json.dumps(line), flush=True)
        else:
            verdict = f"Hit: {calls_text(calls)}".removesuffix(": ") if isinstance(found, Hit) else "Miss"
            print(harmless(f"{text}\n  {verdict}\n  {reason}"), flush=True)
    return 0


def forget(arguments: Namespace) -> int:
    store, which = open_store(), " ".join(arguments.which)
    ids = [entry.id for entry in ledger.entries(store) if which in (entry.id, entry.says)]
    if not (ids and ledger.forget(store, ids[0])):
        found = _cache(arguments, store, Options()).lookup(which)
        if isinstance(found, Hit) and found.kind == "phrase":
            raise SaysoError("bad_command", "That is a shipped phrase.", "Say “that's wrong” after it, to silence it.")
        if not (isinstance(found, Hit) and ledger.forget(store, found.rule)):
            raise SaysoError("bad_command", f"The cache holds nothing for “{which}”.", "See `sayso cache list`.")
    print(json.dumps({"forgot": which}) if arguments.json else harmless(f"Forgot “{which}”."))
    return 0


def clear(arguments: Namespace) -> int:
    ledger.clear(open_store())
    print(json.dumps({"cleared": True}) if arguments.json else "Forgot all that was learned. Your routines stay.")
    return 0


def _cache(arguments: Namespace, store: Store, options: Options) -> Cache:
    sources = sources_of(arguments)
    return assemble(sources, store, options, "terminal", SystemClipboard({}), lambda _: None).cache
