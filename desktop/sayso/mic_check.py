"""Listens only to show the level, so that a microphone can be chosen. The sound goes nowhere."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress

from sayso.settings import Sources
from sayso_speech import capture
from sayso_speech.audio import loudness
from sayso_speech.events import Listening, Notice

_LONGEST_S = 20


class MicCheck:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._task: asyncio.Task[None] | None = None

    async def run(self, show: Callable[[float], None]) -> None:
        """Until it is stopped, or has plainly been forgotten."""
        self.stop()
        self._task = task = asyncio.create_task(self._listen(show))
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    async def _listen(self, show: Callable[[float], None]) -> None:
        sound = capture.record(self._sources.settings().audio_device)
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_S), aclosing(sound):
                async for item in sound:
                    if not isinstance(item, Listening | Notice) and len(item):
                        show(loudness(item))
