"""Phrase templates: `(a|b c)` is a choice, `[a|b]` an optional one, and `{name}` a slot of one word or more.

Matching gives every reading rather than the first, because a request with two must miss.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

Bindings = tuple[tuple[str, int, int], ...]


@dataclass(frozen=True)
class Slot:
    name: str


@dataclass(frozen=True)
class Choice:
    options: tuple["Template", ...]


Template = tuple[str | Slot | Choice, ...]


@cache
def parse(template: str) -> Template:
    return _choice(iter(re.findall(r"[()\[\]|]|[^()\[\]|\s]+", template)), optional=False).options[0]


def _choice(tokens: Iterator[str], *, optional: bool) -> Choice:
    options: list[Template] = [()]
    for token in tokens:
        if token in ")]":
            break
        if token == "|":
            options.append(())
        elif token in "([":
            options[-1] += (_choice(tokens, optional=token == "["),)
        else:
            options[-1] += (Slot(token[1:-1]) if token[0] == "{" else token,)
    return Choice((*options, ()) if optional else tuple(options))


def readings(
    template: Template, words: tuple[str, ...], at: int, bound: Bindings = ()
) -> Iterator[tuple[int, Bindings]]:
    """Each way in which the template matches from word `at`: where it stops, and what its slots hold."""
    if not template:
        yield at, bound
        return
    head, rest = template[0], template[1:]
    if isinstance(head, str):
        if at < len(words) and words[at] == head:
            yield from readings(rest, words, at + 1, bound)
    elif isinstance(head, Slot):
        for stop in range(at + 1, len(words) + 1):
            yield from readings(rest, words, stop, (*bound, (head.name, at, stop)))
    else:
        for option in head.options:
            yield from readings(option + rest, words, at, bound)


def first_words(template: Template) -> set[str]:
    """With "" among them if it may begin with a slot."""
    head = template[0] if template else ""
    if isinstance(head, Choice):
        return {word for option in head.options for word in first_words(option + template[1:])}
    return {head if isinstance(head, str) else ""}
