"""Learns from the model's turns. The lessons are in the store, which other processes add to as well."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from sayso_agent.cache import forgetting
from sayso_agent.cache.action import calls_of, calls_text, is_slot, tools_of, wording_text
from sayso_agent.cache.grammar import Grammar
from sayso_agent.cache.guessing import Guess, Guesser, pattern_id
from sayso_agent.cache.hit import Hit, Miss, rule_id
from sayso_agent.cache.lesson import Lesson, gist, lesson_of
from sayso_agent.cache.said import Said
from sayso_agent.cache.schemas import essentials
from sayso_agent.history import Call
from sayso_agent.tools.tool import Scene, Tool

_SECOND_THOUGHTS_S = 600
_MOST_WITNESSES = 5000  # Of the requests that taught no action, only the latest are kept.

_decode = msgspec.json.Decoder(Lesson).decode


@dataclass(frozen=True)
class Observed:
    """A turn of the model that went well."""

    turn: str
    conversation: str
    calls: Sequence[Call]  # Those of its first reply.
    is_whole: bool  # Their results were the answer.
    is_standalone: bool
    kept: str = ""  # An answer that the model has asked to have kept.
    ms: float = 0
    tokens: int = 0


class Learner:
    def __init__(self, scene: Scene, tools: Callable[[], Mapping[str, Tool]]) -> None:
        self._scene, self._store, self._tools = scene, scene.store, tools
        self._grammar, self._edition, self._read_to = Grammar(), "", 0
        self._checked: Mapping[str, Tool] = {}
        self._retired = forgetting.Retired(scene.store)

    def repeat(self, said: Said) -> Hit | Miss | None:
        """What became of this very request the last time. It needs no lessons in memory."""
        row = self._store.row("SELECT * FROM lessons WHERE request = ?", said.key)
        if row is None:
            return None
        if row["calls"] is None:
            return Miss("The last time, it took the model to answer it.")
        lesson, tools = _decode(row["lesson"]), self._tools()
        if missing := [name for name in lesson.tools if name not in tools]:
            return Miss(f"The tool {missing[0]} is not on offer.")
        if self._drop_changed(lesson.action):
            return None
        calls = [
            Call("", call.name, _as_now_said(call.arguments, row["text"], said.words.text))
            for call in msgspec.json.decode(row["calls"], type=list[Call])
        ]
        ends_in_slot = not lesson.wording or is_slot(lesson.wording[-1])
        return Hit("exact", row["rule"], row["text"], calls, ends_in_slot=ends_in_slot)

    def generalise(self, said: Said) -> Hit | Miss:
        guess = self._guess(said)
        if isinstance(guess, str) or guess.objection:
            return Miss(guess if isinstance(guess, str) else guess.objection)
        wording = guess.reading.wording
        rule = pattern_id(guess.reading.action, guess.source)
        return Hit("pattern", rule, wording_text(wording), guess.reading.calls, ends_in_slot=is_slot(wording[-1]))

    def observe(self, said: Said, seen: Observed) -> None:
        tools, calls = self._tools(), self._essential(seen.calls)
        lesson = None
        if seen.is_standalone:
            # Asked for afresh, and done the same way: what was wrong that time was the hearing.
            forgetting.pardon(self._store, self._verdict_id(said, calls), before=time.time() - _SECOND_THOUGHTS_S)
        if seen.is_standalone and all(tools[call.name].learns != "never" for call in calls):
            lesson = None if self.was_rejected(said, calls) else lesson_of(said, calls, tools)
        guess = self._guess(said)
        with self._store.transaction():
            tried, agreed = "", None
            if isinstance(guess, Guess):
                agreed = seen.is_whole and gist(guess.reading.calls) == gist(calls)
                tried = guess.reading.action if lesson or not agreed else ""
                if not agreed:
                    self._retire(guess)
            self._save(said, lesson, calls, seen, tried, agreed)

    def reject(self, said: Said, calls: Sequence[Call], conversation: str) -> None:
        """The user has said that these calls were wrong for this request."""
        calls = self._essential(calls)
        with self._store.transaction():
            forgetting.retire(self._store, self._verdict_id(said, calls), said.words.text, calls_text(calls))
            guess, tried = self._guess(said), ""
            if isinstance(guess, Guess) and gist(guess.reading.calls) == gist(calls):
                tried = guess.reading.action
                self._retire(guess, whole=True)
            self._save(said, None, calls, Observed("", conversation, calls, False, False), tried, agreed=False)

    def was_rejected(self, said: Said, calls: Sequence[Call]) -> bool:
        return self._verdict_id(said, calls) in self._retired

    def catch_up(self) -> Grammar:
        if (edition := forgetting.edition(self._store)) != self._edition:
            self._grammar, self._edition, self._read_to = Grammar(), edition, 0
        query = "SELECT id, lesson, tried, agreed FROM lessons WHERE id > ? ORDER BY id"
        for self._read_to, lesson, tried, agreed in self._store.rows(query, self._read_to):  # noqa: B020
            self._grammar.add(_decode(lesson))
            if tried:
                self._grammar.habits[tried].agreed += agreed
                self._grammar.habits[tried].disagreed += not agreed
        return self._grammar

    def drop_changed(self) -> None:
        if (tools := self._tools()) is not self._checked:
            self._checked = tools
            for action in list(self.catch_up().habits):
                self._drop_changed(action)

    def _verdict_id(self, said: Said, calls: Sequence[Call]) -> str:
        return rule_id(said.key, gist(self._essential(calls)))

    def _essential(self, calls: Sequence[Call]) -> list[Call]:
        tools = self._tools()
        return [Call("", c.name, essentials(tools[c.name], c.arguments) if c.name in tools else {}) for c in calls]

    def _drop_changed(self, action: str) -> bool:
        tools = self._tools()
        has_changed = any(name in tools and tools[name].fingerprint != was for name, was in tools_of(action))
        return has_changed and forgetting.drop(self._store, "lesson ->> 'action' = ?", action)

    def _guess(self, said: Said) -> Guess | str:
        return Guesser(said, self.catch_up(), self._scene, self._tools()).guess(self._retired)

    def _retire(self, guess: Guess, *, whole: bool = False) -> None:
        """Unless `whole`, a pattern that was wrong about new text goes on taking the values that it knows."""
        reading = guess.reading
        id = pattern_id(reading.action, reading.wording, () if whole else reading.free)
        shown = calls_of(reading.action, {each.slot: wording_text([each.slot]) for each in reading.fillings})
        forgetting.retire(self._store, id, wording_text(reading.wording), calls_text(shown))

    def _save(
        self, said: Said, lesson: Lesson | None, calls: Sequence[Call], seen: Observed, tried: str, agreed: bool | None
    ) -> None:
        """A request that taught nothing goes when its conversation does."""
        witness = Lesson(said.plain(), tuple(call.name for call in calls))
        body = msgspec.json.encode(lesson or witness).decode()
        past = self._store.row("SELECT id, calls, lesson FROM lessons WHERE request = ?", said.key)
        if past and past["lesson"] == body and not tried:
            return
        if past:
            forgetting.drop(self._store, "id = ?", past["id"])
        rule = lesson and (pattern_id(lesson.action, lesson.wording) if lesson.wording else rule_id(said.key))
        [[id]] = self._store.rows(
            """INSERT INTO lessons
            (request, text, lesson, calls, rule, turn, conversation, tried, agreed, ms, tokens, time)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
            *(
                said.key,
                said.words.text.strip(" ,."),
                body,
                lesson and msgspec.json.encode(calls).decode(),
                rule,
                seen.turn,
            ),
            *(None if lesson else seen.conversation, tried, agreed, seen.ms, seen.tokens, time.time()),
        )
        if id % _MOST_WITNESSES == 0:
            forgetting.drop(self._store, "calls IS NULL AND tried = '' AND id <= ?", id - _MOST_WITNESSES)


def _as_now_said(value: Any, then: str, now: str) -> Any:
    """What the model copied letter for letter is copied afresh, since its case may matter."""
    if isinstance(value, dict):
        return {name: _as_now_said(each, then, now) for name, each in value.items()}
    if isinstance(value, list):
        return [_as_now_said(each, then, now) for each in value]
    is_copied = isinstance(value, str) and value in then and value not in now and not now.isupper()
    return found[0] if is_copied and (found := re.search(re.escape(value), now[1:], re.IGNORECASE)) else value
