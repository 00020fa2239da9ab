"""Text to events: the control words come first, then the cache, and the model if that misses."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from sayso_agent.cache import controls
from sayso_agent.cache.cache import Cache
from sayso_agent.cache.hit import Hit, Miss
from sayso_agent.cache.observing import observed
from sayso_agent.consulting import take_turn
from sayso_agent.conversation import Conversation, new_id
from sayso_agent.errors import AgentError
from sayso_agent.events import Lookup, Result, Text
from sayso_agent.execution import Executor, Turn, returned
from sayso_agent.history import Asked, Attachment, Call, Closed, Entry, Prose, Replied
from sayso_agent.journal import Journal
from sayso_agent.models.model import Model
from sayso_agent.prompt import SYSTEM_PROMPT
from sayso_agent.requests import asked_now
from sayso_agent.role import Role
from sayso_agent.skills.shelf import Shelf
from sayso_agent.stopwatch import ms_since
from sayso_agent.store import StoreError
from sayso_agent.team.shift import Limits
from sayso_agent.toolbox import Toolbox
from sayso_agent.tools.tool import COMPLETES, Outcome, Scene
from sayso_agent.tools.undo import undo


@dataclass(frozen=True)
class AgentConfig:
    use_cache: bool = True
    system_prompt: str = SYSTEM_PROMPT
    max_steps: int = 25
    skills: Shelf | None = None
    limits: Limits = field(default_factory=Limits)


class Agent:
    def __init__(self, scene: Scene, toolbox: Toolbox, model: Model, config: AgentConfig) -> None:
        self.scene, self.toolbox, self.model, self.config = scene, toolbox, model, config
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
        if controls.opens_with_complaint(text) or controls.is_ask_again(text):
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
            answer = await take_turn(await self.role(), entries, turn, asked.text, is_saved=True)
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
        try:
            await self.model.check()
        except AgentError:
            # Were it left out, "that's wrong" would undo the request before it.
            with suppress(StoreError):
                turn.conversation.append(turn.id, asked_now(text), Closed("[There was no model to answer this.]"))
            raise
        stands_alone = not (attachments or turn.conversation.awaits_answer() or controls.is_reserved(text))
        answer = await take_turn(await self.role(), [asked], turn, asked.text)
        if stands_alone and not answer.had_mail and (seen := observed(asked.text, answer, turn, ms_since(started))):
            with suppress(StoreError):  # The request is answered, whether or not there is room for its lesson.
                self.cache.learn(asked.text, seen)
        return Result(answer.text, "model", ms_since(started), answer.usage, self.model.name)

    async def role(self) -> Role:
        model, config, tools = self.model, self.config, await self.toolbox.everything()
        hosted = self.toolbox.hosted
        return Role(self.scene, lambda: model, config.system_prompt, tools, hosted, config.max_steps, config.skills)

    async def take_back(self, earlier: str, turn: Turn) -> None:
        """Undoes and unlearns the turn with the id `earlier`. Raises if it would be unsafe to make it again."""
        self.cache.unlearn(earlier)
        if not await self._undo(earlier, "Undo", turn):
            message = "What that request did cannot be undone, so it was not run again."
            raise AgentError("not_undone", message, "If you still want the corrected one, ask for it.")

    async def _reconsider(self, asked: Asked, turn: Turn) -> Result | None:
        """Has the model answer what the cache just did. About anything else, the model gets the very words."""
        if (last := disputable(turn.conversation)) is None:
            return None
        earlier, request, calls = last
        kind, says_no_more = self.cache.kind_of(earlier), controls.is_control(asked.text)
        if kind == "answer":
            self.cache.reject(request, [], earlier, turn.conversation.id)
            return await self.consult(request, turn) if says_no_more else None
        if controls.opens_with_complaint(asked.text):
            is_a_guess = kind not in (None, "routine")
            self.cache.reject(request, calls if is_a_guess else [], earlier, turn.conversation.id)
            is_undone = kind and await self._undo(earlier, asked.text if says_no_more else "Undo", turn)
            if is_undone and is_a_guess and says_no_more:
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

    def _lookup(self, text: str, conversation: Conversation) -> Hit | Miss:
        hit = self.cache.lookup(text)
        return (
            Miss("It answers the model's question.") if isinstance(hit, Hit) and conversation.awaits_answer() else hit
        )


def disputable(conversation: Conversation) -> tuple[str, str, list[Call]] | None:
    """The request that "that's wrong" is about: its turn, its words and its calls."""
    return conversation.last_request(unless=controls.is_control)


def _closed(outcomes: list[Outcome], turn: Turn, started: float) -> Result:
    text = "\n".join(outcome.text for outcome in outcomes)
    turn.conversation.close_turn(turn.id, text)
    if failures := [outcome.text for outcome in outcomes if not outcome.ok]:
        raise AgentError("tool_failed", "\n".join(failures), "")
    return Result(text, "cache", ms_since(started))
