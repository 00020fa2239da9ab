"""Matches a request against the phrases that ship with the tools."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from sayso_agent.cache.hit import Hit, rule_id
from sayso_agent.cache.template import Bindings, Template, first_words, parse, readings
from sayso_agent.cache.words import Words
from sayso_agent.history import Call
from sayso_agent.tools.tool import Phrases, Scene, Tool

_OPENING = parse("[i need to|let's|now|help me [to]]")
_CLOSING = parse("[for me] [please] [thanks|thank you]")


class Phrasebook:
    def __init__(self, scene: Scene, tools: Iterable[Tool]) -> None:
        self._scene, self._tools = scene, tools

    def lookup(self, words: Words) -> Hit | None:
        """The call that the whole of this request stands for, unless it could stand for another."""
        hits = list(self._hits(words))
        return hits[0] if hits and all(hit.calls == hits[0].calls for hit in hits) else None

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[str, Phrases, Template]]]:
        """Those that begin with a slot are under ""."""
        index = defaultdict(list)
        for tool in self._tools:
            for phrases in tool.phrases:
                for template in map(parse, phrases.templates):
                    for word in first_words(template):
                        index[word].append((tool.name, phrases, template + _CLOSING))
        return index

    def _hits(self, words: Words) -> Iterator[Hit]:
        index, count = self._by_first_word, len(words.folded)
        for start in sorted({stop for stop, _ in readings(_OPENING, words.folded, 0)} - {count}):
            for tool, phrases, template in index[""] + index.get(words.folded[start], []):
                for stop, bound in readings(template, words.folded, start):
                    if stop == count:
                        slots = {name: words.between(first, last) for name, first, last in bound}
                        if (arguments := phrases.arguments(self._scene, slots)) is not None:
                            says = _wording(words, bound)
                            calls = [Call("", tool, arguments)]
                            yield Hit("phrase", rule_id(tool, says), says, calls, ends_in_slot=says.endswith("}"))


def _wording(words: Words, bound: Bindings) -> str:
    wording = list(words.folded)
    for name, first, last in reversed(bound):
        wording[first:last] = [f"{{{name}}}"]
    return " ".join(wording)
