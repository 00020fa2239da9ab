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

from sayso_agent.calendars import entries
from sayso_agent.calendars.entries import Occurrence
from sayso_agent.calendars.sifting import Sieve
from sayso_agent.errors import AgentError
from sayso_agent.store import Store
from sayso_agent.surroundings import CalDavAccount, Surroundings

TIMEOUT_S = 10
_FRESH_S = 300
_MOST_FAULTS = 3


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
            faults.append(f"The calendar {name} could not be read: {cause(result)}.")
            continue
        faults += [each for each in result if isinstance(each, str)][:_MOST_FAULTS]
        # An event that is both exported and on its server is one event, the server's.
        for found in (each for each in result if isinstance(each, Found)):
            events[found.occurrence.event.get("UID"), found.occurrence.title, found.occurrence.start] = found
    return Agenda(sorted(events.values(), key=lambda found: found.occurrence.start), faults)


def server_calendars(account: CalDavAccount) -> list[Any]:
    from caldav.davclient import DAVClient

    client: Any = DAVClient(account.url, username=account.username, password=account.password(), timeout=TIMEOUT_S)
    return [each for each in client.principal().calendars() if "VEVENT" in each.get_supported_components()]


def cause(error: BaseException) -> str:
    """The libraries' own messages quote addresses, which may hold secrets."""
    if isinstance(error, AgentError):
        return error.message.rstrip(".")
    if isinstance(error, UnicodeDecodeError):
        line = error.object.count(b"\n", 0, error.start) + 1
        return f"it is not UTF-8 text at line {line}"
    if isinstance(error, ValueError):
        return f"it is not valid iCalendar ({str(error)[:120] or 'it is empty'})"
    if "Authorization" in type(error).__name__:
        return "the user name or password was refused"
    status = getattr(getattr(error, "response", None), "status_code", None)
    return f"the server answered {status}" if status else type(error).__name__


def _own(rows: list[tuple[int, str, bool]], start: datetime, end: datetime) -> list[Found | str]:
    near = [(id, ics) for id, ics, is_series in rows if not is_series or _sieve_of_own(ics).between(start, end)]
    return [Found(each, "Sayso", row=id) for id, ics in near for each in entries.occurrences_in(ics, start, end)]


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
            found += [Found(each, name) for each in entries.occurrences_in(text, start, end)]
        except Exception as error:  # The libraries raise errors of many kinds at a malformed event.
            why = cause(error) if isinstance(error, ValueError) else "its start, end or rule is missing or wrong"
            found.append(f"The event at line {sieve.line_of(series)} of the calendar {name} could not be read: {why}.")
    return found


def _account(account: CalDavAccount, start: datetime, end: datetime) -> list[Found | str]:
    return [
        Found(each, calendar.get_display_name(), resource=resource)
        for calendar in server_calendars(account)
        for resource in calendar.search(start=start, end=end, event=True)
        for each in entries.occurrences(entries.parse(resource.data), start, end)
    ]


@lru_cache(8192)
def _sieve_of_own(ics: str) -> Sieve:
    return Sieve(ics.replace("\r\n", "\n"))


@lru_cache(16)
def _opened(content: bytes) -> tuple[Sieve, str]:
    """With the first lines of a calendar that is to hold one of its series."""
    content = re.sub(rb"\r?\n[ \t](?=[\x80-\xbf])", b"", content)  # A line may be folded inside a character.
    sieve = Sieve(content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n"))
    frame = entries.parse(sieve.frame)  # The library remembers the time zones that it describes.
    kept = (f"\n{name}:{frame[name]}" for name in ("X-WR-TIMEZONE", "CALSCALE") if name in frame)
    return sieve, "".join(["BEGIN:VCALENDAR", *kept])


@lru_cache(16)
def _fetched(url: str, _period: float) -> bytes:
    import httpx2

    return httpx2.get(url, timeout=TIMEOUT_S, follow_redirects=True).raise_for_status().content
