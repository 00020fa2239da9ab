"""Turns in a terminal, as `ask` and `chat` share them."""

import asyncio
import signal
from argparse import Namespace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from sayso.cli import asking
from sayso.cli.options import options_of, sources_of
from sayso.cli.output import output_for
from sayso.events import Final, Stamped
from sayso.pipeline import Pipeline
from sayso_agent.trust import Approver

if TYPE_CHECKING:
    from sayso.hearing import Hearing


class Terminal:
    def __init__(self, arguments: Namespace, ask_user: Approver = asking.ask_user) -> None:
        self._sources = sources_of(arguments)
        self._output = output_for(arguments)
        self._is_read = True
        self.was_signalled = False
        self.pipeline = Pipeline(self._sources, options_of(arguments), "terminal", self.show, ask_user=ask_user)

    def show(self, stamped: Stamped) -> None:
        try:
            self._output(stamped)
        except BrokenPipeError:
            self._is_read = False
            self.pipeline.cancel()

    async def ask(self, text: str) -> Final:
        return await self._ended(self.pipeline.ask(text))

    async def hear(self, file: Path | None) -> Final:
        """From a file, or else from the microphone."""
        from sayso_speech.capture import record

        listener = self._hearing.listener(self.pipeline.agent.vocabulary(), self.pipeline.is_complete)
        device = self._sources.settings().audio_device
        hear = partial(listener.read, file) if file else partial(listener.listen, record(device))
        return await self._ended(self.pipeline.hear(hear, listening=file is None))

    async def aclose(self) -> None:
        await self.pipeline.close()
        if "_hearing" in vars(self):
            await self._hearing.close()

    @cached_property
    def _hearing(self) -> "Hearing":
        from sayso.hearing import Hearing

        return Hearing(self._sources, lambda event: self.show(Stamped(event)))

    async def _ended(self, outcome: asyncio.Future[Final]) -> Final:
        """Ctrl+C or a request to terminate ends the turn, which still says so."""
        loop = asyncio.get_running_loop()

        def interrupt(*_: object) -> None:
            self.was_signalled = True
            loop.call_soon_threadsafe(self.pipeline.cancel)

        previous = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            final = await outcome
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
        if not self._is_read:
            raise BrokenPipeError
        return final
