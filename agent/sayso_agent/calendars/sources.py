"""Reads every calendar at once. One that cannot be read is named, and hides none of the others."""

import asyncio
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
from sayso_agent.errors import AgentError
from sayso_agent.store import Store
from sayso_agent.surroundings import CalDavAccount, Surroundings

TIMEOUT_S = 10
_FRESH_S = 300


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
    query = "SELECT id, ics FROM events WHERE first IS NULL OR (first < ? AND last > ?)"
    rows = [tuple(row) for row in store.rows(query, end.timestamp(), start.timestamp())]
    folder = surroundings.calendar_folder
    files = sorted(path for path in folder.glob("*") if path.suffix.lower() == ".ics") if folder else []
    readers: list[tuple[str, Callable[[datetime, datetime], list[Found]]]] = [("Sayso", partial(_own, rows))]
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
        for found in result:  # An event that is both exported and on its server is one event, the server's.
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
        return "it is not UTF-8 text"
    if isinstance(error, ValueError):
        return f"it is not valid iCalendar ({str(error)[:120] or 'it is empty'})"
    if "Authorization" in type(error).__name__:
        return "the user name or password was refused"
    status = getattr(getattr(error, "response", None), "status_code", None)
    return f"the server answered {status}" if status else type(error).__name__


def _own(rows: list[tuple[int, str]], start: datetime, end: datetime) -> list[Found]:
    return [
        Found(each, "Sayso", row=id) for id, ics in rows for each in entries.occurrences(entries.parse(ics), start, end)
    ]


def _file(path: Path, start: datetime, end: datetime) -> list[Found]:
    return [Found(each, path.name) for each in entries.occurrences(_parsed(path.read_text("utf-8-sig")), start, end)]


def _subscription(url: str, start: datetime, end: datetime) -> list[Found]:
    calendar = _parsed(_fetched(url.replace("webcal://", "https://", 1), time.time() // _FRESH_S))
    return [Found(each, urlsplit(url).hostname or "") for each in entries.occurrences(calendar, start, end)]


def _account(account: CalDavAccount, start: datetime, end: datetime) -> list[Found]:
    return [
        Found(each, calendar.get_display_name(), resource=resource)
        for calendar in server_calendars(account)
        for resource in calendar.search(start=start, end=end, event=True)
        for each in entries.occurrences(entries.parse(resource.data), start, end)
    ]


_parsed = lru_cache(16)(entries.parse)


@lru_cache(16)
def _fetched(url: str, _period: float) -> str:
    import httpx2

    return httpx2.get(url, timeout=TIMEOUT_S, follow_redirects=True).raise_for_status().content.decode("utf-8-sig")
