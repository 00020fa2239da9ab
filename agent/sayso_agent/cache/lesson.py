"""What one turn of the model teaches: which words of the request became which arguments."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from msgspec import Struct

from sayso_agent.cache import schemas
from sayso_agent.cache.action import Path, Slot, action_of, leaves
from sayso_agent.cache.said import ARTICLES, LONGEST, Said
from sayso_agent.cache.shapes import LANGUAGES, MONTHS, NUMBER, key_of, number_in, shape_of
from sayso_agent.cache.words import Words
from sayso_agent.history import Call
from sayso_agent.spoken.durations import seconds_in
from sayso_agent.spoken.moments import WEEKDAYS
from sayso_agent.tools.tool import Tool

# The unit alone may be the model's, since tools take it in English: "zehn Minuten" is "10 minutes".
_COUNT_OF_UNITS = re.compile(r"(in )?(\d+) (second|minute|hour|day|week)s?")
_A_DATE = re.compile(
    rf"{'|'.join(f'{name}|{name[:3]}' for name in (*WEEKDAYS, *MONTHS))}"
    r"|mo|tu|we|th|fr|sa|su|tues|thurs|q[1-4]|\d{4}.*",
    re.IGNORECASE,
)
_DAY_OF_ASKING = re.compile(r"\b(?:today|tonight|(?:this|next|last) (?:week|weekend|month|quarter|year|term|season))\b")
_OTHER_DAYS = {"tomorrow", "yesterday", *WEEKDAYS}


class Value(Struct, frozen=True, omit_defaults=True):
    slot: str
    key: str
    shape: str
    spelling: str = ""  # The model's, where it differs from the user's.
    keeps_article: bool | None = None  # None where the request had none before it.
    is_name: bool = False  # It was written with a capital.
    choices: list[str] = []  # What else the schema allows here.


class Lesson(Struct, frozen=True, omit_defaults=True):
    """With no `action`, it only bears witness against patterns that would have taken the request for theirs."""

    wording: tuple[str, ...]  # The request's tokens, with a slot in place of each value.
    tools: tuple[str, ...] = ()
    action: str = ""
    values: list[Value] = []

    @property
    def tokens(self) -> tuple[str, ...]:
        held = {value.slot: [word for word in value.key.split() if word not in ARTICLES] for value in self.values}
        return tuple(word for token in self.wording for word in held.get(token, [token]))


class _Found(Struct, frozen=True):
    start: int
    stop: int
    form: str
    language: str = ""


def lesson_of(said: Said, calls: Sequence[Call], tools: Mapping[str, Tool]) -> Lesson | None:
    """None if the calls hold something that the request lacks. With no `wording`, it serves exact repeats alone."""
    constants: dict[Path, Any] = {}
    places: dict[_Found, dict[Path, Any]] = {}
    choices: dict[_Found, list[str]] = {}
    is_clear = True
    for path, value in leaves([call.arguments for call in calls]):
        allowed = schemas.choices(tools[calls[int(path[0])].name], path[1:])
        is_bare = isinstance(value, bool) or value in (None, "", [], {})
        found = [] if is_bare else list(_find(said, value))
        if len(found) == 1:
            places.setdefault(found[0], {})[path] = value
            choices[found[0]] = [choice for choice in allowed if isinstance(choice, str)]
        elif is_bare or (value in allowed and not (_A_DATE.fullmatch(str(value)) or _DAY_OF_ASKING.search(said.key))):
            constants[path] = value
        elif found or _is_the_same_duration(said, value):
            is_clear = False
        else:
            return None
    wording: list[str] = []
    values, at = [], 0
    for place in sorted(places, key=lambda place: place.start):
        is_clear &= place.start >= at
        values.append(_value(said, place, places[place], choices[place]))
        wording += [*said.plain(at, place.start), values[-1].slot]
        at = max(at, place.stop)
    wording += said.plain(at)
    if _OTHER_DAYS.intersection(wording):  # What the model made of that word held only on that day.
        return None
    names = tuple(call.name for call in calls)
    action = action_of([(name, tools[name].fingerprint) for name in names], constants)
    return Lesson(tuple(wording), names, action, values) if is_clear else Lesson((), names, action)


def _find(said: Said, value: object) -> Iterator[_Found]:
    if not isinstance(value, str):
        yield from _find_number(said, value, "int" if isinstance(value, int) else "float")
        return
    wanted = Said(value, is_request=False)
    key = key_of(wanted.folded(0, len(wanted.tokens))) if wanted.tokens else None
    # Written as words, a number takes more of them.
    spans = [span for span in said.spans(min(LONGEST, len(wanted.tokens) + 6)) if key_of(said.folded(*span)) == key]
    yield from (_Found(*span, "text") for span in spans)
    if not spans and (count := _COUNT_OF_UNITS.fullmatch(key or "")):
        yield from _find_number(said, int(count[2]), f"{count[1] or ''}{{}} {count[3]}s")
    elif not spans and key and key.isdecimal():
        yield from _find_number(said, int(key), "{}")


def _find_number(said: Said, number: object, form: str) -> Iterator[_Found]:
    for language in ("", *LANGUAGES):
        numbers = {span: n for span in said.spans() if (n := number_in(said.folded(*span), language)) is not None}
        # "Twenty" is not in "twenty five".
        whole = [(a, b) for a, b in numbers if not any(c <= a and b <= d and d - c > b - a for c, d in numbers)]
        if spans := [span for span in whole if numbers[span] == Decimal(str(number))]:
            yield from (_Found(*span, form, language) for span in spans)
            return


def _value(said: Said, place: _Found, given: dict[Path, Any], choices: list[str]) -> Value:
    words, slot = said.folded(place.start, place.stop), Slot(tuple(given), place.form).token
    if place.form != "text":
        return Value(slot, key_of(words), NUMBER + place.language)
    spelling = next(iter(given.values()))
    has_article = Words.of(spelling).folded[0] in ARTICLES and words[0] not in ARTICLES
    keeps_article = has_article if said.follows_article(place.start) else None
    is_copied = spelling == said.text(place.start, place.stop, with_article=has_article)
    is_name = place.start > 0 and said.text(place.start, place.stop)[0].isupper()
    return Value(slot, key_of(words), shape_of(words), "" if is_copied else spelling, keeps_article, is_name, choices)


def _is_the_same_duration(said: Said, value: object) -> bool:
    seconds = isinstance(value, str) and seconds_in(value)
    return bool(seconds) and any(seconds_in(said.text(*span)) == seconds for span in said.spans())


def gist(calls: Sequence[Call]) -> str:
    """The same for calls that differ only in how they spell the user's words."""

    def plainly(value: object) -> object:
        if not isinstance(value, str):
            return value
        return re.sub(r"^(?:(?:the|an?|at|on|for) )+", "", key_of(Words.of(value).folded))

    values = sorted((json.dumps(path), plainly(value)) for path, value in leaves([call.arguments for call in calls]))
    return json.dumps([[call.name for call in calls], values])
