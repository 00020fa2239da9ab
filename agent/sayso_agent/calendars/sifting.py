"""Finds the few events that may fall in a period from a glance at their text, since parsing them all takes seconds.

It errs one way only: an event that it does not understand is kept.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

import icalendar
from msgspec import Struct

_MARGIN = timedelta(days=2)  # Dates are read without their zones.
_EDGE = re.compile(r"\n(BEGIN|END):VEVENT[ \t]*(?=\n|\Z)", re.IGNORECASE)
_FIELD = re.compile(r"\n(UID|DTSTART|DTEND|DURATION|RRULE|RDATE|RECURRENCE-ID|BEGIN)([;:].*(?:\n[ \t].*)*)", re.I)
_INNER = re.compile(r"\nBEGIN:(VALARM|VLOCATION|VRESOURCE|PARTICIPANT).*?\nEND:\1", re.IGNORECASE | re.DOTALL)
_DAY = re.compile(r"[^\n]*:(\d{8})(?:T\d{6}Z?)?\s*")
_PERIOD_DAYS = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 31, "YEARLY": 366}
_NEVER, _EVER = "00000000", "99999999"


class _Repeat(Struct, frozen=True):
    """An empty set stands for any."""

    length: timedelta
    months: frozenset[int]
    days: frozenset[int]


class _Glance(Struct, gc=False):
    text: str
    start: int  # In the file.
    series: object
    first: str = _NEVER  # Days, as iCalendar writes them.
    last: str = _EVER
    repeat: _Repeat | None = None


@dataclass(frozen=True)
class Series:
    """An event with its exceptions."""

    text: str
    start: int


class Sieve:
    def __init__(self, text: str) -> None:
        """Its lines end in a line feed alone."""
        self._text = text
        self._events: list[_Glance] = []
        self._by_series: dict[object, list[_Glance]] = defaultdict(list)
        outside, begun, ended = [], None, 0
        for edge in _EDGE.finditer(text):
            if edge[1].upper() == "BEGIN" and begun is None:
                begun = edge.start()
            elif edge[1].upper() == "END" and begun is not None:
                outside.append(text[ended:begun])
                self._events.append(event := _glance(text[begun : edge.end()], begun))
                self._by_series[event.series].append(event)
                begun, ended = None, edge.end()
        self.frame = "".join([*outside, text[ended:]])  # The calendar without its events.

    def between(self, start: datetime, end: datetime) -> list[Series]:
        since, until = start.date() - _MARGIN, end.date() + _MARGIN
        first, last = _written(since), _written(until)
        near = (each for each in self._events if each.first <= last and each.last >= first)
        found = dict.fromkeys(each.series for each in near if not each.repeat or _may_fall(each.repeat, since, until))
        groups = map(self._by_series.__getitem__, found)
        return [Series("".join(each.text for each in group), group[0].start) for group in groups]

    def line_of(self, series: Series) -> int:
        return self._text.count("\n", 0, series.start) + 2


def _glance(text: str, start: int) -> _Glance:
    found = _FIELD.findall(text)
    if sum(name.upper() == "BEGIN" for name, _ in found) > 1:
        found = _FIELD.findall(_INNER.sub("", text))
    fields = {name.upper(): re.sub(r"\n[ \t]", "", value) if "\n" in value else value for name, value in found}
    event = _Glance(text, start, fields.get("UID", "").strip() or start)
    if len(fields) < len(found) or "RDATE" in fields or "RANGE" in fields.get("RECURRENCE-ID", "").upper():
        return event
    try:
        first = last = _day(fields["DTSTART"])
        if "DTEND" in fields:
            last = _day(fields["DTEND"])
        elif "DURATION" in fields:
            length = icalendar.vDuration(fields["DURATION"].rpartition(":")[2].strip()).td
            last = _written(date.fromisoformat(first) + length + timedelta(days=1))
        if last < first:
            return event
        if "RRULE" in fields:
            begun = date.fromisoformat(first)
            last, event.repeat = _reach(fields["RRULE"], begun, date.fromisoformat(last) - begun)
        event.first, event.last = first, last
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    return event


def _reach(written: str, begun: date, length: timedelta) -> tuple[str, _Repeat]:
    """The last day of a rule, and when in the year it can fall."""
    rule = dict(part.split("=") for part in written.rpartition(":")[2].upper().strip("; \t").split(";"))
    period, narrowed = rule["FREQ"], {name for name in rule if name.startswith("BY")}
    # Whether it falls in each of its periods. Past the 28th, a month may have no such day.
    is_regular = (
        narrowed <= {"BYDAY"} if period == "WEEKLY" else not narrowed and (period == "DAILY" or begun.day <= 28)
    )
    last = _EVER
    if "UNTIL" in rule:
        last = _written(max(begun, date.fromisoformat(rule["UNTIL"][:8])) + length)
    elif int(rule.get("COUNT", 0)) > 0 and is_regular:
        days = _PERIOD_DAYS[period] * int(rule.get("INTERVAL", 1)) * (int(rule["COUNT"]) + 1)
        last = _written(begun + timedelta(days=days) + length)
    months = {int(month) for month in rule["BYMONTH"].split(",")} if "BYMONTH" in rule else set()
    months = {begun.month} if period == "YEARLY" and not narrowed else months
    is_on_its_date = period in ("MONTHLY", "YEARLY") and narrowed <= {"BYMONTH"}
    # The first time counts even if the rule would not have chosen it.
    return last, _Repeat(length, frozenset(months and {*months, begun.month}), frozenset([begun.day] * is_on_its_date))


@lru_cache(4096)
def _may_fall(repeat: _Repeat, since: date, until: date) -> bool:
    days = (until - timedelta(days=back) for back in range((until - since + repeat.length).days + 1))
    return any(day.month in (repeat.months or [day.month]) and day.day in (repeat.days or [day.day]) for day in days)


def _day(value: str) -> str:
    if not (found := _DAY.fullmatch(value)):
        raise ValueError(value)
    return found[1]


def _written(day: date) -> str:
    return day.isoformat().replace("-", "")
