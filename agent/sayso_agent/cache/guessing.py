"""Which reading of a request, if any, the lessons bear out, and whether it has earned the trust to run."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

from sayso_agent.cache.action import calls_of, is_slot, slot_of, tools_of
from sayso_agent.cache.free_text import DECISIVE, LOOSE_END, POINTERS
from sayso_agent.cache.grammar import END, START, Grammar, Habits, Wording
from sayso_agent.cache.hit import rule_id
from sayso_agent.cache.lesson import Lesson, gist
from sayso_agent.cache.readings import Reader, Reading
from sayso_agent.cache.said import Said
from sayso_agent.cache.shapes import key_of, shape_of
from sayso_agent.cache.words import Words
from sayso_agent.history import Call
from sayso_agent.tools.tool import Scene, Tool

WITNESSES = 2  # Requests with distinct values: the second is the first agreement in the shadows.
_FREE_WITNESSES = 3
_AGREEMENTS = 2
_PURITY = 0.85
_MOST_ACTIONS = 12
_SUBJECTS = POINTERS | {"i", "we", "you", "how"}  # Their place tells an order from a statement or a question.

Core = tuple[frozenset[str], Lesson]


@dataclass(frozen=True)
class Guess:
    reading: Reading
    calls: list[Call]
    source: Wording  # The learned wording that it rests on.
    objection: str  # Why it stays in the shadows, if it does.

    @property
    def is_new_wording(self) -> bool:
        return self.reading.wording != self.source

    @property
    def id(self) -> str:
        return pattern_id(self.reading.action, self.reading.wording, self.reading.free)


def pattern_id(action: str, wording: Wording, free: tuple[str, ...] = ()) -> str:
    return rule_id(action, *wording, *free)


@dataclass(frozen=True)
class Guesser:
    grammar: Grammar
    retired: Container[str]
    scene: Scene
    tools: Callable[[], Mapping[str, Tool]]

    def guess(self, said: Said) -> Guess | str:
        """Or else the reason why there is none."""
        cores = list(self.grammar.within(frozenset(said.tokens)))
        sizes: dict[str, int] = {}
        for core, lesson in cores:
            if lesson.action:
                sizes[lesson.action] = max(len(core), sizes.get(lesson.action, 0))
        actions = sorted(sizes, key=lambda action: (-sizes[action], action))[:_MOST_ACTIONS]
        readings = [reading for action in actions for reading in self._reader(said, action).readings()]
        sound = [(reading, own) for reading in readings if (own := self._core(reading, cores))]
        if not sound:
            return "Nothing that has been learned accounts for all of its words."
        best, (core, source) = min(sound, key=lambda each: each[0].doubt)
        calls = _calls(best)
        if any(other.doubt <= best.doubt and gist(_calls(other)) != gist(calls) for other in readings if other != best):
            return "It can be read in two ways."
        if any(len(rival) >= len(core) and not rival <= core and past.action != best.action for rival, past in cores):
            return "It is as like a request that was answered in another way."
        is_seen = best.wording in self.grammar.habits[best.action].wordings
        guess = Guess(best, calls, best.wording if is_seen else source.wording, "")
        if guess.id in self.retired or pattern_id(best.action, best.wording) in self.retired:
            return "Its pattern was once wrong, and has been retired."
        if self._conflicts(best):
            return "Its pattern also fits a request that was answered in another way."
        return self._vetted(guess, said)

    def _reader(self, said: Said, action: str) -> Reader:
        habits, tools, names = self.grammar.habits[action], tools_of(action), {}
        for slot in {slot for slots in habits.slot_sets for slot in slots}:
            call, argument = slot_of(slot).arguments[0]
            if (tool := self.tools().get(tools[call][0])) and argument in tool.names:
                names[slot] = {key_of(Words.of(name).folded): name for name in tool.names[argument](self.scene)}
        return Reader(said, action, habits, names)

    def _core(self, reading: Reading, cores: list[Core]) -> Core | None:
        """The fullest learned request whose fixed words this one has, if what it adds to them changes nothing."""
        habits, fixed = self.grammar.habits[reading.action], reading.fixed
        own = [each for each in cores if each[1].action == reading.action and each[0] <= fixed]
        if not own or not all(self._is_open(reading, slot) for slot in reading.free):
            return None
        # A word that is as often a value may be one here, and would be dropped.
        if any(habits.in_values.get(word, 0) >= habits.fixed[word] for word in fixed):
            return None
        core = max(own, key=lambda each: (len(each[0]), each[1].wording))
        return core if reading.wording in habits.wordings or _is_a_rewording(reading, habits, core[0]) else None

    def _is_open(self, reading: Reading, slot: str) -> bool:
        """Whether the place between these neighbours belongs to this slot, rather than to any of several."""
        held = self._gap(reading, slot)
        return len(held.get(slot, ())) > _PURITY * sum(map(len, held.values()))

    def _gap(self, reading: Reading, slot: str) -> dict[str, set[str]]:
        padded = (START, *reading.wording, END)
        at = padded.index(slot)
        return self.grammar.habits[reading.action].gaps.get((padded[at - 1], padded[at + 1]), {})

    def _conflicts(self, reading: Reading) -> bool:
        shapes = self.grammar.habits[reading.action].shapes

        def fits(wording: Wording, words: Wording) -> bool:
            if not wording or not words:
                return wording == words
            head = wording[0]
            if not is_slot(head):
                return head == words[0] and fits(wording[1:], words[1:])
            return any(
                fits(wording[1:], words[stop:]) and (head in free or head in shapes.get(shape_of(words[:stop]), ()))
                for stop in range(1, len(words) + 1)
            )

        free, fixed = reading.free, reading.fixed
        others = self.grammar.elsewhere(fixed, tuple(name for name, _ in tools_of(reading.action)))
        return any(fixed.issubset(words) and fits(reading.wording, words) for words in others)

    def _vetted(self, guess: Guess, said: Said) -> Guess | str:
        reading, habits, tools = guess.reading, self.grammar.habits[guess.reading.action], self.tools()
        for call, (_, fingerprint) in zip(guess.calls, tools_of(reading.action), strict=True):
            if (tool := tools.get(call.name)) is None or tool.fingerprint != fingerprint:
                return f"The tool {call.name} has changed, or is not on offer."
            if not tool.takes(self.scene, call.arguments):
                return f"Its values are not clear enough for {call.name}."
        for filling in (filling for filling in reading.fillings if filling.is_free):
            for place, argument in slot_of(filling.slot).arguments:
                tool = tools[guess.calls[place].name]
                if tool.learns != "any text" or argument in tool.names or tool.choices(argument):
                    return f"“{filling.value}” is new, and {tool.name} is not given new text unchecked."
            shapes = self._gap(reading, filling.slot)[filling.slot]
            words = said.tokens[filling.start : filling.stop]
            if any(self.grammar.outside_values[word] > habits.in_values.get(word, 0) for word in words):
                return f"“{filling.value}” has a word that is usually no part of a value."
            if sum("<" not in shape for shape in shapes) < _FREE_WITNESSES:
                return _shadowed(guess, "The model has not yet agreed on enough values for it to take any text.")
        is_proven = len(habits.wordings.get(reading.wording, ())) >= WITNESSES
        if is_proven or habits.agreed >= _AGREEMENTS + habits.disagreed:
            return guess
        return _shadowed(guess, "Its pattern is still in the shadows: the model has not agreed with it often enough.")


def _is_a_rewording(reading: Reading, habits: Habits, core: frozenset[str]) -> bool:
    """A new wording may only be made of parts that are common in this action's requests."""
    fixed, slots = reading.fixed, {filling.slot for filling in reading.fillings}
    new = [join for join in reading.joins if join not in habits.joins]
    return (
        len(tools_of(reading.action)) == 1
        and DECISIVE.isdisjoint(fixed)
        and (START, *reading.wording, END)[:3] in habits.joins
        and any(needed <= slots for needed in habits.slot_sets)
        and all(habits.fixed[word] >= WITNESSES for word in fixed - core)
        and all(_SUBJECTS.isdisjoint(join) and not (join[0] in LOOSE_END and join[1] == END) for join in new)
    )


def _calls(reading: Reading) -> list[Call]:
    return calls_of(reading.action, {filling.slot: filling.value for filling in reading.fillings})


def _shadowed(guess: Guess, objection: str) -> Guess:
    return Guess(guess.reading, guess.calls, guess.source, objection)
