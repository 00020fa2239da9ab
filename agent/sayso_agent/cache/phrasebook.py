"""Matches a request against the phrases that ship with the tools."""

from collections.abc import Iterable, Iterator

from sayso_agent.cache.template import parse, readings
from sayso_agent.cache.words import Words
from sayso_agent.history import Call
from sayso_agent.tools.tool import Scene, Tool

_OPENING = parse(
    """[hey|hi|ok|okay] [sayso] [please] [(can|could|would|will) you [please]|i (want|need|would like) [you] to
    |i'd like [you] to|go ahead and] [just]"""
)
_CLOSING = parse("[for me] [please] [thanks|thank you]")
_LONGEST = 40


class Phrasebook:
    def __init__(self, scene: Scene, tools: Iterable[Tool]) -> None:
        self._scene = scene
        self._phrases = [
            (tool.name, phrases.arguments, parse(template) + _CLOSING)
            for tool in tools
            for phrases in tool.phrases
            for template in phrases.templates
        ]

    def lookup(self, text: str) -> Call | None:
        """The call that the whole of this request stands for, unless it could stand for another."""
        words = Words.of(text)
        calls = list(self._calls(words)) if len(words.folded) <= _LONGEST else []
        return calls[0] if calls and all(call == calls[0] for call in calls) else None

    def _calls(self, words: Words) -> Iterator[Call]:
        for start in {stop for stop, _ in readings(_OPENING, words.folded, 0)}:
            for tool, read, template in self._phrases:
                for stop, bound in readings(template, words.folded, start):
                    if stop == len(words.folded):
                        slots = {name: words.between(first, last) for name, first, last in bound}
                        if (arguments := read(self._scene, slots)) is not None:
                            yield Call("", tool, arguments)
