"""Times of day."""

import re
from dataclasses import dataclass
from datetime import time

PARTS_OF_DAY = {"morning": (6, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 24)}

_HALF = r"(?P<half> ?[ap]\.? ?m\b\.?)"
_CLOCKS = [
    rf"(?P<offset>half|(?:a )?quarter|\d\d?)(?P<minutes> minutes?)? (?P<way>past|after|to|before) "
    rf"(?P<hour>\d\d?|noon|midnight){_HALF}?",
    rf"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?{_HALF}?",
    rf"(?P<hour>\d\d?)(?: ?(?P<minute>\d\d))?(?: o'?clock)?{_HALF}",
    r"(?P<hour>\d\d?) o'?clock",
    r"(?:12 )?(?P<hour>noon|midday|midnight)",
    r"(?:^|(?<=at )|(?<=day )|(?<=morrow )|(?<=night )|(?<=ning )|(?<=noon ))(?P<hour>\d\d?)(?: (?P<minute>\d\d))?"
    r"(?= *$| (?:on|to|this|next|in|at|the|every|\w+day)\b| tomorrow| tonight)",
]
_PART = re.compile(r"\b(?:in the |at |this )?(morning|afternoon|evening|night)\b")


@dataclass(frozen=True)
class Clock:
    readings: tuple[time, ...]  # Two, where it could be before or after noon.
    past_midnight: bool = False  # "Friday at midnight" and "one tonight" fall on the next date.


def take_clock(text: str) -> tuple[Clock | None, str | None, str]:
    """The time of day, the part of the day, and the words that are left. Raises ValueError for a time like 25:00."""
    text = text.replace("tonight", "today night")
    found = next(filter(None, (re.search(rf"(?<![\w/-]){clock}(?![\w/-])", text) for clock in _CLOCKS)), None)
    if found:
        text = f"{text[: found.start()].removesuffix('at ')} {text[found.end() :]}"
    part = _PART.search(text)
    if part:
        text = text.replace(part[0], "today" if part[0].startswith("this") else "")
    named = part[1] if part else None
    return (_clock(found.groupdict(), named) if found else None), named, " ".join(text.split())


def _clock(said: dict[str, str | None], part: str | None) -> Clock:
    word = said["hour"] or ""
    hour = int(word) if word.isdecimal() else 24 if word == "midnight" else 12
    half = (said.get("half") or "").strip()[:1]
    minute = int(said.get("minute") or 0)
    if (
        hour > 24
        or minute > 59
        or (half == "a" and hour > 12)
        or (half and part and (half == "a") != (part == "morning") and part != "night")
    ):
        raise ValueError(word)
    if not word.isdecimal() or hour > 12 or (word.startswith("0") and not half):
        hours = [hour]
    elif part == "night" and hour % 12 < 5 and half != "p":
        hours = [24 + hour % 12]
    elif half or part:
        hours = [hour % 12 + 12 * (half == "p" if half else part != "morning")]
    else:
        hours = [hour % 12, hour % 12 + 12]
    if offset := said.get("offset"):
        # "Two to four" is a stretch of time, and so may "ten to one" be, unless it is said to be minutes.
        is_stretch = said["way"] == "to" and not said["minutes"] and offset.isdecimal()
        if offset.isdecimal() and (int(offset) > 59 or (is_stretch and offset not in ("5", "10", "20", "25"))):
            raise ValueError(offset)
        minute = int(offset) if offset.isdecimal() else 30 if offset == "half" else 15
        minute *= -1 if said["way"] in ("to", "before") else 1
    totals = [hour * 60 + minute for hour in hours]
    readings = sorted(time(total // 60 % 24, total % 60, int(said.get("second") or 0)) for total in totals)
    return Clock(tuple(readings), totals[0] >= 24 * 60)
