"""What the program does for teammates: their news and questions belong to no turn, and keep out of the user's way."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sayso.events import Cancelled, Event, Publish, Stamped, Started
from sayso.explaining import explain
from sayso_agent.events import Answered, Approval, Emit, ModelCall, Result, TeammateNews
from sayso_agent.stopwatch import ms_since
from sayso_agent.trust import Approver, Verdict

if TYPE_CHECKING:
    from sayso.pipeline import Pipeline


class Teamwork:
    def __init__(self, pipeline: "Pipeline", ask_user: Approver, mode: str, trace: Publish | None) -> None:
        """`mode` is that of `--approve`."""
        self._pipeline, self.ask_user, self._mode, self._trace = pipeline, ask_user, mode, trace
        self._one_question = asyncio.Lock()

    def announce(self, news: TeammateNews) -> None:
        self._pipeline.announce(news)

    async def approve(self, approval: Approval) -> Verdict:
        """One at a time, and never in the midst of a request, whose yes it could take."""
        async with self._one_question:
            if self._mode == "ask":
                await self._pipeline.between_turns()
            self._pipeline.announce(approval)
            try:
                return await self.ask_user(approval) if self._mode == "ask" else Verdict(self._mode == "yes")
            finally:
                self._pipeline.announce(Answered(approval.id))

    @contextmanager
    def watch(self, turn: str, conversation: str) -> Iterator[Emit]:
        def emit(event: Event) -> None:
            if isinstance(event, ModelCall):
                self._pipeline.usage += event.usage
            if self._trace:
                self._trace(Stamped(event, turn, conversation))

        started = time.perf_counter()
        emit(Started(""))
        try:
            yield emit
        except asyncio.CancelledError:
            emit(Cancelled())
            raise
        except Exception as error:
            emit(explain(error))
            raise
        emit(Result("", "model", ms_since(started)))
