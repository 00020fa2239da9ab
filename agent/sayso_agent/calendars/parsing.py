"""Reading the iCalendar format."""

import re
from datetime import datetime
from typing import Any

import icalendar

_TIMING = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")


def parse(text: str) -> Any:
    """A file may hold several calendars, one after another."""
    text = re.sub(r"[ \t]+(?=\r?\n(?![ \t]))", "", text)  # Trailing spaces, except where a line is folded.
    if not (calendars := icalendar.Calendar.from_ical(text.strip().encode(), multiple=True)):
        raise ValueError("it is empty, or ends before END:VCALENDAR")
    first, *others = calendars
    if first.name != "VCALENDAR":
        raise ValueError("it does not begin with BEGIN:VCALENDAR")
    for other in others:
        first.subcomponents += other.subcomponents
    return first


def parse_foreign(text: str) -> Any:
    """What another program wrote. Raises `ValueError` with the cause."""
    calendar = parse(text)
    for event in calendar.walk("VEVENT"):
        _check(event)
    _tell_apart(calendar)
    return calendar


def words(event: Any, name: str) -> str:
    return str(next(iter(_each(event, name)), "")).strip()


def _check(event: Any) -> None:
    """For what the libraries would misread in silence, never finish, or explain badly."""
    if wrong := next((name for name, _ in event.errors if name in _TIMING), None):
        raise ValueError(f"its {wrong} is not understood")
    start = event.get("DTSTART")
    if (zone := getattr(start, "params", {}).get("TZID")) and isinstance(start.dt, datetime) and not start.dt.tzinfo:
        raise ValueError(f"its time zone, {zone}, is neither known nor described")
    for rule in _each(event, "RRULE"):
        if rule.get("INTERVAL", [1])[0] < 1 or rule.get("FREQ", ["SECONDLY"])[0] in ("SECONDLY", "MINUTELY"):
            raise ValueError("its RRULE needs a FREQ of HOURLY or longer, and an INTERVAL of 1 or more")


def _each(event: Any, name: str) -> list[Any]:
    """A property may be given several times, as a title is in several languages."""
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def _tell_apart(calendar: Any) -> None:
    """Some programs give all their events one UID, and the library would take them for editions of one."""
    seen: dict[tuple[str, str], str] = {}
    for event in (event for event in calendar.walk("VEVENT") if "RECURRENCE-ID" not in event):
        what, uid = f"{words(event, 'SUMMARY')} {event.start}", words(event, "UID")
        if seen.setdefault((uid, words(event, "SEQUENCE")), what) != what:
            event["UID"] = f"{uid} {what}"
