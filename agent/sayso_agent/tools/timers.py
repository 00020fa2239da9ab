"""Timers."""

import sqlite3
from typing import Annotated

from msgspec import Meta

from sayso_agent.alarms import timer_name, will_ring
from sayso_agent.errors import ToolError
from sayso_agent.spoken.durations import counted, duration_s, duration_text, seconds_in
from sayso_agent.tools import timer_phrases as phrases
from sayso_agent.tools.naming import named
from sayso_agent.tools.replies import numbered, series
from sayso_agent.tools.tool import Context, Filled, Outcome, Scene, tool

Which = Annotated[str, Meta(description="A timer's label or length, or “all”. Leave it out if there is only one.")]


def unheard(scene: Scene) -> str:
    """To end the reply of whatever sets something to ring."""
    return "" if will_ring(scene.store) else " Sayso is not running, so it will not ring until you start `sayso`."


def _timers(scene: Scene) -> list[sqlite3.Row]:
    return scene.store.rows("SELECT * FROM alarms WHERE kind = 'timer' ORDER BY due IS NULL, due")


@tool(phrases=[phrases.SET], learns="any text", takes=phrases.is_clear)
def timer_set(context: Context, duration: Filled, label: str = "") -> Outcome:
    """Start a timer. `duration` is as spoken, such as “an hour and a half”."""
    seconds = duration_s(duration)
    label = " ".join(label.split()).removesuffix(" timer")
    context.changes.insert("alarms", kind="timer", label=label, due=context.now.timestamp() + seconds, length=seconds)
    return Outcome(f"Started a {label + ' ' * bool(label)}timer for {duration_text(seconds)}.{unheard(context)}")


@tool(phrases=[phrases.SHOW], reads_only=True)
def timer_show(context: Context) -> Outcome:
    """Show the timers and the time left on each."""
    lines = [
        f"{timer_name(timer)}: {duration_text(_left_s(context, timer))} left{', paused' * (timer['due'] is None)}"
        for timer in _timers(context)
    ]
    return Outcome(numbered("Your timers:", lines) if lines else "No timer is running.")


@tool(phrases=phrases.CANCEL)
def timer_cancel(context: Context, which: Which = "") -> Outcome:
    """Cancel a timer."""
    timers = _chosen(_timers(context), which, "timer")
    for timer in timers:
        context.changes.delete("alarms", timer["id"])
    return Outcome(f"Cancelled {_names(timers)}.")


@tool(phrases=phrases.PAUSE)
def timer_pause(context: Context, which: Which = "") -> Outcome:
    """Pause a timer."""
    timers = _chosen([timer for timer in _timers(context) if timer["due"] is not None], which, "running timer")
    for timer in timers:
        context.changes.update("alarms", timer["id"], due=None, remaining=_left_s(context, timer))
    return Outcome(f"Paused {_names(timers)}.")


@tool(phrases=phrases.RESUME)
def timer_resume(context: Context, which: Which = "") -> Outcome:
    """Resume a paused timer."""
    timers = _chosen([timer for timer in _timers(context) if timer["due"] is None], which, "paused timer")
    for timer in timers:
        context.changes.update("alarms", timer["id"], due=context.now.timestamp() + timer["remaining"], remaining=None)
    return Outcome(f"Resumed {_names(timers)}.{unheard(context)}")


def _left_s(scene: Scene, timer: sqlite3.Row) -> float:
    return float(timer["remaining"] if timer["due"] is None else timer["due"] - scene.now.timestamp())


def _chosen(timers: list[sqlite3.Row], which: str, noun: str) -> list[sqlite3.Row]:
    if not timers:
        raise ToolError(f"There is no {noun}.")
    which = which.strip().casefold().removesuffix(" timer")
    found = timers
    if which not in ("", "all"):
        found = [t for t in timers if t["length"] == seconds_in(which)] or named(which, timers, lambda t: t["label"])
    if which != "all" and len(found) != 1:
        raise ToolError(f"Say which {noun}: there is {series([f'the {timer_name(timer)}' for timer in timers])}.")
    return found


def _names(timers: list[sqlite3.Row]) -> str:
    return f"the {timer_name(timers[0])}" if len(timers) == 1 else counted(len(timers), "timer")
