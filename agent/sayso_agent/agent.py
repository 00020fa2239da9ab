"""Text to events: the control words come first, then the cache, and the model if that misses."""

import asyncio
import platform
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sayso_agent.cache import controls
from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit, Miss
from sayso_agent.cache.observing import observed
from sayso_agent.conversation import Conversation, Past, new_id
from sayso_agent.errors import AgentError
from sayso_agent.events import Lookup, Result, Text
from sayso_agent.execution import Executor, Turn, returned
from sayso_agent.history import Asked, Attachment, Call, Closed, Entry, Prose, Replied
from sayso_agent.journal import Journal
from sayso_agent.loop import Answer, converse
from sayso_agent.models.model import Model, Request
from sayso_agent.prompt import SYSTEM_PROMPT
from sayso_agent.requests import asked_now
from sayso_agent.stopwatch import ms_since
from sayso_agent.summaries import compact, is_crowded, make_room
from sayso_agent.toolbox import Toolbox
from sayso_agent.tools.notes import known_notes
from sayso_agent.tools.tool import COMPLETES, Outcome, Scene
from sayso_agent.tools.undo import undo


@dataclass(frozen=True)
class AgentConfig:
    use_cache: bool = True
    system_prompt: str = SYSTEM_PROMPT
    max_steps: int = 25


class Agent:
    def __init__(self, scene: Scene, toolbox: Toolbox, model: Model, config: AgentConfig) -> None:
        self.scene, self.toolbox, self.model, self._config = scene, toolbox, model, config
        self.cache = Cache(scene, toolbox, is_on=config.use_cache)

    def knows(self, text: str, conversation: Conversation) -> bool:
        """Whether these words are a whole command, which more words would be unlikely to change."""
        if controls.is_undo(text) or controls.is_complaint(text):
            return True
        hit = self._lookup(text, conversation)
        return isinstance(hit, Hit) and not hit.ends_in_slot

    def vocabulary(self) -> list[str]:
        """Names that the user is likely to say."""
        return list(dict.fromkeys(term for tool in self.toolbox.own.values() for term in tool.vocabulary(self.scene)))

    async def ask(self, text: str, turn: Turn) -> Result:
        """Raises `AgentError`. It may be cancelled at any point, and leaves the conversation usable."""
        return await self.replay(text, turn) or await self.consult(text, turn)

    async def replay(self, text: str, turn: Turn) -> Result | None:
        """The answer of the control words or the cache, if they have one."""
        started, asked = time.perf_counter(), asked_now(text)
        if controls.is_undo(text):
            return await self.perform(text, Call("", "undo", {}), turn)
        if controls.is_complaint(text) or controls.is_ask_again(text):
            return await self._reconsider(asked, turn)
        hit = self._lookup(asked.text, turn.conversation)
        # A server that has only now started may list a tool that is no longer the one that was learned.
        if isinstance(hit, Hit) and await self.toolbox.wake([call.name for call in hit.calls]):
            hit = self._lookup(asked.text, turn.conversation)
        turn.emit(Lookup(isinstance(hit, Hit), ms_since(started)))
        if isinstance(hit, Miss):
            return None
        self.cache.count(hit, turn.id)
        if hit.answer:
            turn.conversation.append(turn.id, asked, Replied([Prose(hit.answer)]))
            turn.emit(Text(hit.answer))
            return Result(hit.answer, "cache", ms_since(started), kept=True)
        entries, outcomes = await self._run(asked, hit.calls, turn)
        # What a learned call returns may this time be fit only for the model to read. It is not run again.
        is_unread = hit.kind != "routine" and any(outcome.summary and not outcome.final for outcome in outcomes)
        if is_unread and all(outcome.ok for outcome in outcomes) and await self._has_model():
            answer = await self._converse(entries, turn, is_saved=True)
            return Result(answer.text, "model", ms_since(started), answer.usage, self.model.name)
        return _closed(outcomes, turn, started)

    async def perform(self, text: str, call: Call, turn: Turn) -> Result:
        """Runs a call that needs no model. It enters the conversation as if the model had made it."""
        started = time.perf_counter()
        _, outcomes = await self._run(asked_now(text), [call], turn)
        return _closed(outcomes, turn, started)

    async def consult(self, text: str, turn: Turn, attachments: Sequence[Attachment] = ()) -> Result:
        """The model's answer."""
        started, asked = time.perf_counter(), asked_now(text, attachments)
        await self.model.check()
        stands_alone = not (attachments or turn.conversation.awaits_answer() or controls.is_reserved(text))
        answer = await self._converse([asked], turn)
        if stands_alone and (seen := observed(asked.text, answer, turn, ms_since(started))):
            self.cache.learn(asked.text, seen)
        return Result(answer.text, "model", ms_since(started), answer.usage, self.model.name)

    async def take_back(self, earlier: str, turn: Turn) -> None:
        """Undoes and unlearns the turn with the id `earlier`. Raises if it would be unsafe to make it again."""
        self.cache.unlearn(earlier)
        if not await self._undo(earlier, "Undo", turn):
            message = "What that request did cannot be undone, so it was not run again."
            raise AgentError("not_undone", message, "If you still want the corrected one, ask for it.")

    async def _reconsider(self, asked: Asked, turn: Turn) -> Result | None:
        """Has the model answer what the cache just did. About anything else, the model gets the very words."""
        if (last := turn.conversation.last_request(unless=controls.is_reserved)) is None:
            return None
        earlier, request, calls = last
        kind, is_complaint = self.cache.kind_of(earlier), controls.is_complaint(asked.text)
        if kind == "answer":
            self.cache.reject(request, [], earlier, turn.conversation.id)
            return await self.consult(request, turn)
        if is_complaint:
            is_a_guess = kind not in (None, "routine")
            self.cache.reject(request, calls if is_a_guess else [], earlier, turn.conversation.id)
            if kind and await self._undo(earlier, asked.text, turn) and is_a_guess:
                return await self.consult(request, turn)
        return None

    async def _undo(self, earlier: str, text: str, turn: Turn) -> bool:
        """Says whether whatever is left standing is harmless."""
        actions, tools = Journal(self.scene.store, turn.conversation.id).actions(earlier), self.toolbox.known()
        aside = replace(turn, id=new_id())
        if actions:
            await self.perform(text, Call("", "undo", {"call": earlier}), aside)
        else:
            turn.conversation.append(aside.id, asked_now(text), Closed("[That answer is withdrawn.]"))
        standing = (
            tools.get(action["tool"]) for action in actions if action["state"] != "idle" and not action["changes"]
        )
        return all(tool and tool.learns == "any text" for tool in standing)

    async def _run(self, asked: Asked, calls: Sequence[Call], turn: Turn) -> tuple[list[Entry], list[Outcome]]:
        shown = [Call(f"cache_{new_id()}", call.name, call.arguments | {COMPLETES: "standalone"}) for call in calls]
        turn.conversation.append(turn.id, asked, replied := Replied([*shown]))
        tools = self.toolbox.known() | {undo.name: undo}  # Undo is never out of reach.
        outcomes = await Executor(self.scene, tools, asked.text, turn).execute_all(shown)
        return [asked, replied, *map(returned, shown, outcomes)], outcomes

    async def _has_model(self) -> bool:
        try:
            await self.model.check()
        except AgentError:
            return False
        return True

    async def _converse(self, entries: list[Entry], turn: Turn, *, is_saved: bool = False) -> Answer:
        tools, conversation = await self.toolbox.everything(), turn.conversation
        request = next(entry.text for entry in entries if isinstance(entry, Asked))
        async with conversation.locked():
            past = conversation.past(without=turn.id)
            conversation.append(turn.id, *([] if is_saved else entries))
            try:
                return await self._prompted(entries, past, Executor(self.scene, tools, request, turn))
            except asyncio.CancelledError:
                conversation.append(turn.id, Closed("[This request was cancelled.]"))
                raise
            except AgentError as error:
                conversation.append(turn.id, Closed(f"[This request failed: {error.message}]"))
                raise

    async def _prompted(self, entries: list[Entry], past: Past, executor: Executor) -> Answer:
        turn, config = executor.turn, self._config
        if is_crowded(past.turns):
            past = await make_room(self.model, past, turn)
        # The summary is not put in a user's message, where its addresses would count as the user's own.
        known = [turn.conversation.notes(lambda: known_notes(self.scene.store))]
        known += [f"A summary of this conversation's earlier part:\n{past.summary}"] * bool(past.summary)
        system = [f"{config.system_prompt}\n{_setting(self.scene)}", "\n\n".join(known).strip()]
        tools = [executor.tools[name] for name in sorted(executor.tools)]
        request = Request(system, entries, past.turns, tools, self.toolbox.hosted)
        try:
            answer = await converse(self.model, request, executor, config.max_steps)
        except AgentError as error:
            if error.code != "context_full":
                raise
            # Not tried again unasked, since its first steps may have acted.
            await compact(self.model, turn.conversation.past(), turn)
            raise AgentError(error.code, error.message, "It has been summed up: ask again.", retryable=True) from error
        turn.conversation.mark_seen()
        return answer

    def _lookup(self, text: str, conversation: Conversation) -> Hit | Miss:
        hit = self.cache.lookup(text)
        return (
            Miss("It answers the model's question.") if isinstance(hit, Hit) and conversation.awaits_answer() else hit
        )


def _closed(outcomes: list[Outcome], turn: Turn, started: float) -> Result:
    text = "\n".join(outcome.text for outcome in outcomes)
    turn.conversation.append(turn.id, Closed(text))
    if failures := [outcome.text for outcome in outcomes if not outcome.ok]:
        raise AgentError("tool_failed", "\n".join(failures), "")
    return Result(text, "cache", ms_since(started))


def _setting(scene: Scene) -> str:
    return f"The system is {platform.system()}, and the workspace is {scene.surroundings.workspace}."
