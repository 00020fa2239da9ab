"""Repetition, as iCalendar rules."""

import re
from dataclasses import replace
from datetime import datetime

from sayso_agent.errors import ToolError
from sayso_agent.spoken.moments import DAY, WEEKDAYS, Spoken, resolve, usual_reading
from sayso_agent.spoken.numbers import with_digits

_FREQUENCIES = {
    "minute": "MINUTELY",
    "hour": "HOURLY",
    "day": "DAILY",
    "week": "WEEKLY",
    "month": "MONTHLY",
    "year": "YEARLY",
}
_GROUPS = {"weekday": WEEKDAYS[:5], "weekend": WEEKDAYS[5:]}


def repeat_rule(spoken: str) -> str:
    text = re.sub(r"^(?:every|each|on) ", "", with_digits(spoken)).replace("other ", "2 ")
    if text.upper() in _FREQUENCIES.values():
        return f"FREQ={text.upper()}"
    if found := re.fullmatch(rf"(?:([1-9]\d{{0,2}}) )?({'|'.join(_FREQUENCIES)})s?", text):
        return f"FREQ={_FREQUENCIES[found[2]]}" + f";INTERVAL={found[1]}" * (found[1] not in (None, "1"))
    interval, names = (";INTERVAL=2", text[2:]) if text.startswith("2 ") else ("", text)
    words = [word.removesuffix("s") for word in names.split() if word != "and"]
    days = {day for word in words for day in _GROUPS.get(word, (word,))}
    if not days or not days <= set(WEEKDAYS):
        raise ToolError(f"“{spoken}” is not a repetition. Give it like “every day”, “weekdays” or “every 2 weeks”.")
    return f"FREQ=WEEKLY{interval};BYDAY={','.join(day[:2].upper() for day in WEEKDAYS if day in days)}"


def rule_text(rule: str) -> str:
    parts = dict(part.split("=") for part in rule.split(";"))
    if "BYDAY" in parts:
        days = tuple(day for day in WEEKDAYS if day[:2].upper() in parts["BYDAY"].split(","))
        named = next((name for name, group in _GROUPS.items() if group == days), ", ".join(map(str.title, days)))
        return f"every {'other ' * ('INTERVAL' in parts)}{named}"
    unit = next(name for name, frequency in _FREQUENCIES.items() if frequency == parts["FREQ"])
    return f"every {parts['INTERVAL']} {unit}s" if "INTERVAL" in parts else f"every {unit}"


def first_of(rule: str, said: Spoken, now: datetime, morning_from: int) -> datetime | None:
    """The first time of a series. "Seven, every day" means the usual seven, whichever comes next."""
    if said.clock:
        said = replace(said, clock=replace(said.clock, readings=(usual_reading(said.clock, morning_from),)))
    start = resolve(said, now, morning_from)
    return start and on_its_day(rule, start)


def on_its_day(rule: str, start: datetime) -> datetime:
    days = rule.partition("BYDAY=")[2]
    while days and WEEKDAYS[start.weekday()][:2].upper() not in days.split(","):
        start += DAY
    return start


def next_after(rule: str, start: datetime, now: datetime) -> datetime:
    """Daily and longer rules keep to the wall clock; shorter ones count elapsed time."""
    from dateutil.rrule import rrulestr

    unit_s = 60 if "MINUTELY" in rule else 3600 if "HOURLY" in rule else 0
    if step := unit_s * int(rule.partition("INTERVAL=")[2].partition(";")[0] or 1):
        steps = (now.timestamp() - start.timestamp()) // step + 1
        return datetime.fromtimestamp(start.timestamp() + steps * step, now.tzinfo)
    if "MONTHLY" in rule and start.day > 28:  # Or the 31st would skip the shorter months.
        rule += f";BYMONTHDAY={','.join(map(str, range(28, start.day + 1)))};BYSETPOS=-1"
    return next(time for time in rrulestr(rule, dtstart=start) if time.timestamp() > now.timestamp())
