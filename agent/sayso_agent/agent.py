"""Text to events: the cache is asked first, and the model if that misses."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sayso_agent.cache.phrasebook import Phrasebook
from sayso_agent.conversation import Conversation, new_id
from sayso_agent.errors import AgentError
from sayso_agent.events import Result
from sayso_agent.execution import Executor, Turn
from sayso_agent.history import Asked, Call, Closed, Entry, Replied
from sayso_agent.loop import converse
from sayso_agent.models.model import Model
from sayso_agent.prompt import SYSTEM_PROMPT
from sayso_agent.store import Store
from sayso_agent.tools.tool import COMPLETES, Tool

LONGEST_REQUEST = 200_000


@dataclass(frozen=True)
class AgentConfig:
    use_cache: bool = True
    system_prompt: str = SYSTEM_PROMPT
    max_steps: int = 25


class Agent:
    def __init__(self, store: Store, tools: Sequence[Tool], model: Model, config: AgentConfig) -> None:
        self._store, self.model, self._config = store, model, config
        self._executor = Executor(store, {tool.name: tool for tool in tools})
        self._phrasebook = Phrasebook(store, tools if config.use_cache else [])

    def knows(self, text: str, conversation: Conversation) -> bool:
        """Whether these words are a whole command that needs no model."""
        return self._lookup(text, conversation) is not None

    def vocabulary(self) -> list[str]:
        """Names that the user is likely to say."""
        return list(
            dict.fromkeys(term for tool in self._executor.tools.values() for term in tool.vocabulary(self._store))
        )

    async def ask(self, text: str, turn: Turn) -> Result:
        """Raises `AgentError`. It may be cancelled at any point, and leaves the conversation usable."""
        started = time.perf_counter()
        asked = _asked(text)
        if call := self._lookup(asked.text, turn.conversation):
            return await self.perform(asked.text, call, turn)
        await self.model.check()
        async with turn.conversation.locked():
            earlier = turn.conversation.turns()
            entries: list[Entry] = [asked]
            turn.conversation.append(turn.id, asked)
            try:
                answer = await converse(
                    self.model,
                    self._config.system_prompt,
                    earlier,
                    entries,
                    self._executor,
                    turn,
                    self._config.max_steps,
                )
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
        shown = Call(call.id or f"cache_{new_id()}", call.name, call.arguments | {COMPLETES: "standalone"})
        turn.conversation.append(turn.id, _asked(text), Replied([shown]))
        outcome = await self._executor.execute(shown, turn)
        turn.conversation.append(turn.id, Closed(outcome.text))
        if not outcome.ok:
            raise AgentError("tool_failed", outcome.text, "")
        return Result(outcome.text, "cache", _ms_since(started))

    def _lookup(self, text: str, conversation: Conversation) -> Call | None:
        call = self._phrasebook.lookup(text)
        return call if call and not conversation.awaits_answer() else None


def _asked(text: str) -> Asked:
    if not text.strip():
        raise AgentError("empty_request", "The request is empty.", "Say or type what you want.")
    if len(text) > LONGEST_REQUEST:
        message = f"The request has {len(text):,} characters, and the limit is {LONGEST_REQUEST:,}."
        raise AgentError("request_too_long", message, "Shorten it.")
    # A terminal in another encoding hands over bytes that are not text, which could be neither saved nor sent.
    text = text.strip().encode(errors="replace").decode()
    return Asked(text, datetime.now().astimezone().strftime("%A %Y-%m-%d %H:%M %Z"))


def _ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 1)
