"""A request as a row of words, each of which a match must account for."""

import re
from dataclasses import dataclass

# Scripts that put no space between words are taken a character at a time.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{_UNSPACED}]"
# Any other symbol is a word of its own, so that none is dropped unseen.
_WORD = re.compile(rf"(?:(?<![\w.])\.(?=\d))?{_LETTER}+(?:['’.:/-]{_LETTER}+)*|(?<=\d)!|[^\s,.!?¿¡。，、！？]")
_OPENING = re.compile(
    r"(?:[\s,.!]*(?:hey|hi|hello|ok|okay|sayso|please|kindly|just|(?:can|could|would|will) you|go ahead and"
    r"|i(?: want| would like|['’]d like)(?: you)? to|i need you to)(?=[\s,.!]+\w))*",
    re.IGNORECASE,
)
# With no comma before it, "thank you" may be a song's name or a message.
_CLOSING = re.compile(r"(?<=\w)(?:[\s,.]+please|[,.?]\s*(?:thanks|thank you))+[\s.!?]*$", re.IGNORECASE)
_CONTRACTED = {f"{word}'s": (word, "is") for word in ("what", "how", "it", "there", "that", "where", "when", "who")}
_CONTRACTED["whats"] = ("what", "is")


@dataclass(frozen=True)
class Words:
    text: str
    folded: tuple[str, ...]
    _spans: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, text: str) -> "Words":
        found = [(word[0].casefold().replace("’", "'"), word.span()) for word in _WORD.finditer(text)]
        found = [(part, span) for word, span in found for part in _CONTRACTED.get(word, (word,))]
        return cls(text, tuple(word for word, _ in found), tuple(span for _, span in found))

    @classmethod
    def bare(cls, request: str) -> "Words":
        """Without the courtesies around it."""
        return cls.of(_CLOSING.sub("", _OPENING.sub("", request, count=1)))

    def between(self, start: int, stop: int) -> str:
        """As the user gave them, with their case and punctuation."""
        return self.text[self._spans[start][0] : self._spans[stop - 1][1]]


def fold(text: str) -> str:
    """What two names must share to be the same name."""
    return " ".join(Words.of(text).folded) or text.strip()


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())
