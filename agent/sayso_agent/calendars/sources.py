"""Reads every calendar at once. One that cannot be read is named, and hides none of the others."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sayso_agent.calendars import accounts, entries
from sayso_agent.calendars.entries import Occurrence
from sayso_agent.calendars.parsing import parse, parse_foreign
from sayso_agent.calendars.sifting import Sieve
from sayso_agent.errors import AgentError
from sayso_agent.store import Store
from sayso_agent.surroundings import CalDavAccount, Surroundings

_FRESH_S = 300
_MOST_FAULTS = 3
_REFUSALS = {
    401: "the user name or password was refused",
    403: "the account is not allowed that",
    412: "somebody has changed the event meanwhile",
}
_PADDED = re.compile(
    r"(\n(?:BEGIN|END|STATUS|TRANSP|DURATION|RRULE|DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID)(?:;[^:\n]*)?:)[ \t]+", re.I
)
_INDENTED = re.compile(r"\n(?:[ \t]+BEGIN:VEVENT\s*\n|BEGIN:VEVENT[ \t]*\n[ \t]+\S)", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    """With neither `row` nor `resource`, it cannot be changed."""

    occurrence: Occurrence
    source: str
    row: int | None = None  # In Sayso's own calendar.
    resource: Any = None  # On a CalDAV server.


@dataclass(frozen=True)
class Agenda:
    events: list[Found]
    faults: list[str]


async def agenda(store: Store, surroundings: Surroundings, start: datetime, end: datetime) -> Agenda:
    query = """SELECT id, ics, true FROM events WHERE first IS NULL
        UNION ALL SELECT id, ics, false FROM events WHERE first < ? AND last > ? ORDER BY id"""
    rows = [tuple(row) for row in store.rows(query, end.timestamp(), start.timestamp())]
    folder = surroundings.calendar_folder
    files = sorted(path for path in folder.glob("*") if path.suffix.lower() == ".ics") if folder else []
    readers: list[tuple[str, Callable[[datetime, datetime], list[Found | str]]]] = [("Sayso", partial(_own, rows))]
    readers += [(path.name, partial(_file, path)) for path in files]
    # Only the host is ever named: the rest of a subscription's address is its secret.
    readers += [(urlsplit(url).hostname or "", partial(_subscription, url)) for url in surroundings.calendar_urls]
    readers += [(urlsplit(a.url).hostname or "", partial(_account, a)) for a in surroundings.caldav_accounts]
    results = await asyncio.gather(
        *(asyncio.to_thread(read, start, end) for _, read in readers), return_exceptions=True
    )
    events: dict[object, Found] = {}
    faults = []
    for (name, _), result in zip(readers, results, strict=True):
        if isinstance(result, BaseException):
            faults.append(_bad_calendar(name, result))
            continue
        faults += [each for each in result if isinstance(each, str)][:_MOST_FAULTS]
        # An event that is both exported and on its server is one event, the server's.
        for found in (each for each in result if isinstance(each, Found)):
            events[found.occurrence.event.get("UID"), found.occurrence.title, found.occurrence.start] = found
    return Agenda(sorted(events.values(), key=lambda found: found.occurrence.start), faults)


def cause(error: BaseException) -> str:
    """The libraries' own messages quote addresses, which may hold secrets."""
    if isinstance(error, AgentError):
        return error.message.rstrip(".")
    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        return f"it is not UTF-8 text at line {line}"
    if isinstance(error, ValueError):
        return f"it is not valid iCalendar ({str(error)[:120] or 'it is empty'})"
    status = getattr(error, "status", None) or getattr(getattr(error, "response", None), "status_code", None)
    if status:
        return _REFUSALS.get(status, f"the server answered {status}")
    return "the server did not answer in time" if "Timeout" in type(error).__name__ else type(error).__name__


def _own(rows: list[tuple[int, str, bool]], start: datetime, end: datetime) -> list[Found | str]:
    near = [(id, ics) for id, ics, is_series in rows if not is_series or _sieve_of_own(ics).between(start, end)]
    return [Found(each, "Sayso", row=id) for id, ics in near for each in entries.occurrences_in(ics, parse, start, end)]


def _file(path: Path, start: datetime, end: datetime) -> list[Found | str]:
    return _sifted(path.name, path.read_bytes(), start, end)


def _subscription(url: str, start: datetime, end: datetime) -> list[Found | str]:
    content = _fetched(url.replace("webcal://", "https://", 1), time.time() // _FRESH_S)
    return _sifted(urlsplit(url).hostname or "", content, start, end)


def _sifted(name: str, content: bytes, start: datetime, end: datetime) -> list[Found | str]:
    """An event that cannot be read is named, and hides none of the others."""
    sieve, heading = _opened(content)
    found: list[Found | str] = []
    for series in sieve.between(start, end):
        try:
            text = f"{heading}{series.text}\nEND:VCALENDAR"
            found += [Found(each, name) for each in entries.occurrences_in(text, parse_foreign, start, end)]
        except Exception as error:  # The libraries raise errors of many kinds at a malformed event.
            found.append(_bad_event(f"The event at line {sieve.line_of(series)} of the calendar {name}", error))
    return found


def _account(account: CalDavAccount, start: datetime, end: datetime) -> list[Found | str]:
    found: list[Found | str] = []
    for calendar in accounts.calendars(account):
        try:
            resources = calendar.search(start, end)
        except Exception as error:  # As when a calendar is shared for free and busy times alone.
            found.append(_bad_calendar(calendar.name, error))
            continue
        for resource in resources:
            try:
                occurrences = entries.occurrences(parse_foreign(resource.data), start, end)
                found += [Found(each, calendar.name, resource=resource) for each in occurrences]
            except Exception as error:
                found.append(_bad_event(f"An event in the calendar {calendar.name}", error))
    return found


def _bad_calendar(name: str, error: BaseException) -> str:
    return f"The calendar {name} could not be read: {cause(error)}."


def _bad_event(which: str, error: Exception) -> str:
    why = (
        str(error)[:120].rstrip(".") if isinstance(error, ValueError) else "its start, end or rule is missing or wrong"
    )
    return f"{which} could not be read: {why}."


@lru_cache(8192)
def _sieve_of_own(ics: str) -> Sieve:
    return Sieve(ics.replace("\r\n", "\n"))


@lru_cache(16)
def _opened(content: bytes) -> tuple[Sieve, str]:
    """With the first lines of a calendar that is to hold one of its series."""
    content = re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", content)  # A line may be folded inside a character.
    # Files that were joined have a byte order mark in their midst.
    text = content.decode().replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    if indented := _INDENTED.search(text):
        line = text.count("\n", 0, indented.start()) + 2
        raise ValueError(f"the event at line {line} is indented, which joins its lines into one")
    sieve = Sieve(_PADDED.sub(r"\1", text))
    frame = parse(sieve.frame)  # The library remembers the time zones that it describes.
    kept = (f"\n{name}:{frame[name]}" for name in ("X-WR-TIMEZONE", "CALSCALE") if name in frame)
    return sieve, "".join(["BEGIN:VCALENDAR", *kept])


@lru_cache(16)
def _fetched(url: str, _period: float) -> bytes:
    import httpx2

    return httpx2.get(url, timeout=accounts.TIMEOUT_S, follow_redirects=True).raise_for_status().content
