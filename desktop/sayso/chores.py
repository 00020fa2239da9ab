"""Work in the background, whose failure the user hears of."""

import asyncio
from collections.abc import Callable, Coroutine

from sayso.explaining import explain
from sayso_speech.events import Notice


class Chores:
    def __init__(self, announce: Callable[[Notice], None]) -> None:
        self._announce = announce
        self._tasks: set[asyncio.Task[object]] = set()

    def start(self, work: Coroutine[None, None, object]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._ended)

    def do(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            self._complain(error)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _ended(self, task: asyncio.Task[object]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._complain(error)

    def _complain(self, error: BaseException) -> None:
        failed = explain(error)
        self._announce(Notice(failed.message, failed.remedy))
