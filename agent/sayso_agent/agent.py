"""Text to events: the cache is asked first, and the model if that misses."""

import asyncio
import platform
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sayso_agent.cache.phrasebook import Phrasebook
from sayso_agent.conversation import Conversation, Past, new_id
from sayso_agent.errors import AgentError
from sayso_agent.events import Result
from sayso_agent.execution import Executor, Turn
from sayso_agent.history import Asked, Attachment, Call, Closed, Replied
from sayso_agent.journal import Journal
from sayso_agent.loop import Answer, converse
from sayso_agent.models.model import Model, Request
from sayso_agent.prompt import SYSTEM_PROMPT
from sayso_agent.summaries import compact, is_crowded
from sayso_agent.toolbox import Toolbox
from sayso_agent.tools.notes import known_notes
from sayso_agent.tools.tool import COMPLETES, Scene
from sayso_agent.tools.undo import undo

LONGEST_REQUEST = 200_000


@dataclass(frozen=True)
class AgentConfig:
    use_cache: bool = True
    system_prompt: str = SYSTEM_PROMPT
    max_steps: int = 25


class Agent:
    def __init__(self, scene: Scene, toolbox: Toolbox, model: Model, config: AgentConfig) -> None:
        self.scene, self.toolbox, self.model, self._config = scene, toolbox, model, config
        self._phrasebook = Phrasebook(scene, toolbox.own.values() if config.use_cache else [])

    def knows(self, text: str, conversation: Conversation) -> bool:
        """Whether these words are a whole command that needs no model."""
        return self._lookup(text, conversation) is not None

    def vocabulary(self) -> list[str]:
        """Names that the user is likely to say."""
        return list(dict.fromkeys(term for tool in self.toolbox.own.values() for term in tool.vocabulary(self.scene)))

    async def ask(self, text: str, turn: Turn) -> Result:
        """Raises `AgentError`. It may be cancelled at any point, and leaves the conversation usable."""
        return await self.replay(text, turn) or await self.consult(text, turn)

    async def replay(self, text: str, turn: Turn) -> Result | None:
        """The cache's answer, if it has one."""
        call = self._lookup(_asked(text).text, turn.conversation)
        return await self.perform(text, call, turn) if call else None

    async def take_back(self, earlier: str, turn: Turn) -> None:
        """Undoes what the turn with the id `earlier` changed, or raises."""
        if Journal(self.scene.store, turn.conversation.id).actions(earlier):
            await self.perform("Undo", Call("", "undo", {"call": earlier}), replace(turn, id=new_id()))

    async def consult(self, text: str, turn: Turn, attachments: Sequence[Attachment] = ()) -> Result:
        """The model's answer."""
        started = time.perf_counter()
        asked = _asked(text, attachments)
        await self.model.check()
        executor = Executor(self.scene, await self.toolbox.everything(), asked.text, turn)
        async with turn.conversation.locked():
            past = turn.conversation.past()
            turn.conversation.append(turn.id, asked)
            try:
                answer = await self._converse(asked, past, executor)
            except asyncio.CancelledError:
                turn.conversation.append(turn.id, Closed("[This request was cancelled.]"))
                raise
            except AgentError as error:
                turn.conversation.append(turn.id, Closed(f"[This request failed: {error.message}]"))
                raise
        return Result(answer.text, "model", _ms_since(started), answer.usage, self.model.name)

    async def perform(self, text: str, call: Call, turn: Turn) -> Result:
        """Runs a call that needs no model. It enters the conversation as if the model had made it."""
        started = time.perf_counter()
        shown = Call(f"cache_{new_id()}", call.name, call.arguments | {COMPLETES: "standalone"})
        turn.conversation.append(turn.id, _asked(text), Replied([shown]))
        tools = {tool.name: tool for tool in (undo, *self.toolbox.own.values())}  # Undo is never out of reach.
        outcome = await Executor(self.scene, tools, text, turn).execute(shown)
        turn.conversation.append(turn.id, Closed(outcome.text))
        if not outcome.ok:
            raise AgentError("tool_failed", outcome.text, "")
        return Result(outcome.text, "cache", _ms_since(started))

    async def _converse(self, asked: Asked, past: Past, executor: Executor) -> Answer:
        turn, config = executor.turn, self._config
        if is_crowded(past):
            past = await compact(self.model, past, turn)
        # The summary is not put in a user's message, where its addresses would count as the user's own.
        known = [turn.conversation.notes(lambda: known_notes(self.scene.store))]
        known += [f"A summary of this conversation's earlier part:\n{past.summary}"] * bool(past.summary)
        system = [f"{config.system_prompt}\n{_setting(self.scene)}", "\n\n".join(known).strip()]
        tools = [executor.tools[name] for name in sorted(executor.tools)]
        request = Request(system, [asked], past.turns, tools, self.toolbox.hosted)
        try:
            return await converse(self.model, request, executor, config.max_steps)
        except AgentError as error:
            if error.code != "context_full":
                raise
            # Not tried again unasked, since its first steps may have acted.
            await compact(self.model, turn.conversation.past(), turn)
            raise AgentError(error.code, error.message, "It has been summed up: ask again.", retryable=True) from error

    def _lookup(self, text: str, conversation: Conversation) -> Call | None:
        call = self._phrasebook.lookup(text)
        return call if call and not conversation.awaits_answer() else None


def _setting(scene: Scene) -> str:
    return f"The system is {platform.system()}, and the workspace is {scene.surroundings.workspace}."


def _asked(text: str, attachments: Sequence[Attachment] = ()) -> Asked:
    if not (text.strip() or attachments):
        raise AgentError("empty_request", "The request is empty.", "Say or type what you want.")
    if len(text) > LONGEST_REQUEST:
        message = f"The request has {len(text):,} characters, and the limit is {LONGEST_REQUEST:,}."
        raise AgentError("request_too_long", message, "Shorten it.")
    # A terminal in another encoding hands over bytes that are not text, which could be neither saved nor sent.
    text = text.strip().encode(errors="replace").decode()
    return Asked(text, datetime.now().astimezone().strftime("%A %Y-%m-%d %H:%M %Z"), list(attachments))


def _ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 2)
