"""The sound of an alarm."""

import asyncio
import logging

import numpy as np

from sayso_speech.audio import Samples
from sayso_speech.errors import SpeechError
from sayso_speech.playback import play

ROUND_S = 2.0
_NOTES = ((0.0, 880.0), (0.16, 1108.7), (0.32, 1318.5))  # When, and at what pitch.

_log = logging.getLogger(__name__)


class Bell:
    def __init__(self) -> None:
        self._ringing: asyncio.Task[None] | None = None
        self._end = 0.0

    def ring(self, seconds: float) -> None:
        """A short ring does not cut a longer one short."""
        now = asyncio.get_running_loop().time()
        end = max(now + seconds, self._end)
        self.hush()
        self._ringing, self._end = asyncio.create_task(_ring(end - now)), end

    def hush(self) -> None:
        if self._ringing:
            self._ringing.cancel()
        self._ringing, self._end = None, 0.0


async def _ring(seconds: float) -> None:
    try:
        await play(_chime, seconds)
    except SpeechError as error:  # With no speakers, the alarm is still shown.
        _log.warning("Cannot ring: %s", error)


def _chime(rate: float) -> Samples:
    times = np.arange(round(rate * ROUND_S)) / rate
    ages = [(np.maximum(times - start, 0), pitch) for start, pitch in _NOTES]
    notes = [0.2 * np.sin(2 * np.pi * pitch * age) * np.exp(-5 * age) for age, pitch in ages]
    return np.asarray(np.sum(notes, axis=0), np.float32)
