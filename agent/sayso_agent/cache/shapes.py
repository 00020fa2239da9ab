"""The kinds of value: "Friday at nine pm" and "tomorrow at 7:30" have one shape, `<day> at <clock>`."""

import re
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num

from sayso_agent.cache.words import word_set
from sayso_agent.spoken.durations import seconds_in
from sayso_agent.spoken.moments import WEEKDAYS
from sayso_agent.spoken.numbers import with_digits

NUMBER = "<number>"
LANGUAGES = ("fr", "de", "es", "pt", "it", "nl")  # Besides English, those whose number words can be read.
MONTHS = word_set("january february march april may june july august september october november december")

_MONTH = rf"(?:{'|'.join(MONTHS | {month[:3] for month in MONTHS})}|sept)"
_NTH = r"[0-3]?\d(?:st|nd|rd|th)?"
_KINDS = {
    "<clock>": r"(?:half|quarter|\d\d?) past \d\d?|[012]?\d(?:[:. ][0-5]\d){0,2} ?(?:[ap]m|o'clock)"
    r"|[012]?\d(?::[0-5]\d){1,2}|noon|midday|midnight",
    "<day>": rf"(?:(?:this|next) )?(?:{'|'.join(WEEKDAYS)})|today|tomorrow|tonight|(?:this|next) (?:weekend|week|month)"
    rf"|(?:{_MONTH} (?:the )?{_NTH}|{_NTH} (?:of )?{_MONTH})(?: \d{{4}})?|\d\d?/\d\d?/\d{{4}}",
    "<part of day>": r"morning|afternoon|evening|night",
    "<duration>": r"(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s?",
    "<year>": r"(?:19|20)\d\d",
    NUMBER: r"\d+(?:\.\d+)?",
}
_KIND = re.compile(rf"(?<![\w.:/-])(?:{'|'.join(f'({pattern})' for pattern in _KINDS.values())})(?![\w.:/-])")
_TYPED_WORDS = word_set(
    f"""{" ".join(WEEKDAYS)} today tomorrow tonight this next week weekend month year day hour minute second min sec hr
    morning afternoon evening night noon midday midnight am pm a.m p.m o'clock half quarter past oh point percent %
    degree at on in for from now to by of the a an and"""
)


@lru_cache(4096)
def is_typed(word: str) -> bool:
    """Whether it can be part of a number, a time or a length of time."""
    is_listed = word in _TYPED_WORDS or word.removesuffix("s") in _TYPED_WORDS
    return is_listed or bool(re.fullmatch(_MONTH, word)) or with_digits(word)[:1].isdecimal()


@lru_cache(4096)
def _is_written_one_way(word: str) -> bool:
    return word.isalpha() and word not in ("percent", "second") and with_digits(word) == word


@lru_cache(4096)
def key_of(words: tuple[str, ...]) -> str:
    """The same however the transcriber wrote its numbers."""
    if all(map(_is_written_one_way, words)):
        return " ".join(words)
    text = re.sub(r"(?<=\d) ?([ap])\.?m\b", r" \1m", with_digits(" ".join(words)))
    return text.replace(" percent", " %")


@lru_cache(4096)
def shape_of(words: tuple[str, ...]) -> str:
    """For a name, its key."""
    key = key_of(words)
    if not all(map(is_typed, words)):
        return key
    return "<duration>" if seconds_in(key) else _KIND.sub(lambda found: [*_KINDS][(found.lastindex or 1) - 1], key)


def number_in(words: tuple[str, ...], language: str = "") -> Decimal | None:
    if not language:
        # "1.000" is a thousand in much of the world.
        is_number = re.fullmatch(rf"(?![1-9]\d?\d?\.\d{{3}}$){_KINDS[NUMBER]}", key := key_of(words), re.ASCII)
        return Decimal(key) if is_number else None
    try:
        return Decimal(str(text2num(" ".join(words), language)))
    except ValueError:
        return None
