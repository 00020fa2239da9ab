"""Dates, moments and periods, in the user's zone."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from sayso_agent.errors import ToolError
from sayso_agent.spoken.clock import PARTS_OF_DAY, Clock, take_clock
from sayso_agent.spoken.durations import seconds_in
from sayso_agent.spoken.numbers import with_digits

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY = timedelta(days=1)

_NEAR_DAYS = {"today": 0, "tomorrow": 1, "yesterday": -1, "day after tomorrow": 2}
_WEEKDAY = re.compile(rf"(?:(this|next|last|this coming|coming) )?({'|'.join(WEEKDAYS)})(?: (this|next) week)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
# The shapes that leave the library nothing to guess. It would fill in a bare month, and pick a side for 01/02.
_DATE = re.compile(
    rf"(?:(?P<weekday>{'|'.join(WEEKDAYS)}) )?"
    rf"(?P<date>(?:{_DAY_NUMBER} (?:of )?{_MONTH}|{_MONTH} {_DAY_NUMBER})(?: \d{{4}})?"
    r"|\d{4}-\d\d-\d\d|\d\d?(?:st|nd|rd|th)|in (?:an?|\d+) (?:day|week|month|year)s?)"
)
_HOUR = r"(?:(?:[01]?\d|2[0-3])(?::\d\d)?(?: ?[ap]\.?m\.?)?|noon)"
_STRETCH = re.compile(
    rf"(?:\b(?:from|between) |(?<!at )(?<![\w:-]))(?P<first>{_HOUR}) (?:to|until|till|and) (?P<last>{_HOUR})(?![\w:])"
)
_SMALL_HOURS = 4  # Until then, it is still last night to somebody who has not slept.
MORNING_FROM, WAKING_FROM = 7, 4  # The earliest bare hour that is taken to be before noon.


@dataclass(frozen=True)
class Spoken:
    """As much as the words say. `exact` settles everything."""

    day: date | None = None
    clock: Clock | None = None
    part: str | None = None
    exact: datetime | None = None


def understand(spoken: str, now: datetime) -> Spoken:
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d\S*$", spoken.strip()):
        try:
            stated = datetime.fromisoformat(spoken.strip())
        except ValueError:
            raise _unclear(spoken) from None
        return Spoken(exact=stated.astimezone(now.tzinfo) if stated.tzinfo else on(stated.date(), stated.time(), now))
    text = with_digits(spoken)
    if text in ("now", "right now"):
        return Spoken(exact=now)
    later = re.fullmatch(r"in (.+)|(.+) from now", text)
    if later and (seconds := seconds_in(later[1] or later[2])):
        if seconds % 86_400 or not re.search("day|week", text):
            return Spoken(exact=after(now, seconds))
        return Spoken(now.date() + timedelta(seconds=seconds))
    try:
        clock, part, rest = take_clock(text)
    except ValueError:
        raise _unclear(spoken) from None
    rest = " ".join(word for word in rest.split() if word not in ("on", "the"))
    day = _day(rest, now) if rest else None
    if (rest and day is None) or not (day or clock or part):
        raise _unclear(spoken)
    if now.hour < _SMALL_HOURS and clock and clock.past_midnight and "tonight" in text:
        day = now.date() - DAY
    elif now.hour < _SMALL_HOURS and "tomorrow" in text and (clock or part):
        days = f"{WEEKDAYS[now.weekday()].title()} or {WEEKDAYS[(now.weekday() + 1) % 7].title()}"
        raise ToolError(f"It is just after midnight, so “tomorrow” could be {days}. Ask which, and give the date.")
    return Spoken(day, clock, part)


def moment(spoken: str, now: datetime, morning_from: int = MORNING_FROM) -> datetime:
    """A time that is still to come."""
    when = resolve(understand(spoken, now), now, morning_from)
    if when is None:
        raise ToolError(f"“{spoken}” names no time of day. Give one, or ask the user.")
    if when.timestamp() < now.timestamp():
        raise ToolError(f"“{spoken}” is {moment_text(when, now)}, which has passed.")
    return when


def resolve(said: Spoken, now: datetime, morning_from: int = MORNING_FROM) -> datetime | None:
    """With no day, the next time today that the clock shows it. On a later day, a bare "seven" is the waking one."""
    if said.exact or said.clock is None:
        return said.exact
    readings, today = said.clock.readings, now.date()
    if said.day is not None and (said.day != today or said.clock.past_midnight):
        return on(said.day + DAY * said.clock.past_midnight, usual_reading(said.clock, morning_from), now)
    # Late in the evening, "one" is tonight's. In the afternoon, "three" is not three in the morning.
    is_soon = now.hour >= 21 and readings[0].hour < morning_from and morning_from == WAKING_FROM
    tomorrow = readings[0] if is_soon else usual_reading(said.clock, morning_from)
    options = [(today, reading) for reading in readings] + [(today + DAY, tomorrow)] * (said.day is None)
    return on(*next(((day, at) for day, at in options if (day, at) > (today, now.time())), options[-1]), now)


def usual_reading(clock: Clock, morning_from: int) -> time:
    return next((reading for reading in clock.readings if reading.hour >= morning_from), clock.readings[-1])


def period(spoken: str, now: datetime) -> tuple[datetime, datetime]:
    """A moment counts as the hour from it."""
    text, today = with_digits(spoken).removeprefix("the "), now.date()
    monday = today - DAY * today.weekday()
    first = today.replace(day=1)
    next_month = (first + 32 * DAY).replace(day=1)
    days = {
        "this week": (today, monday + 7 * DAY),
        "next week": (monday + 7 * DAY, monday + 14 * DAY),
        "last week": (monday - 7 * DAY, monday),
        "this weekend": (monday + 5 * DAY, monday + 7 * DAY),
        "weekend": (monday + 5 * DAY, monday + 7 * DAY),
        "next weekend": (monday + 12 * DAY, monday + 14 * DAY),
        "this month": (today, next_month),
        "next month": (next_month, (next_month + 32 * DAY).replace(day=1)),
    }.get(text)
    if days:
        return midnight(days[0], now), midnight(days[1], now)
    if text.startswith("next ") and (seconds := seconds_in(text.removeprefix("next "))):
        return now, after(now, seconds)
    if stretch := _stretch(text, now):
        return stretch
    said = understand(spoken, now)
    if start := resolve(said, now):
        return start, after(start, 3600)
    start = midnight(said.day or today, now)
    from_hour, to_hour = PARTS_OF_DAY.get(said.part or "", (0, 24))
    return start + timedelta(hours=from_hour), start + timedelta(hours=to_hour)


def is_stretch(spoken: str) -> bool:
    return bool(_STRETCH.search(with_digits(spoken)))


def _stretch(text: str, now: datetime) -> tuple[datetime, datetime] | None:
    """ "Friday from nine to five". Where a period is wanted, "ten to one" is one too."""
    if not (found := _STRETCH.search(text)):
        return None
    day = f"{text[: found.start()]} {text[found.end() :]}"
    first = understand(f"{day} at {found['first']}", now)
    last = understand(f"at {found['last']}", now).clock
    start = resolve(first, now)
    if start and last and first.clock:
        if len(last.readings) == 1 and (earlier := [t for t in first.clock.readings if t < last.readings[0]]):
            start = on(start.date(), earlier[-1], now)
        if ends := [reading for reading in last.readings if reading > start.time()]:
            return start, on(start.date(), ends[0], now)
    raise _unclear(text)


def after(start: datetime, seconds: float) -> datetime:
    """Elapsed time, which a change of the clocks does not alter."""
    return (start.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(start.tzinfo)


def midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)


def on(day: date, at: time, now: datetime) -> datetime:
    when = datetime.combine(day, at, now.tzinfo)
    if after(when, 0).time() != at:
        raise ToolError(f"There is no {clock_text(when)} {day_text(day, now)}, because the clocks go forward.")
    return when


def clock_text(when: datetime) -> str:
    return f"{when.hour % 12 or 12}:{when.minute:02} {'AM' if when.hour < 12 else 'PM'}"


def date_text(day: date, now: datetime) -> str:
    return f"{WEEKDAYS[day.weekday()].title()} {day.day} {day:%B}" + f" {day.year}" * (day.year != now.year)


def day_text(day: date, now: datetime) -> str:
    return {0: "today", 1: "tomorrow", -1: "yesterday"}.get((day - now.date()).days) or f"on {date_text(day, now)}"


def moment_text(when: datetime, now: datetime) -> str:
    return f"{day_text(when.date(), now)} at {clock_text(when)}"


def _day(text: str, now: datetime) -> date | None:
    today = now.date()
    if text in _NEAR_DAYS:
        return today + DAY * _NEAR_DAYS[text]
    if found := _WEEKDAY.fullmatch(text):
        ahead = WEEKDAYS.index(found[2]) - today.weekday()
        if found[3]:
            return today + DAY * (ahead + 7 * (found[3] == "next"))
        if found[1] == "last":
            return today - DAY * (-ahead % 7 or 7)
        return today + DAY * (ahead % 7 or 7 * (found[1] != "this"))
    if not (found := _DATE.fullmatch(text)):
        return None
    import dateparser

    # From the last moment of yesterday, or today's own date would be taken for next year's.
    base = now if text.startswith("in ") else midnight(today, now) - timedelta(seconds=1)
    settings: Any = {"RELATIVE_BASE": base.replace(tzinfo=None), "PREFER_DATES_FROM": "future"}
    parsed = dateparser.parse(found["date"], languages=["en"], settings=settings)
    number = re.search(r"(\d+)(?:st|nd|rd|th)|^(\d\d?) |[a-z] (\d\d?)$", found["date"])
    if parsed is None or (number and parsed.day != int(number[number.lastindex or 0])):
        return None
    return parsed.date() if found["weekday"] in (None, WEEKDAYS[parsed.weekday()]) else None


def _unclear(spoken: str) -> ToolError:
    return ToolError(
        f"“{spoken}” is not a time that can be read. Give it like “Friday at 7:30 pm” or “2027-03-09 19:30”."
    )
