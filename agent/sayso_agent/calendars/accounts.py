"""The calendars of a CalDAV account. Every function waits for the server, and raises the library's errors."""

import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sayso_agent.spoken.moments import DAY
from sayso_agent.surroundings import CalDavAccount

TIMEOUT_S = 10

logging.getLogger("caldav").setLevel(logging.CRITICAL + 1)  # Its warnings quote events and addresses.


@dataclass(frozen=True)
class ServerCalendar:
    name: str
    collection: Any

    def search(self, start: datetime, end: datetime) -> list[Any]:
        """A server places all-day events in a zone of its own, so this may give more than was asked for."""
        # The library's own filter would fail the whole calendar for one event that it cannot read.
        return list(self.collection.search(start=start - DAY, end=end + DAY, event=True, post_filter=False))

    def add(self, ics: str) -> None:
        self.collection.add_event(ics)


def calendars(account: CalDavAccount) -> list[ServerCalendar]:
    from caldav.davclient import DAVClient

    client: Any = DAVClient(account.url, username=account.username, password=account.password(), timeout=TIMEOUT_S)
    return [
        ServerCalendar(each.get_display_name() or each.id or "a calendar with no name", each)
        for each in client.principal().calendars()
        if "VEVENT" in each.get_supported_components()
    ]


def save(resource: Any, ics: str) -> None:
    """The library makes the server refuse it if somebody has changed the event since it was read."""
    resource.data = ics
    resource.save(only_this_recurrence=False)


def delete(resource: Any) -> None:
    """Here it must be asked to, and can only with a strong tag."""
    resource.delete(if_match=bool(resource.schedule_tag or (resource.etag and not resource.etag.startswith("W/"))))
