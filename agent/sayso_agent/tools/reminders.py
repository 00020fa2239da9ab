"""Reminders and alarms."""

import sqlite3
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from sayso_agent.errors import ToolError
from sayso_agent.spoken import moments
from sayso_agent.spoken.durations import counted, duration_s, duration_text
from sayso_agent.spoken.moments import MORNING_FROM, WAKING_FROM, moment_text
from sayso_agent.spoken.repeats import first_of, repeat_rule, rule_text
from sayso_agent.tools import reminder_phrases as phrases
from sayso_agent.tools.naming import named
from sayso_agent.tools.replies import numbered
from sayso_agent.tools.timers import unheard
from sayso_agent.tools.tool import Context, Filled, Outcome, Scene, tool

When = Annotated[Filled, Meta(description="As spoken, in English, such as “half past seven tomorrow”; or ISO 8601.")]
Repeat = Annotated[str, Meta(description="Such as “every day”, “weekdays”, “Monday and Friday” or “every 2 weeks”.")]
Kind = Literal["reminder", "alarm", "any"]

_SNOOZABLE_S = 3600


@tool(phrases=phrases.SET, learns="any text", takes=phrases.is_clear)
def reminder_set(context: Context, when: When, text: str = "", repeat: Repeat = "", alarm: bool = False) -> Outcome:
    """Set a reminder, or with `alarm` an alarm, which rings until it is stopped. `when` is its first time."""
    now, text = context.now, " ".join(text.split())
    kind = "alarm" if alarm or not text else "reminder"
    morning_from = WAKING_FROM if kind == "alarm" else MORNING_FROM
    rule = repeat_rule(repeat) if repeat.strip() else ""
    due = moments.moment(when, now, morning_from)
    if rule:
        due = max(now, first_of(rule, moments.understand(when, now), now, morning_from) or due)
    start = due.replace(tzinfo=None).isoformat()
    context.changes.insert("alarms", kind=kind, label=text, due=due.timestamp(), rule=rule, start=start)
    again = f", then {rule_text(rule)}" if rule else ""
    return Outcome(f"{kind.title()} set {_for(due, now)}{again}{': ' * bool(text)}{text}.{unheard(context)}")


@tool(phrases=phrases.SHOW, reads_only=True)
def reminder_show(context: Context, kind: Kind = "any") -> Outcome:
    """Show the reminders and alarms."""
    lines = [_line(context, row) for row in _rows(context, kind)]
    plural = "reminders and alarms" if kind == "any" else f"{kind}s"
    return Outcome(numbered(f"Your {plural}:", lines) if lines else f"You have no {plural.replace('and', 'or')}.")


@tool(phrases=phrases.CANCEL)
def reminder_cancel(context: Context, which: str = "", kind: Kind = "any") -> Outcome:
    """Cancel a reminder or alarm. `which` is words from it, or its time, or both, or “all”."""
    rows, which = _rows(context, kind), which.strip().casefold()
    found = rows
    if which not in ("", "all"):
        found = named(which, rows, lambda row: row["label"]) or [row for row in rows if _is_at(context, row, which)]
        found = found or named(which, rows, lambda row: _line(context, row))
    if not rows:
        raise ToolError("There is nothing to cancel.")
    if which != "all" and len({_line(context, row) for row in found}) != 1:
        raise ToolError(numbered("Say which one to cancel:", [_line(context, row) for row in found or rows]))
    for row in found:
        context.changes.delete("alarms", row["id"])
    what = (
        f"the {found[0]['kind']} ({_line(context, found[0])})"
        if len(found) == 1
        else counted(len(found), "reminder" if kind == "any" else kind)
    )
    return Outcome(f"Cancelled {what}.")


@tool(phrases=[phrases.SNOOZE])
def reminder_snooze(context: Context, duration: Filled = "10 minutes", id: int = 0) -> Outcome:
    """Make what has just rung ring again later. Leave `id` out."""
    now, seconds = context.now.timestamp(), duration_s(duration)
    query = "SELECT * FROM rung WHERE id = ? OR (? = 0 AND time > ?) ORDER BY id DESC LIMIT 1"
    if (rung := context.store.row(query, id, id, now - _SNOOZABLE_S)) is None:
        raise ToolError("Nothing has rung lately.")
    context.changes.delete("rung", rung["id"])
    context.changes.insert("alarms", kind=rung["kind"], label=rung["label"], length=rung["length"], due=now + seconds)
    return Outcome(f"Snoozed for {duration_text(seconds)}.{unheard(context)}")


def _for(due: datetime, now: datetime) -> str:
    return f"for {moment_text(due, now).removeprefix('on ')}"


def _rows(scene: Scene, kind: Kind) -> list[sqlite3.Row]:
    return scene.store.rows("SELECT * FROM alarms WHERE kind != 'timer' AND ? IN (kind, 'any') ORDER BY due", kind)


def _line(scene: Scene, row: sqlite3.Row) -> str:
    when = moment_text(datetime.fromtimestamp(row["due"], scene.now.tzinfo), scene.now)
    return ", ".join(filter(None, [row["label"] or "Alarm", when, row["rule"] and rule_text(row["rule"])]))


def _is_at(scene: Scene, row: sqlite3.Row, spoken: str) -> bool:
    due = datetime.fromtimestamp(row["due"], scene.now.tzinfo)
    with suppress(ToolError):
        said = moments.understand(spoken, scene.now)
        if said.exact or not (said.clock or said.day):
            return said.exact == due
        return said.day in (None, due.date()) and (said.clock is None or due.time() in said.clock.readings)
    return False
