"""Changes to a calendar. Each is planned first, so that what the user is asked about is what is then done."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from typing import Any

from sayso_agent.calendars import accounts, entries, sources
from sayso_agent.calendars.sources import Found
from sayso_agent.errors import ToolError
from sayso_agent.spoken import moments
from sayso_agent.spoken.durations import duration_s
from sayso_agent.spoken.moments import DAY, MORNING_FROM
from sayso_agent.spoken.repeats import first_of, on_its_day, repeat_rule, rule_text
from sayso_agent.tools.naming import named, the_one
from sayso_agent.tools.replies import numbered
from sayso_agent.tools.tool import Context

_LOOKED_AHEAD = 90


@dataclass(frozen=True)
class Edit:
    report: str
    act: Callable[[], object]
    server: str = ""  # The CalDAV calendar that it changes; empty for Sayso's own.


async def adding(
    context: Context, title: str, when: str, duration: str, place: str, repeat: str, calendar: str
) -> Edit:
    now, rule = context.now, repeat_rule(repeat) if repeat.strip() else ""
    if moments.is_stretch(when):
        raise ToolError(f"“{when}” may be a stretch of time. Give its start as `when`, like 2:00 pm, and a `duration`.")
    said = moments.understand(when, now)
    timed = first_of(rule, said, now, MORNING_FROM) if rule else moments.resolve(said, now)
    start: date
    if timed:
        start, end = timed, moments.after(timed, duration_s(duration or "1 hour"))
        event = entries.new_event(title, start, end, place, rule)
    elif said.day and not said.part and (seconds := duration_s(duration or "1 day")) % 86_400 == 0:
        timed = on_its_day(rule, moments.midnight(said.day, now))
        event = entries.new_event(title, timed.date(), timed.date() + DAY * (seconds // 86_400), place, rule)
    else:
        raise ToolError(f"“{when}” names no time of day. Give one, or only a day for an all-day event.")
    what = entries.occurrences(event, timed, timed + DAY)[0].text(now) + (rule and f", {rule_text(rule)}")
    if calendar.strip().casefold() in ("", "sayso", "local"):
        return Edit(f"Added to your calendar: {what}.", lambda: context.changes.insert("events", **_columns(event)))
    choices = await on_server(lambda: [c for a in context.surroundings.caldav_accounts for c in accounts.calendars(a)])
    target = the_one(calendar, choices, lambda choice: choice.name, "CalDAV calendar")
    return Edit(f"Added to {target.name}: {what}.", lambda: target.add(_text(event)), target.name)


async def moving(context: Context, title: str, when: str, to: str, duration: str) -> Edit:
    found, now = await _find(context, title, when), context.now
    old, said = found.occurrence, moments.understand(to, now)
    # What is not said stays as it was: "to Friday" keeps the hour, and "to four" keeps the day.
    day = said.day or old.start.date()
    if said.part and not said.clock:
        raise ToolError(f"“{to}” names no time of day.")
    start = moments.resolve(replace(said, day=day), now) or moments.on(day, old.start.time(), now)
    if old.is_all_day and not (said.clock or said.exact):
        end = start + (old.end - old.start)
        entries.move(old, start.date(), end.date())
    else:
        kept_s = 3600 if old.is_all_day else old.end.timestamp() - old.start.timestamp()
        end = moments.after(start, duration_s(duration) if duration else kept_s)
        entries.move(old, start, end)
        old = replace(old, is_all_day=False)
    return _saving(context, found, f"Moved to {replace(old, start=start, end=end).text(now)}.")


async def deleting(context: Context, title: str, when: str, series: bool) -> Edit:
    found = await _find(context, title, when, any_of_series=series)
    occurrence = found.occurrence
    report = (
        f"Deleted {occurrence.text(context.now)}{', and the rest of its series' * (series and occurrence.repeats)}."
    )
    if occurrence.repeats and not series:
        entries.skip(occurrence)
        return _saving(context, found, report)
    if found.row is not None:
        return Edit(report, partial(context.changes.delete, "events", found.row))
    return Edit(report, partial(accounts.delete, found.resource), found.source)


async def on_server(work: Callable[[], Any], *, changes: bool = False) -> Any:
    try:
        return await asyncio.to_thread(work)
    except Exception as error:  # The library's errors, and its HTTP client's, have no common base.
        is_unknown = changes and not getattr(error, "status", None)  # Only its answer may have been lost.
        doubt = " The change may have been made: look before trying again." * is_unknown
        raise ToolError(f"The calendar server failed: {sources.cause(error)}.{doubt}") from error


async def _find(context: Context, title: str, when: str, *, any_of_series: bool = False) -> Found:
    now = context.now
    start, end = moments.period(when, now) if when.strip() else (now, now + DAY * _LOOKED_AHEAD)
    agenda = await sources.agenda(context.store, context.surroundings, start, end)
    found = named(title, agenda.events, lambda each: each.occurrence.title)
    if any_of_series:
        found = list({each.occurrence.event.get("UID"): each for each in reversed(found)}.values())
    if len(found) != 1:
        lines = [each.occurrence.text(now) for each in (found or agenda.events)[:20]]
        heading = (
            "Say which, with its day or time:" if found else f"No event matches “{title}”." + " There is:" * bool(lines)
        )
        raise ToolError("\n".join([numbered(heading, lines), *agenda.faults]))
    if found[0].row is None and found[0].resource is None:
        raise ToolError(f"That event comes from {found[0].source}, which Sayso can only read.")
    return replace(found[0], occurrence=entries.to_change(found[0].occurrence))


def _saving(context: Context, found: Found, report: str) -> Edit:
    event = found.occurrence.calendar
    if found.row is not None:
        return Edit(report, partial(context.changes.update, "events", found.row, **_columns(event)))
    return Edit(report, lambda: accounts.save(found.resource, _text(event)), found.source)


def _text(event: Any) -> str:
    event.add_missing_timezones(first_date=date(datetime.now().year - 1, 1, 1))
    return str(event.to_ical().decode())


def _columns(event: Any) -> dict[str, object]:
    first, last = entries.bounds(event)
    return {"ics": event.to_ical().decode(), "first": first, "last": last}
