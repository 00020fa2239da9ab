"""A request as a row of words, each of which a match must account for."""

import re
from dataclasses import dataclass

# Any other symbol is a word of its own, so that none is dropped unseen.
_WORD = re.compile(r"(?:(?<![\w.])\.(?=\d))?\w+(?:['’.:/-]\w+)*|[^\w\s,.!?]")


@dataclass(frozen=True)
class Words:
    text: str
    folded: tuple[str, ...]
    _spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, text: str) -> "Words":
        found = list(_WORD.finditer(text))
        return cls(
            text,
            tuple(word[0].casefold().replace("’", "'") for word in found),
            tuple(w.span() for w in found),
        )

    def between(self, start: int, stop: int) -> str:
        """As the user gave them, with their case and punctuation."""
        return self.text[self._spans[start][0] : self._spans[stop - 1][1]]


def fold(text: str) -> str:
    """What two names must share to be the same name."""
    return " ".join(Words.of(text).folded) or text.strip()
