"""What the lessons add up to, indexed so that a lookup touches few of them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from sayso_agent.cache.action import is_slot, slot_of, tools_of
from sayso_agent.cache.free_text import POINTERS
from sayso_agent.cache.lesson import Lesson, Value
from sayso_agent.cache.precedents import Precedents
from sayso_agent.cache.shapes import NUMBER, key_of
from sayso_agent.cache.words import Words

START, END = "<start>", "<end>"

Wording = tuple[str, ...]


@dataclass(slots=True)
class Habits:
    """How the user asks for one action."""

    wordings: dict[Wording, set[tuple[str, ...]]] = field(default_factory=dict)  # With the values seen in each.
    fixed: dict[str, int] = field(default_factory=dict)  # How many wordings have each word.
    in_values: dict[str, int] = field(default_factory=dict)
    joins: set[tuple[str, ...]] = field(default_factory=set)  # The pairs that have been neighbours.
    slot_sets: set[frozenset[str]] = field(default_factory=set)
    shapes: dict[str, dict[str, int]] = field(default_factory=dict)  # The slots that each has filled, and how often.
    held: dict[str, Counter[str]] = field(default_factory=dict)  # By slot, how often it has had each shape.
    gaps: dict[tuple[str, str], dict[str, set[str]]] = field(default_factory=dict)  # By neighbours, then by slot.
    followers: dict[str, set[str]] = field(default_factory=dict)  # The slots for text that have come after each.
    spellings: dict[tuple[str, str], str] = field(default_factory=dict)  # By slot and key.
    articles: dict[str, int] = field(default_factory=dict)  # By slot: above 0 if the model mostly keeps them.
    in_digits: set[str] = field(default_factory=set)  # The slots whose numbers the model writes so.
    not_only_names: set[str] = field(default_factory=set)  # The slots that have held text with no capital.
    longest_value: int = 0
    languages: set[str] = field(default_factory=set)
    agreed: int = 0  # How its new wordings have fared in the shadows.
    disagreed: int = 0

    @property
    def slots(self) -> list[str]:
        return sorted({slot for slots in self.slot_sets for slot in slots})

    def add(self, lesson: Lesson) -> None:
        wording, padded = lesson.wording, (START, *lesson.wording, END)
        if wording not in self.wordings:
            self.joins.update(pairwise(padded))
            self.slot_sets.add(frozenset(value.slot for value in lesson.values))
        self.wordings.setdefault(wording, set()).add(tuple(value.key for value in lesson.values))
        for word in set(wording):
            self.fixed[word] = self.fixed.get(word, 0) + 1
        for value in lesson.values:
            at = padded.index(value.slot)
            self.gaps.setdefault((padded[at - 1], padded[at + 1]), {}).setdefault(value.slot, set()).add(value.shape)
            if slot_of(value.slot).form == "text":
                self.followers.setdefault(padded[at - 1], set()).add(value.slot)
            self._add_value(value)

    def _add_value(self, value: Value) -> None:
        slot, shapes = value.slot, {value.shape} - POINTERS
        self.held.setdefault(slot, Counter())[value.shape] += 1
        for word in value.key.split():
            self.in_values[word] = self.in_values.get(word, 0) + 1
        if value.shape.startswith(NUMBER) and (language := value.shape.removeprefix(NUMBER)).isalpha():
            self.languages.add(language)
            shapes.add(NUMBER)
        for choice in value.choices:
            shapes.add(key := key_of(Words.of(choice).folded))
            self.spellings[slot, key] = choice
        for shape in shapes:
            slots = self.shapes.setdefault(shape, {})
            slots[slot] = slots.get(slot, 0) + 1
        self.longest_value = max(self.longest_value, value.key.count(" ") + 1)
        if not value.is_name:
            self.not_only_names.add(slot)
        if value.spelling:
            self.spellings[slot, value.key] = value.spelling
            if any(map(str.isdecimal, value.spelling)):
                self.in_digits.add(slot)
        if value.keeps_article is not None:
            self.articles[slot] = self.articles.get(slot, 0) + (1 if value.keeps_article else -1)


class Grammar:
    def __init__(self) -> None:
        self.habits: dict[str, Habits] = defaultdict(Habits)
        self.precedents = Precedents()
        self.in_commands: Counter[str] = Counter()  # How often each word has stood outside any value.
        self.in_values: Counter[str] = Counter()
        self._shapes: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._cores: dict[str, list[tuple[frozenset[str], Lesson]]] = defaultdict(list)  # Each under its rarest word.

    def add(self, lesson: Lesson) -> None:
        if not (core := frozenset(token for token in lesson.wording if not is_slot(token))):
            return
        self.precedents.add(lesson)
        self.in_commands.update(core)
        if lesson.action:
            if lesson.wording not in self.habits[lesson.action].wordings:
                self._cores[min(core, key=self.in_commands.__getitem__)].append((core, lesson))
            self.habits[lesson.action].add(lesson)
            for value in lesson.values:
                self.in_values.update(value.key.split())
                self.namesakes(lesson.action, value.slot).update({value.shape} - POINTERS)

    def within(self, words: frozenset[str]) -> dict[str, dict[frozenset[str], Wording]]:
        """By action, the learned wordings whose fixed words are all among these."""
        found: dict[str, dict[frozenset[str], Wording]] = defaultdict(dict)
        for word in sorted(words):
            for core, lesson in self._cores.get(word, ()):
                if core <= words:
                    found[lesson.action][core] = lesson.wording
        return found

    def namesakes(self, action: str, slot: str) -> set[str]:
        """What arguments of this name have held among one server's tools: a room for one is a room for the next."""
        place, argument = slot_of(slot).arguments[0]
        return self._shapes[tools_of(action)[place][0].rpartition("__")[0], argument]
