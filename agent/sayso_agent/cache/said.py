"""A request as the learner sees it."""

import re
from collections.abc import Iterator
from functools import cached_property

from sayso_agent.cache.shapes import key_of
from sayso_agent.cache.words import Words, word_set

LONGEST = 40
LONGEST_VALUE = 8

ARTICLES = word_set("the a an")
_PADDING = re.compile(
    r"(?<!\S)(?:my(?= )|for me|right now|now$|currently|please|(?<=play )some"
    r"|(?<=(?:tell|show|give|play|read) )me)(?!\S)"
)
_COUNTED = word_set("second minute hour day week month year half quarter hundred thousand")


class Said:
    """Places are counted in `tokens`, which are its words less the articles."""

    def __init__(self, text: str, *, is_request: bool = True) -> None:
        self.whole = text
        self.words = Words.bare(text) if is_request else Words.of(text)
        self._places = [place for place in range(len(self.words.folded)) if not self._is_article(place)]
        self.tokens = tuple(self.words.folded[place] for place in self._places)

    @cached_property
    def key(self) -> str:
        """What an exact repeat shares."""
        return key_of(self.words.folded)

    @cached_property
    def padding(self) -> frozenset[int]:
        """The places of words that change no command, unless they are part of a value."""
        text = " ".join(self.tokens)
        found = (range(text.count(" ", 0, m.start()), text.count(" ", 0, m.end()) + 1) for m in _PADDING.finditer(text))
        return frozenset(place for places in found for place in places)

    def plain(self, start: int = 0, stop: int | None = None) -> tuple[str, ...]:
        """These tokens, less the padding."""
        return tuple(self.tokens[at] for at in range(len(self.tokens))[start:stop] if at not in self.padding)

    @property
    def is_short(self) -> bool:
        return bool(self.tokens) and len(self.words.folded) <= LONGEST

    def spans(self, longest: int = LONGEST_VALUE) -> Iterator[tuple[int, int]]:
        count = len(self.tokens)
        return ((start, stop) for start in range(count) for stop in range(start + 1, min(count, start + longest) + 1))

    def folded(self, start: int, stop: int) -> tuple[str, ...]:
        return self.words.folded[self._places[start] : self._places[stop - 1] + 1]

    def text(self, start: int, stop: int, *, with_article: bool = False) -> str:
        first = self._places[start] - (with_article and self.follows_article(start))
        return self.words.between(first, self._places[stop - 1] + 1)

    def follows_article(self, start: int) -> bool:
        return self._places[start] > (self._places[start - 1] + 1 if start else 0)

    def _is_article(self, place: int) -> bool:
        """Not in "plan A", "Licht an" or "an hour"."""
        word, *rest = self.words.folded[place : place + 2]
        if word not in ARTICLES or not rest:
            return False
        return word == "the" or not (rest[0] in _COUNTED or (place and self.words.between(place, place + 1) == "A"))
