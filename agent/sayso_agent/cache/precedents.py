"""Every past request, however it was answered, to weigh a new one against.

A set of requests is an integer with a bit for each, so that comparing with all of them takes a few operations.
"""

from collections import defaultdict
from collections.abc import Iterator

from sayso_agent.cache.lesson import Lesson


class Precedents:
    def __init__(self) -> None:
        self._requests: list[tuple[str, ...]] = []
        self._by_word: dict[str, int] = defaultdict(int)
        self._by_size: dict[int, int] = defaultdict(int)
        self._by_action: dict[str, int] = defaultdict(int)
        self._by_tool: dict[str, int] = defaultdict(int)

    def add(self, lesson: Lesson) -> None:
        bit = 1 << len(self._requests)
        self._requests.append(tokens := lesson.tokens)
        for word in (words := set(tokens)):
            self._by_word[word] |= bit
        for tool in lesson.tools:
            self._by_tool[tool] |= bit
        self._by_size[len(words)] |= bit
        self._by_action[lesson.action] |= bit

    def elsewhere(self, words: frozenset[str], tools: list[str]) -> Iterator[tuple[str, ...]]:
        """Those that have all of these words, and were not answered with these tools."""
        found = ~self._using(tools)
        for word in words:
            found &= self._by_word.get(word, 0)
        while found > 0:
            yield self._requests[place := found.bit_length() - 1]
            found ^= 1 << place

    def nearest(self, words: frozenset[str], action: str, tools: list[str]) -> Iterator[tuple[int, int]]:
        """From the most alike to the least: how many at each likeness were of this action, and how many were not."""
        sharing = [(1 << len(self._requests)) - 1] + [0] * (len(words) + 1)  # At least so many of the words.
        for word in words:
            having = self._by_word.get(word, 0)
            for count in range(len(words), 0, -1):
                sharing[count] |= sharing[count - 1] & having
        alike: dict[float, int] = defaultdict(int)
        for count in range(1, len(words) + 1):
            if exactly := sharing[count] ^ sharing[count + 1]:
                for size, sized in self._by_size.items():
                    alike[count / (len(words) + max(size, count) - count)] |= exactly & sized
        own = self._by_action.get(action, 0)
        # One that used the same tools but taught nothing, such as "add that too", is no evidence either way.
        others = ~own & ~(self._by_action.get("", 0) & self._using(tools))
        for likeness in sorted(alike, reverse=True):
            if found := alike[likeness] & (own | others):
                yield (found & own).bit_count(), (found & others).bit_count()

    def _using(self, tools: list[str]) -> int:
        found = -1
        for tool in tools:
            found &= self._by_tool.get(tool, 0)
        return found
