"""The turns that are running. Each ends in exactly one final event, whatever becomes of its work."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from sayso.errors import SaysoError
from sayso.events import Activity, Cancelled, Event, Final, Publish, Stamped, Started
from sayso.explaining import explain
from sayso_agent.conversation import new_id
from sayso_agent.events import Result, Text
from sayso_speech.events import Heard, Level

Emit = Callable[[Event], None]

_PULSE_S = 2

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Running:
    conversation: str
    task: asyncio.Task[Result]


class Turns:
    def __init__(self, timeout_s: float | None, timeout_name: str, on_end: Callable[[str, Final], None]) -> None:
        """`timeout_name` is what the user knows that limit by."""
        self._timeout_s, self._timeout_name, self._on_end = timeout_s, timeout_name, on_end
        self.running: dict[str, Running] = {}

    @property
    def tasks(self) -> list[asyncio.Task[Result]]:
        return [each.task for each in self.running.values()]

    def start(
        self,
        started: Started,
        conversation: str,
        views: Sequence[Publish],
        work: Callable[[str, Emit, float], Awaitable[Result]],
    ) -> asyncio.Future[Final]:
        """Cancelling the future cancels the turn, which still publishes its final event."""
        id, begun, loop = new_id(), time.perf_counter(), asyncio.get_running_loop()
        outcome: asyncio.Future[Final] = loop.create_future()
        is_listening = started.listening
        pulse: asyncio.TimerHandle

        def emit(event: Event) -> None:
            nonlocal is_listening
            is_listening = is_listening and not isinstance(event, Heard)
            if not isinstance(event, Level | Text):
                _log.debug("%s %7.1f ms %s", id, (time.perf_counter() - begun) * 1000, type(event).__name__)
            stamped = Stamped(event, id, conversation)
            for view in views:
                view(stamped)

        def beat() -> None:
            nonlocal pulse
            pulse = loop.call_later(_PULSE_S, beat)
            if not is_listening:
                emit(Activity(round(time.perf_counter() - begun, 1)))

        # A callback, since a task that is cancelled before its first step runs none of its own code.
        def finish(task: asyncio.Task[Result]) -> None:
            pulse.cancel()
            del self.running[id]
            emit(final := _final(task, id))
            self._on_end(id, final)
            if not outcome.done():
                outcome.set_result(final)

        emit(started)
        pulse = loop.call_later(_PULSE_S, beat)
        task = asyncio.create_task(self._in_time(lambda: work(id, emit, begun)))
        task.add_done_callback(finish)
        outcome.add_done_callback(lambda _: task.cancel())
        self.running[id] = Running(conversation, task)
        return outcome

    def stop(self, turn: str) -> None:
        if running := self.running.get(turn):
            running.task.cancel()

    def cancel(self, within: str) -> bool:
        tasks = [each.task for each in self.running.values() if within in ("", each.conversation)]
        return any([task.cancel() for task in tasks if task is not asyncio.current_task()])  # noqa: C419

    async def _in_time(self, work: Callable[[], Awaitable[Result]]) -> Result:
        try:
            async with asyncio.timeout(self._timeout_s) as limit:
                return await work()
        except TimeoutError:
            if not limit.expired():
                raise
            message = f"The request was not finished after {self._timeout_s:g} s."
            raise SaysoError("timeout", message, f"Try again, or raise {self._timeout_name}.", retryable=True) from None


def _final(task: asyncio.Task[Result], turn: str) -> Final:
    if task.cancelled():
        return Cancelled()
    error = task.exception()
    return task.result() if error is None else replace(explain(error), turn=turn)
