"""Which reading of a request, if any, the lessons bear out, and whether it has earned the trust to run."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

from sayso_agent.cache.action import has_chosen_constants, is_slot, slot_of, tools_of
from sayso_agent.cache.free_text import DECISIVE, LOOSE_END, POINTERS
from sayso_agent.cache.grammar import END, START, Grammar, Habits, Wording
from sayso_agent.cache.hit import rule_id
from sayso_agent.cache.lesson import gist
from sayso_agent.cache.readings import Filling, Reader, Reading
from sayso_agent.cache.said import Said
from sayso_agent.cache.schemas import choices
from sayso_agent.cache.shapes import is_typed, key_of, shape_of
from sayso_agent.cache.words import Words, word_set
from sayso_agent.errors import ToolError
from sayso_agent.tools.tool import Scene, Tool

WITNESSES = 2  # Requests with distinct values: the second is the first agreement in the shadows.
_FREE_WITNESSES = 3
_FEW_FORMS = 3
_PURITY = 0.85
_VARIETY = 0.3  # Of a slot's values, the share that must have been new, for it to be given another.
_NEIGHBOURS = 3
_MOST_ACTIONS = 12
# Their places tell an order from a statement or a question.
_SUBJECTS = POINTERS | word_set("i we you how is are do does")


@dataclass(frozen=True)
class Guess:
    reading: Reading
    source: Wording  # The learned wording that it rests on.
    objection: str = ""  # Why it stays in the shadows, if it does.


def pattern_id(action: str, wording: Wording, free: tuple[str, ...] = ()) -> str:
    return rule_id(action, *wording, *free)


class Guesser:
    """For one request."""

    def __init__(self, said: Said, grammar: Grammar, scene: Scene, tools: Mapping[str, Tool]) -> None:
        self._said, self._grammar, self._scene, self._tools = said, grammar, scene, tools
        self._cores = grammar.within(frozenset(said.tokens))

    def guess(self, retired: Container[str]) -> Guess | str:
        """Or else the reason why there is none."""
        actions = sorted(self._cores, key=lambda action: (-max(map(len, self._cores[action])), action))[:_MOST_ACTIONS]
        readings = [each for action in actions for each in self._reader(action).readings() if self._is_whole(each)]
        guesses = sorted(filter(None, map(self._sound, readings)), key=lambda guess: self._doubt(guess.reading))
        if not guesses:
            return "Nothing that has been learned accounts for all of its words, or it is more like another request."
        best = guesses[0].reading
        rivals = [
            each
            for each in readings
            if each != best and self._doubt(each) <= self._doubt(best) and self._is_nearest(each)
        ]
        if any(gist(rival.calls) != gist(best.calls) for rival in rivals):
            return "It can be read in two ways."
        if any(pattern_id(best.action, best.wording, free) in retired for free in {(), best.free}):
            return "Its pattern was once wrong, and has been retired."
        if self._conflicts(best):
            return "Its pattern also fits a request that was answered in another way."
        return self._refusal(best) or replace(guesses[0], objection=self._objection(best))

    def _reader(self, action: str) -> Reader:
        habits, names, lent = self._grammar.habits[action], {}, {}
        for slot in habits.slots:
            place, argument = slot_of(slot).arguments[0]
            tool = self._tools.get(tools_of(action)[place][0])
            if tool and argument in tool.names:
                names[slot] = {key_of(Words.of(name).folded): name for name in tool.names[argument](self._scene)}
            elif tool and slot_of(slot).form == "text" and not choices(tool, slot_of(slot).paths[0][1:]):
                lent[slot] = self._grammar.namesakes(action, slot)
        return Reader(self._said, action, habits, names, lent)

    def _doubt(self, reading: Reading) -> tuple[int, ...]:
        return *reading.doubt, reading.wording not in self._grammar.habits[reading.action].wordings

    def _is_whole(self, reading: Reading) -> bool:
        """A word that is more often part of a value may be one here, and would be dropped."""
        habits = self._grammar.habits[reading.action]
        return _is_proven(reading, habits) or all(
            habits.in_values.get(word, 0) < habits.fixed[word]
            and self._grammar.in_values[word] <= self._grammar.in_commands[word]
            for word in reading.fixed
        )

    def _is_nearest(self, reading: Reading) -> bool:
        """Whether no past request of another kind is more like this one."""
        return reading.wording in self._grammar.habits[reading.action].wordings or self._votes(reading, 1)[0] > 0

    def _sound(self, reading: Reading) -> Guess | None:
        habits, fixed = self._grammar.habits[reading.action], reading.fixed
        cores = {core: wording for core, wording in self._cores[reading.action].items() if core <= fixed}
        if not cores or not all(_is_open(reading, slot, habits) for slot in reading.free):
            return None
        if any(self._may_be_no_value(each, habits) for each in reading.fillings if not each.is_free):
            return None
        if _is_proven(reading, habits):
            return Guess(reading, reading.wording)
        core = max(cores, key=lambda core: (len(core), cores[core]))
        is_seen = reading.wording in habits.wordings
        if not (is_seen or _is_a_rewording(reading, habits, core)) or self._votes(reading, 1)[1]:
            return None
        own, others = self._votes(reading, _NEIGHBOURS)
        return Guess(reading, reading.wording if is_seen else cores[core]) if is_seen or own > others else None

    def _may_be_no_value(self, filling: Filling, habits: Habits) -> bool:
        """The model has taken its words now as a value and now not. For a value seen once, one such word is enough."""
        words = self._said.tokens[filling.start : filling.stop]
        times = habits.held[filling.slot][shape_of(self._said.folded(filling.start, filling.stop))]
        are_torn = (2 * habits.fixed.get(word, 0) > habits.in_values.get(word, 0) for word in words)
        return any(are_torn) if times < WITNESSES else all(are_torn)

    def _votes(self, reading: Reading, neighbours: int) -> tuple[int, int]:
        """How many of the past requests most like this one were of its action, and how many were not."""
        own = others = 0
        for more in self._grammar.precedents.nearest(frozenset(self._said.plain()), reading.action, reading.tools):
            own, others = own + more[0], others + more[1]
            if own + others >= neighbours:
                break
        return own, others

    def _conflicts(self, reading: Reading) -> bool:
        shapes, free = self._grammar.habits[reading.action].shapes, reading.free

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

        others = self._grammar.precedents.elsewhere(reading.fixed, reading.tools)
        return any(fits(reading.wording, words) for words in others)

    def _refusal(self, reading: Reading) -> str:
        habits = self._grammar.habits[reading.action]
        for call, (_, fingerprint) in zip(reading.calls, tools_of(reading.action), strict=True):
            if (tool := self._tools.get(call.name)) is None or tool.fingerprint != fingerprint:
                return f"The tool {call.name} has changed, or is not on offer."
            try:
                tool.validate(call.arguments)
            except ToolError as error:
                return str(error)
            if not tool.takes(self._scene, call.arguments):
                return f"Its values are not clear enough for {call.name}."
        if has_chosen_constants(reading.action) and any(each.is_free or each.is_lent for each in reading.fillings):
            return "The model chose an argument that was not in the request, and might choose another for this value."
        for filling in (filling for filling in reading.fillings if filling.is_free):
            for place, argument in slot_of(filling.slot).arguments:
                tool = self._tools[reading.tools[place]]
                if (
                    tool.learns != "any text"
                    or argument in tool.names
                    or choices(tool, slot_of(filling.slot).paths[0][1:])
                ):
                    return f"“{filling.value}” is new, and {tool.name} is not given new text unchecked."
            words = self._said.tokens[filling.start : filling.stop]
            if any(self._grammar.in_commands[word] > habits.in_values.get(word, 0) for word in words):
                return f"“{filling.value}” has a word that is usually no part of a value."
        return ""

    def _objection(self, reading: Reading) -> str:
        habits = self._grammar.habits[reading.action]
        # With few examples, a place that several slots can fill may seem to belong to one.
        needed = _FREE_WITNESSES * (1 if len(habits.slot_sets) <= _FEW_FORMS else 2)
        for slot in reading.free:
            if sum("<" not in shape for shape in _gap(reading, slot, habits)[slot]) < needed:
                return "Its pattern is in the shadows: too few values have been seen for it to take any text."
        if _is_proven(reading, habits) or 2 * habits.agreed > habits.disagreed:
            return ""
        return "Its pattern is in the shadows: the model has not yet agreed with it."


def _is_proven(reading: Reading, habits: Habits) -> bool:
    return len(habits.wordings.get(reading.wording, ())) >= WITNESSES


def _is_open(reading: Reading, slot: str, habits: Habits) -> bool:
    """Whether the place between its neighbours belongs to this slot alone, and the slot is one for ever new values."""
    held = _gap(reading, slot, habits)
    is_its_own = len(held.get(slot, ())) > _PURITY * sum(map(len, held.values()))
    return is_its_own and len(habits.held[slot]) >= _VARIETY * habits.held[slot].total()


def _gap(reading: Reading, slot: str, habits: Habits) -> dict[str, set[str]]:
    padded = (START, *reading.wording, END)
    at = padded.index(slot)
    return habits.gaps.get((padded[at - 1], padded[at + 1]), {})


def _is_a_rewording(reading: Reading, habits: Habits, core: frozenset[str]) -> bool:
    """A new wording has all the words of a learned one, and the rest of it is made of this action's parts."""
    last, new = reading.wording[-1], [join for join in reading.joins if join not in habits.joins]
    return (
        len(reading.tools) == 1
        and DECISIVE.isdisjoint(reading.fixed)
        and all(
            (habits.fixed[word] >= WITNESSES and not is_typed(word)) or word in LOOSE_END
            for word in reading.fixed - core
        )
        and not any(filling.is_lent for filling in reading.fillings)
        and frozenset(filling.slot for filling in reading.fillings) in habits.slot_sets
        and all(_SUBJECTS.isdisjoint(join) and START not in join for join in new)
        and ((last, END) not in new or is_slot(last) or last in core - LOOSE_END)
    )
