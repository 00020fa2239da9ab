"""The cache as the agent sees it: a lookup before the model, and a lesson after it."""

import time

from sayso_agent.cache import answers, forgetting, routines
from sayso_agent.cache.hit import Hit, Miss, rule_id
from sayso_agent.cache.learner import Learner, Observed
from sayso_agent.cache.phrasebook import Phrasebook
from sayso_agent.cache.said import Said
from sayso_agent.cache.words import Words
from sayso_agent.history import Call
from sayso_agent.toolbox import Toolbox
from sayso_agent.tools.tool import Scene

_LONGEST_CHARACTERS = 600


class Cache:
    def __init__(self, scene: Scene, toolbox: Toolbox, *, is_on: bool = True) -> None:
        """Routines are the user's own, and work even when it is off."""
        self._scene, self._store, self._toolbox, self._is_on = scene, scene.store, toolbox, is_on
        self._phrasebook = Phrasebook(scene, toolbox.own.values())
        self._learner = Learner(scene, toolbox.known)
        self._retired = forgetting.Retired(scene.store)

    def prepare(self) -> None:
        """Reads the phrases and the lessons now, rather than during the first request."""
        if self._is_on:
            self._phrasebook.lookup(Words.of("ready"))
            self._learner.drop_changed()

    def lookup(self, text: str) -> Hit | Miss:
        if (said := _said(text)) is None:
            return Miss("It is empty, or too long to be a command.")
        if hit := routines.routine(self._store, said):
            return hit
        if not self._is_on:
            return Miss("The cache is off.")
        if answers.keep_answer.name in self._toolbox.own and (hit := answers.kept(self._scene, said)):
            return hit
        if isinstance(repeat := self._learner.repeat(said), Hit):
            return repeat
        if hit := self._phrasebook.lookup(said.words) or self._definition(said):
            is_rejected = self._learner.was_rejected(said, hit.calls)
            if not (is_rejected or hit.rule in self._retired):
                return hit
            found = None if is_rejected else repeat or self._learner.generalise(said)
            return found if isinstance(found, Hit) else Miss("You have said that its shipped phrase was wrong.")
        return repeat or self._learner.generalise(said)

    def count(self, hit: Hit, turn: str) -> None:
        self._store.rows("INSERT INTO hits VALUES (?, ?, ?, ?)", turn, hit.kind, hit.rule, time.time())

    def kind_of(self, turn: str) -> str | None:
        """The kind of hit that the turn was, if it was one."""
        row = self._store.row("SELECT kind FROM hits WHERE turn = ?", turn)
        return row[0] if row else None

    def learn(self, text: str, seen: Observed) -> None:
        if not self._is_on or (said := _said(text)) is None:
            return
        with self._store.transaction():
            answers.drop(self._scene, said)
            if seen.kept:
                answers.keep(self._scene, said, seen.kept, seen.turn, seen.ms, seen.tokens)
            self._learner.drop_changed()
            self._learner.observe(said, seen)
            # The user's word silences a phrase for that request. If the model bears them out, it is for all values.
            phrase = self._phrasebook.lookup(said.words)
            is_overruled = phrase and seen.calls and phrase.calls[0].name not in (call.name for call in seen.calls)
            if phrase and is_overruled and self._learner.was_rejected(said, phrase.calls):
                forgetting.retire(self._store, phrase.rule, phrase.says, phrase.calls[0].name)

    def unlearn(self, turn: str) -> None:
        forgetting.unlearn(self._store, turn)
        self._store.rows("DELETE FROM hits WHERE turn = ?", turn)

    def reject(self, text: str, calls: list[Call], turn: str, conversation: str) -> None:
        """The user has said that this turn was wrong. `calls` are those of a hit."""
        with self._store.transaction():
            self.unlearn(turn)
            if said := _said(text):
                answers.drop(self._scene, said)
                if calls:
                    self._learner.reject(said, calls, conversation)

    def _definition(self, said: Said) -> Hit | None:
        """A routine whose steps are all known needs no model to be saved."""
        if routines.routine_save.name not in self._toolbox.own or (found := routines.definition(said)) is None:
            return None
        phrase, requests = found
        hits = [self.lookup(request) for request in requests]
        if not all(isinstance(hit, Hit) and hit.calls for hit in hits):
            return None
        steps = [{"name": c.name, "arguments": c.arguments} for hit in hits if isinstance(hit, Hit) for c in hit.calls]
        says, call = "when i say {phrase} {requests}", Call("", "routine_save", {"phrase": phrase, "calls": steps})
        return Hit("phrase", rule_id(says), says, [call], ends_in_slot=True)


def _said(text: str) -> Said | None:
    return (
        said
        if len(text) <= _LONGEST_CHARACTERS and (said := Said(text.encode(errors="replace").decode())).is_short
        else None
    )
