"""Turns in a terminal, as `ask` and `chat` share them."""

import asyncio
import signal
import sys
from argparse import Namespace
from collections.abc import Awaitable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sayso.cli import asking
from sayso.cli.options import options_of, sources_of
from sayso.cli.output import output_for
from sayso.events import Final, Stamped
from sayso.pipeline import Pipeline
from sayso_agent.trust import Approver
from sayso_speech.events import Notice

if TYPE_CHECKING:
    from sayso.hearing import Hearing

T = TypeVar("T")


class Terminal:
    def __init__(self, arguments: Namespace, ask_user: Approver = asking.ask_user) -> None:
        self._sources = sources_of(arguments)
        self._output = output_for(arguments)
        self._is_read = True
        self._team_ends: asyncio.Event | None = None  # While they are waited for, it ends the teammates' work.
        self.was_signalled = False
        self.pipeline = Pipeline(self._sources, options_of(arguments), "terminal", self.show, ask_user=ask_user)

    def show(self, stamped: Stamped) -> None:
        try:
            self._output(stamped)
        except BrokenPipeError:
            self._is_read = False
            self._cancel()

    async def ask(self, text: str) -> Final:
        return await self._ended(self.pipeline.ask(text))

    async def hear(self, file: Path | None) -> Final:
        """From a file, or else from the microphone."""
        from sayso_speech.capture import record

        listener = self._hearing.listener(self.pipeline.agent.vocabulary(), self.pipeline.is_complete)
        device = self._sources.settings().audio_device
        hear = partial(listener.read, file) if file else partial(listener.listen, record(device))
        return await self._ended(self.pipeline.hear(hear, listening=file is None))

    async def see_team_out(self, timeout_s: float | None) -> None:
        """Teammates live in this process, so it waits for them. Those who are not waited for stop as it closes."""
        if not self.pipeline.team.shifts:
            return
        self.pipeline.announce(Notice("Waiting for the teammates.", "Ctrl+C stops them." * sys.stdin.isatty()))
        self._team_ends = asyncio.Event()
        waits = [asyncio.create_task(wait) for wait in (self.pipeline.team.at_rest(), self._team_ends.wait())]
        try:
            await self._ended(asyncio.wait(waits, timeout=timeout_s, return_when=asyncio.FIRST_COMPLETED))
        finally:
            for wait in waits:
                wait.cancel()
        self.pipeline.team.stop_here("It was interrupted." if self.was_signalled else "It ran past --timeout.")

    async def aclose(self) -> None:
        await self.pipeline.close()
        if "_hearing" in vars(self):
            await self._hearing.close()

    @cached_property
    def _hearing(self) -> "Hearing":
        from sayso.hearing import Hearing

        return Hearing(self._sources, lambda event: self.show(Stamped(event)))

    def _cancel(self) -> None:
        self.pipeline.cancel()
        if self._team_ends:
            self._team_ends.set()

    async def _ended(self, outcome: Awaitable[T]) -> T:
        """Ctrl+C or a request to terminate ends the turn, which still says so."""
        loop = asyncio.get_running_loop()

        def interrupt(*_: object) -> None:
            self.was_signalled = True
            loop.call_soon_threadsafe(self._cancel)

        previous = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            final = await outcome
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
        if not self._is_read:
            raise BrokenPipeError
        return final
