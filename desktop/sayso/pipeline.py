"""The turn: a typed or spoken request goes to the agent, and ends in exactly one final event."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sayso import paths
from sayso.errors import EXPLAINED, SaysoError
from sayso.events import Cancelled, Event, Failed, Final, Publish, Stamped, Started
from sayso.keys import find_key
from sayso.log import log_path
from sayso.settings import Sources
from sayso_agent.agent import Agent, AgentConfig
from sayso_agent.conversation import Conversation, new_id
from sayso_agent.events import Result, Text
from sayso_agent.execution import Approver, Turn
from sayso_agent.history import Call
from sayso_agent.models import claude
from sayso_agent.prompt import SYSTEM_PROMPT
from sayso_agent.store import Store
from sayso_agent.tools.catalogue import BUILT_IN, select
from sayso_speech.events import Level, Report, Transcript

Hear = Callable[[Report], Awaitable[Transcript]]

_STOP = re.compile(r"\W*(please )?(stop|cancel|never ?mind|forget it)( it| that)?(,? please)?\W*", re.IGNORECASE)
_MEANWHILE = "Meanwhile, lists work with no key: try “add oat milk to my shopping list”."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    tools: Sequence[str] | None = None
    use_cache: bool = True
    conversation: str = ""
    new: bool = False
    timeout_s: float | None = None


class Pipeline:
    def __init__(
        self, sources: Sources, options: Options, channel: str, publish: Publish, approve: Approver | None = None
    ) -> None:
        settings = sources.settings()
        self._options, self._channel, self._publish, self._approve = options, channel, publish, approve
        tools = BUILT_IN if options.tools is None else select(BUILT_IN, options.tools)
        self._store = Store(paths.data_folder() / "sayso.db")
        key = partial(find_key, sources, "ANTHROPIC_API_KEY")
        model = claude.ClaudeConfig(key, settings.model, settings.anthropic_base_url or claude.ADDRESS)
        config = AgentConfig(options.use_cache, settings.system_prompt or SYSTEM_PROMPT, settings.max_steps)
        self.agent = Agent(self._store, tools, claude.Claude(model, self._store), config)
        self._running: set[asyncio.Task[Result]] = set()
        self._connecting: asyncio.Task[None] | None = None
        self._conversation = Conversation(self._store, channel, options.conversation)
        if not (options.conversation or options.new):
            self._conversation = Conversation.latest(self._store, channel)

    @property
    def conversation(self) -> Conversation:
        if not (self._options.conversation or self._running) and self._conversation.has_lapsed():
            self.new_conversation()
        return self._conversation

    def new_conversation(self) -> None:
        self._conversation = Conversation(self._store, self._channel)
        self._conversation.touch()

    def is_complete(self, text: str) -> bool:
        return bool(_STOP.fullmatch(text)) or self.agent.knows(text, self._conversation)

    def ask(self, text: str) -> asyncio.Future[Final]:
        return self._start(Started(text), lambda turn, _: self._answer(text, turn))

    def hear(self, hear: Hear, *, listening: bool) -> asyncio.Future[Final]:
        async def work(turn: Turn, report: Report) -> Result:
            transcript = await hear(report)
            report(transcript)
            return await self._answer(transcript.text, turn)

        if listening:
            self._connecting = asyncio.create_task(self.agent.model.connect())
        return self._start(Started("", listening), work)

    def undo(self, call: str) -> asyncio.Future[Final]:
        undoing = Call("", "undo", {"call": call})
        return self._start(Started("Undo"), lambda turn, _: self.agent.perform("Undo", undoing, turn))

    def cancel(self) -> bool:
        """Ends every turn but the one that asks. Says whether there was any."""
        return any([task.cancel() for task in self._running if task is not asyncio.current_task()])  # noqa: C419

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        if self._connecting:
            self._connecting.cancel()
        await self.agent.model.close()
        self._store.close()

    async def _answer(self, text: str, turn: Turn) -> Result:
        if _STOP.fullmatch(text):
            if self.cancel():
                return Result("Stopped.", "cache", 0)
            if not turn.conversation.awaits_answer():
                return Result("There is nothing to stop.", "cache", 0)
        return await self.agent.ask(text, turn)

    def _start(self, started: Started, work: Callable[[Turn, Report], Awaitable[Result]]) -> asyncio.Future[Final]:
        """Cancelling the future cancels the turn, which still publishes its final event."""
        conversation, id, began = self.conversation, new_id(), time.perf_counter()
        outcome: asyncio.Future[Final] = asyncio.get_running_loop().create_future()

        def emit(event: Event) -> None:
            if not isinstance(event, Level | Text):
                _log.debug("%s %7.1f ms %s", id, (time.perf_counter() - began) * 1000, type(event).__name__)
            self._publish(Stamped(event, id, conversation.id))

        async def run() -> Result:
            try:
                async with asyncio.timeout(self._options.timeout_s):
                    return await work(Turn(id, conversation, emit, self._approve), emit)
            except TimeoutError:
                message = f"The request was not finished after {self._options.timeout_s:g} s."
                raise SaysoError("timeout", message, "Try again, or raise --timeout.", retryable=True) from None

        # A callback, since a task that is cancelled before its first step runs none of its own code.
        def finish(task: asyncio.Task[Result]) -> None:
            self._running.discard(task)
            emit(final := _final(task))
            if not outcome.done():
                outcome.set_result(final)

        emit(started)
        task = asyncio.create_task(run())
        task.add_done_callback(finish)
        outcome.add_done_callback(lambda _: task.cancel())
        self._running.add(task)
        return outcome


def _final(task: asyncio.Task[Result]) -> Final:
    if task.cancelled():
        return Cancelled()
    error = task.exception()
    return task.result() if error is None else explain(error)


def explain(error: BaseException) -> Failed:
    if not isinstance(error, EXPLAINED):
        _log.error("Unexpected fault", exc_info=error)
        return Failed("internal", f"Sayso hit a fault ({type(error).__name__}).", f"The details are in {log_path()}.")
    if error.code == "no_model_key":
        here = Path(".env").is_file() and Path.cwd() != paths.config_folder()
        unread = " This folder's .env is read only if you add `--env-file .env`." if here else ""
        error = SaysoError(error.code, error.message, f"{error.remedy}{unread} {_MEANWHILE}")
    return Failed.of(error)
