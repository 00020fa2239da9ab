"""The ways in which a request can be read as one action, from the words and values that have been seen in it."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from sayso_agent.cache.action import calls_of, is_slot, slot_of, tools_of
from sayso_agent.cache.free_text import COMMANDS, JOINING, is_english, is_plain, may_be_grammar
from sayso_agent.cache.grammar import END, START, Habits, Wording
from sayso_agent.cache.said import LONGEST_VALUE, Said
from sayso_agent.cache.shapes import NUMBER, is_typed, key_of, number_in, shape_of
from sayso_agent.history import Call

MOST_NEW_JOINS = 2
_MOST_FREE = 2
_LIKELY = 0.15  # The share of a place's values that a slot must have had, to be worth a reading.


class Filling(NamedTuple):
    slot: str
    start: int
    stop: int
    value: Any
    is_free: bool = False  # Text that the slot has never held.
    is_lent: bool = False  # A value that only a namesake has held.


@dataclass(frozen=True)
class Reading:
    action: str
    wording: Wording
    fillings: tuple[Filling, ...]
    new_joins: int

    @cached_property
    def calls(self) -> list[Call]:
        return calls_of(self.action, {filling.slot: filling.value for filling in self.fillings})

    @property
    def tools(self) -> list[str]:
        return [name for name, _ in tools_of(self.action)]

    @property
    def free(self) -> tuple[str, ...]:
        return tuple(filling.slot for filling in self.fillings if filling.is_free)

    @property
    def doubt(self) -> tuple[int, int, int]:
        unknown_words = sum(filling.stop - filling.start for filling in self.fillings if filling.is_free)
        return unknown_words, self.new_joins, sum(filling.is_lent for filling in self.fillings)

    @property
    def fixed(self) -> frozenset[str]:
        return frozenset(token for token in self.wording if not is_slot(token))

    @property
    def joins(self) -> list[tuple[str, str]]:
        return list(pairwise((START, *self.wording, END)))


class Reader:
    def __init__(
        self,
        said: Said,
        action: str,
        habits: Habits,
        names: Mapping[str, Mapping[str, str]],
        lent: Mapping[str, Container[str]],
    ) -> None:
        """By slot: `names` is its live set, by key, and `lent` the shapes that its namesakes have held."""
        self._lent = lent
        self._said, self._action, self._habits, self._names = said, action, habits, names
        self._known: dict[int, list[Filling]] = {}

    def readings(
        self, at: int = 0, wording: Wording = (), fillings: tuple[Filling, ...] = (), new: int = 0
    ) -> Iterator[Reading]:
        tokens, habits, last = self._said.tokens, self._habits, wording[-1] if wording else START
        if at == len(tokens):
            if self._may_follow(wording, fillings, END):
                yield Reading(self._action, wording, fillings, new + ((last, END) not in habits.joins))
            return
        follows_free = bool(fillings) and fillings[-1].is_free and fillings[-1].stop == at
        if at in self._said.padding:
            # After free text it may be the end of a name, as in "Pray for Me".
            if not follows_free and not any(each.stop == at + 1 for each in self._known_at(at)):
                yield from self.readings(at + 1, wording, fillings, new)
        elif tokens[at] in habits.fixed and self._may_follow(wording, fillings, tokens[at]):
            doubt = new + ((last, tokens[at]) not in habits.joins)
            if doubt <= MOST_NEW_JOINS:
                yield from self.readings(at + 1, (*wording, tokens[at]), fillings, doubt)
        has_room = sum(filling.is_free for filling in fillings) < _MOST_FREE and not follows_free
        for filling in [*self._known_at(at), *(self._free(at, last) if has_room else ())]:
            slot = filling.slot
            if slot not in wording and (last, slot) in habits.joins and self._may_follow(wording, fillings, slot):
                yield from self.readings(filling.stop, (*wording, slot), (*fillings, filling), new)

    def _may_follow(self, wording: Wording, fillings: tuple[Filling, ...], token: str) -> bool:
        """Free text ends only where its slot has been seen to, and the word after a number may be its unit."""
        if not (wording and is_slot(last := wording[-1])):
            return True
        filling = fillings[-1]
        if filling.is_free:
            held = self._habits.gaps.get(((START, *wording)[-2], token), {})
            return len(held.get(last, ())) > _LIKELY * sum(map(len, held.values()))
        is_number = slot_of(last).form != "text" or NUMBER in shape_of(self._said.folded(filling.start, filling.stop))
        return not is_number or (last, token) in self._habits.joins

    def _known_at(self, start: int) -> list[Filling]:
        if start not in self._known:
            stops = range(start + 1, min(len(self._said.tokens), start + LONGEST_VALUE) + 1)
            self._known[start] = [filling for stop in stops for filling in self._fillings(start, stop)]
        return self._known[start]

    def _fillings(self, start: int, stop: int) -> Iterator[Filling]:
        habits, words = self._habits, self._said.folded(start, stop)
        key, shape = key_of(words), shape_of(words)
        named = [slot for slot, names in self._names.items() if key in names]
        own = [slot for slot in habits.shapes.get(shape, ()) if slot_of(slot).form == "text"]
        for slot in own or [slot for slot, shapes in self._lent.items() if shape in shapes]:
            if slot not in named:
                yield Filling(slot, start, stop, self._text(slot, start, stop), is_lent=not own)
        yield from (Filling(slot, start, stop, self._names[slot][key]) for slot in named)
        for language in ("", *habits.languages) if NUMBER in habits.shapes else ():
            if (number := number_in(words, language)) is not None:
                for slot in habits.shapes[NUMBER + language]:
                    if (value := _as(slot_of(slot).form, number)) is not None:
                        yield Filling(slot, start, stop, value)
                return

    def _text(self, slot: str, start: int, stop: int) -> str:
        habits, words = self._habits, self._said.folded(start, stop)
        if slot in habits.in_digits and all(map(is_typed, words)):
            return habits.spellings.get((slot, key_of(words)), key_of(words))
        text = self._said.text(start, stop, with_article=habits.articles.get(slot, 0) >= 0)
        return habits.spellings.get((slot, key_of(words)), text)

    def _free(self, start: int, last: str) -> Iterator[Filling]:
        said, habits = self._said, self._habits
        if not (slots := sorted(habits.followers.get(last, ()))):
            return
        in_english = is_english([token for token in said.tokens if token in habits.fixed])
        if not said.text(start, start + 1)[0].isupper():  # Among names, a word in lower case is something else.
            slots = [slot for slot in slots if slot in habits.not_only_names]
        longest = LONGEST_VALUE if in_english else habits.longest_value
        for stop in range(start + 1, min(len(said.tokens), start + longest) + 1):
            word, text = said.tokens[stop - 1], said.text(start, stop)
            # Any of these may begin another part of the request.
            if word in JOINING or "," in text or habits.fixed.get(word, 0) > habits.in_values.get(word, 0):
                return
            if may_be_grammar(word, in_english=in_english) and word not in habits.in_values:
                return
            # "In my area" names no place, although "my running playlist" names a playlist.
            is_owned = start > 0 and said.tokens[start - 1] == "my" and not is_slot(last)
            if is_owned and not (stop < len(said.tokens) and said.tokens[stop] in habits.fixed):
                continue
            if not is_plain(text) or all(map(is_typed, said.tokens[start:stop])):
                continue
            if last in JOINING and said.tokens[start] in COMMANDS:
                return
            inside = [each for at in range(start, stop) for each in self._known_at(at) if each.stop <= stop]
            for slot in slots:
                if all(each.slot == slot and (each.start, each.stop) != (start, stop) for each in inside):
                    yield Filling(slot, start, stop, self._text(slot, start, stop), is_free=True)


def _as(form: str, number: Decimal) -> object:
    whole = int(number) if number == int(number) else None
    if form in ("int", "float"):
        return whole if form == "int" else float(number)
    return None if form == "text" else form.format(number if whole is None else whole)
