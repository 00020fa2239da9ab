"""Turns a streamed Markdown reply into sentences that can be said aloud."""

import re
import unicodedata

# A stop after an initial, a title or a list's number ends nothing.
_END = re.compile(
    r"\n|[。！？]|(?<!\b[A-Za-z])(?<!\b(?:Mr|Ms|Dr|St|vs))(?<!\bMrs)(?<!^\d)(?<!^\d\d)[.!?…][\"”’)*_]*(?=\s)"
)
_FENCE = re.compile(r"\s*(```|~~~)")


class Sentences:
    def __init__(self) -> None:
        self._rest = ""
        self._in_code = False

    def add(self, delta: str) -> list[str]:
        """Those that are now whole. Code is for the eye, and is left out."""
        self._rest += delta
        whole = []
        while end := (re.search("\n", self._rest) if self._in_code else _END.search(self._rest)):
            piece, self._rest = self._rest[: end.end()], self._rest[end.end() :].lstrip()
            if _FENCE.match(piece):
                self._in_code = not self._in_code
            elif not self._in_code and (words := _plain(piece)):
                whole.append(words)
        return whole

    def finish(self) -> list[str]:
        last = self.add("\n")
        self._in_code = False
        return last


def _plain(markdown: str) -> str:
    text = re.sub(r"!?\[([^\]]*)\]\([^)]*\)", r"\1", markdown)
    text = re.sub(r"https?://(?:www\.)?([^/\s>]+)\S*", r"\1", text)
    text = re.sub(r"^\s*(?:[#>!]+|[-+*]\s|\d+[.)]\s)|\*+(?=\S)|(?<=\S)\*+|`|~~|\b_+|_+\b", "", text)
    text = re.sub(r"\s*\|\s*", ", ", text.strip().strip("|"))
    text = "".join(c for c in " ".join(text.split()) if c == "°" or unicodedata.category(c) not in ("So", "Cc"))
    return text.strip() if any(map(str.isalnum, text)) else ""
