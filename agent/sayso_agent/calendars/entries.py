"""Events in the iCalendar format: listing their occurrences, and changing them."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

import icalendar
import recurring_ical_events

from sayso_agent.calendars.parsing import parse, words
from sayso_agent.spoken.moments import DAY, clock_text, date_text, midnight


@dataclass(frozen=True)
class Occurrence:
    title: str
    start: datetime
    end: datetime
    is_all_day: bool
    is_busy: bool
    place: str
    event: Any  # This occurrence as a VEVENT.
    calendar: Any  # The VCALENDAR that it came from.

    def text(self, now: datetime, *, dated: bool = True) -> str:
        last = (self.end - timedelta(seconds=1)).date() if self.end > self.start else self.start.date()
        until = f"{date_text(last, now)} " if last != self.start.date() else ""
        if self.is_all_day:
            hours = f"all day{until and ' until '}{until}".strip()
        else:
            hours = clock_text(self.start) + f" to {until}{clock_text(self.end)}" * (self.end > self.start)
        day = f"{date_text(self.start.date(), now)}, " * (dated or bool(until))
        return f"{day}{hours}: {self.title}" + f" ({self.place})" * bool(self.place)

    @property
    def repeats(self) -> bool:
        return any("RRULE" in event or "RDATE" in event for event in self.calendar.walk("VEVENT"))


def occurrences(calendar: Any, start: datetime, end: datetime) -> list[Occurrence]:
    return _between(calendar, recurring_ical_events.of(calendar), start, end)


def occurrences_in(text: str, read: Callable[[str], Any], start: datetime, end: datetime) -> list[Occurrence]:
    """The parsing is kept for the next time, so what this gives must not be changed."""
    return _between(*_unfolded(text, read), start, end)


@lru_cache(4096)
def _unfolded(text: str, read: Callable[[str], Any]) -> tuple[Any, Any]:
    calendar = read(text)
    return calendar, recurring_ical_events.of(calendar)


def _between(calendar: Any, unfolded: Any, start: datetime, end: datetime) -> list[Occurrence]:
    def local(value: date) -> datetime:
        if not isinstance(value, datetime):
            return midnight(value, start)
        return value.astimezone(start.tzinfo) if value.tzinfo else value.replace(tzinfo=start.tzinfo)

    return [
        Occurrence(
            words(event, "SUMMARY") or "Untitled",
            local(event.start),
            local(event.end),
            not isinstance(event.start, datetime),
            # A birthday leaves the day free, unless it says otherwise.
            str(event.get("TRANSP", "OPAQUE" if isinstance(event.start, datetime) else "")).upper() == "OPAQUE",
            words(event, "LOCATION"),
            event,
            calendar,
        )
        for event in unfolded.between(start, end)
        if str(event.get("STATUS")).upper() != "CANCELLED"
    ]


def new_event(title: str, start: date, end: date, place: str, rule: str) -> Any:
    event = icalendar.Event()
    fields = {"uid": str(uuid.uuid4()), "dtstamp": datetime.now(UTC), "summary": title, "dtstart": start, "dtend": end}
    for name, value in (fields | {"location": place, "rrule": rule and icalendar.vRecur.from_ical(rule)}).items():
        if value:
            event.add(name, value)
    calendar = icalendar.Calendar({"VERSION": "2.0", "PRODID": "-//Sayso//EN"})
    calendar.add_component(event)
    return calendar


def to_change(occurrence: Occurrence) -> Occurrence:
    """A copy, since its calendar may be one that is kept for the next query."""
    calendar, event = parse(occurrence.calendar.to_ical().decode()), occurrence.event.to_ical()
    return replace(occurrence, calendar=calendar, event=icalendar.Event.from_ical(event))


def move(occurrence: Occurrence, start: date, end: date) -> None:
    """Moves only this occurrence, in its calendar."""
    events = occurrence.calendar.walk("VEVENT")
    own = [event for event in events if _stands_for(event, occurrence)]
    event = own[0] if own else occurrence.event if occurrence.repeats else events[0]
    if event is occurrence.event:
        occurrence.calendar.add_component(event)
    for name in ("DTSTART", "DTEND", "DURATION"):
        event.pop(name, None)
    event.add("dtstart", start)
    event.add("dtend", end)
    event["SEQUENCE"] = icalendar.vInt(int(event.get("SEQUENCE", 0)) + 1)


def skip(occurrence: Occurrence) -> None:
    """Takes only this occurrence out of its series."""
    calendar = occurrence.calendar
    calendar.subcomponents = [part for part in calendar.subcomponents if not _stands_for(part, occurrence)]
    for event in calendar.walk("VEVENT"):
        if "RECURRENCE-ID" not in event:
            event.add("exdate", occurrence.event["RECURRENCE-ID"].dt)


def bounds(calendar: Any) -> tuple[float | None, float | None]:
    """Generous limits on when it can occur, to spare reading it otherwise. None for a series."""
    [event, *others] = calendar.walk("VEVENT")
    if others or "RRULE" in event:
        return None, None
    first, last = (datetime(day.year, day.month, day.day, tzinfo=UTC) for day in (event.start, event.end))
    return (first - 2 * DAY).timestamp(), (last + 2 * DAY).timestamp()


def _stands_for(event: Any, occurrence: Occurrence) -> bool:
    return "RECURRENCE-ID" in event and bool(event["RECURRENCE-ID"].dt == occurrence.event["RECURRENCE-ID"].dt)
