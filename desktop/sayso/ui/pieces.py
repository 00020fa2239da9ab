"""Cuts a long Markdown answer into pieces that read the same one under another, so that only the last is redrawn."""

import re

_ENOUGH = 800  # Characters after which the next paragraph begins a new piece.
_TOO_LONG = 1600  # And after which a list, a table, a block of code or a paragraph is cut too.
_FENCE = re.compile(r"\s*(`{3,}|~{3,})(.*)")
_TABLE_RULE = re.compile(r"\|?[ :]*-[-| :]*\|[-| :]*")


def cut(text: str) -> tuple[str, str]:
    """The first piece, and the rest, which is empty while the text is short."""
    at, previous, opening, fence, header = 0, "", "", "", ""
    for line in text.split("\n"):
        before, rest = text[:at], text[at:]
        marks = _FENCE.fullmatch(line)
        is_whole = at + len(line) < len(text)
        if fence:
            if marks and marks[1].startswith(fence) and not marks[2].strip():
                fence = ""
            elif at > _TOO_LONG and is_whole:
                return before, f"{opening}\n{rest}"
        elif line[:1].strip() and is_whole and (at > _TOO_LONG or (at > _ENOUGH and not previous)):
            return before, (header if previous else "") + rest
        elif marks and "`" not in marks[2]:
            opening, fence = line, marks[1]
        elif _TABLE_RULE.fullmatch(line):
            header = f"{previous}\n{line}\n"
        elif not line.strip():
            header = ""
        if len(line) > _TOO_LONG:
            end = at + (
                line.rfind(". ", _ENOUGH, _TOO_LONG) + 1 or line.rfind(" ", _ENOUGH, _TOO_LONG) + 1 or _TOO_LONG
            )
            return text[:end], f"{opening}\n" * bool(fence) + text[end:]
        at, previous = at + len(line) + 1, line.strip()
    return text, ""
