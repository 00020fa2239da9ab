"""Routines: the user's own phrases, each for several calls. They are data, and nothing drops them unasked."""

import re
import sqlite3
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from sayso_agent.cache.action import calls_text
from sayso_agent.cache.controls import is_reserved
from sayso_agent.cache.hit import Hit, rule_id
from sayso_agent.cache.said import Said
from sayso_agent.errors import ToolError
from sayso_agent.history import Call
from sayso_agent.store import Store
from sayso_agent.tools.replies import numbered, series
from sayso_agent.tools.tool import COMPLETES, Context, Filled, Outcome, Phrases, tool
from sayso_agent.trust import Question

Steps = Annotated[
    list[dict[str, Any]], Meta(min_length=1, max_length=20, description="Each has a tool's `name` and its `arguments`.")
]

_DEFINITION = re.compile(r"when(?:ever)? i say,? [\"“]?([^,\"”]+)[\"”]?,[\"”]? (.+)", re.IGNORECASE)


def calls_in(saved: str) -> list[Call]:
    return msgspec.json.decode(saved, type=list[Call])


def routine(store: Store, said: Said) -> Hit | None:
    query = "SELECT * FROM routines WHERE request IN (?, ?) ORDER BY length(request) DESC"
    row = store.row(query, _key(said.whole), said.key)
    return Hit("routine", routine_id(row["request"]), row["phrase"], calls_in(row["calls"])) if row else None


def _key(phrase: str) -> str:
    """With its courtesies, which in "hello computer" are part of the phrase."""
    return Said(phrase, is_request=False).key


def _saved(store: Store, phrase: str) -> sqlite3.Row | None:
    return store.row("SELECT * FROM routines WHERE request = ?", _key(phrase))


def routine_id(request: str) -> str:
    return rule_id("routine", request)


def definition(said: Said) -> tuple[str, list[str]] | None:
    """The phrase and the requests in "when I say start work, open Slack and mute the sound"."""
    found = _DEFINITION.fullmatch(said.words.text.strip(" ,."))
    return (found[1], re.split(r",? (?:and then|and|then) |, ", found[2])) if found else None


def _ask_to_save(context: Context, phrase: str, calls: Steps) -> Question:
    if not Said(phrase).is_short or is_reserved(phrase):
        raise ToolError(f"“{phrase}” cannot be a routine's phrase. Choose other words.")
    steps = context.found["steps"] = [_checked(context, step) for step in calls]
    replacing = " It replaces the one that you have." * bool(_saved(context.store, phrase))
    return Question(f"Do this whenever you say “{phrase}”?{replacing}", "\n".join(calls_text([step]) for step in steps))


def _checked(context: Context, step: dict[str, Any]) -> Call:
    name, arguments = step.get("name"), step.get("arguments", {})
    if not isinstance(name, str) or name not in context.tools or name.startswith("routine_"):
        raise ToolError(f"A routine cannot call {name!r}. Give each step a tool's `name` and its `arguments`.")
    if not isinstance(arguments, dict) or step.keys() - {"name", "arguments"}:
        raise ToolError(f"The arguments of {name} must be an object under `arguments`.")
    arguments = {key: value for key, value in arguments.items() if key != COMPLETES}
    context.tools[name].validate(arguments)
    return Call("", name, arguments)


@tool(question=_ask_to_save, learns="never")
def routine_save(context: Context, phrase: Filled, calls: Steps) -> Outcome:
    """Save a routine: whenever the user says `phrase`, these calls run. Do not make the calls now. Keep times as
    spoken ("tomorrow"), since they are read on each run."""
    key, saved = _key(phrase), msgspec.json.encode(context.found["steps"]).decode()
    if row := _saved(context.store, phrase):
        context.changes.update("routines", row["id"], phrase=phrase, calls=saved)
    else:
        context.changes.insert("routines", request=key, phrase=phrase, calls=saved)
    return Outcome(f"Saved the routine “{phrase}”.")


@tool(
    phrases=[Phrases(["(show|list|read) [me] [all] my routines", "what (are my routines|routines do i have)"])],
    reads_only=True,
)
def routine_show(context: Context) -> Outcome:
    """Show the routines."""
    rows = context.store.rows("SELECT * FROM routines ORDER BY request")
    lines = [f"“{row['phrase']}”: {calls_text(calls_in(row['calls']))}" for row in rows]
    return Outcome(numbered("Your routines:", lines) if lines else "You have no routines.")


@tool(learns="never")
def routine_delete(context: Context, phrase: Filled) -> Outcome:
    """Delete the routine with this phrase."""
    if (row := _saved(context.store, phrase)) is None:
        phrases = series([f"“{row[0]}”" for row in context.store.rows("SELECT phrase FROM routines")])
        raise ToolError(f"There is no routine “{phrase}”." + f" You have {phrases}." * bool(phrases))
    context.changes.delete("routines", row["id"])
    return Outcome(f"Deleted the routine “{row['phrase']}”.")
