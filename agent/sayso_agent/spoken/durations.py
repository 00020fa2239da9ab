"""Lengths of time."""

import re

from sayso_agent.errors import ToolError
from sayso_agent.spoken.numbers import with_digits

_UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SPELLINGS = {"w": "week", "d": "day", "h": "hour", "m": "minute", "s": "second"}
_PART = r"(\d+(?:\.\d+)?) ?(weeks?|days?|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z])( and a half)?"
_FRACTIONS = [
    (r"\b(?:3 quarters|3/4) of an?\b", "0.75"),
    (r"\b(?:an? |1 )?quarter (?:of )?(?:an? )?", "0.25 "),
    (r"(\d+) and a half\b", r"\1.5"),
    (r"(?<!and a )\b(?:a )?half (?:an? )?(?=[hmd])", "0.5 "),
    (r"\ban? (?=[wdms]|hour)", "1 "),
]
_LONGEST_S = 10 * 365 * 86_400


def seconds_in(spoken: str) -> float | None:
    text = with_digits(spoken)
    for pattern, digits in _FRACTIONS:
        text = re.sub(pattern, digits, text)
    if not re.fullmatch(rf"{_PART}(?: ?(?:and )?{_PART})*", text):
        return None
    parts = [(float(n) + 0.5 * bool(half), _UNITS[_SPELLINGS[unit[0]]]) for n, unit, half in re.findall(_PART, text)]
    units = [unit for _, unit in parts]
    total = sum(count * unit for count, unit in parts)
    # "Ten minutes, five minutes" is a correction or a stutter, and not a sum.
    return total if units == sorted(set(units), reverse=True) and 0 < total <= _LONGEST_S else None


def duration_s(spoken: str) -> float:
    if (seconds := seconds_in(spoken)) is None:
        raise ToolError(f"“{spoken}” is not a length of time. Give it in English, such as “1 hour 30 minutes”.")
    return seconds


def duration_text(seconds: float) -> str:
    left, parts = max(1, round(seconds)), []
    for name, size in list(_UNITS.items())[1:]:
        count, left = divmod(left, size)
        if count:
            parts.append(counted(count, name))
    return " ".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
