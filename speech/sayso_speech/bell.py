"""The sound of an alarm."""

import asyncio
import logging

import numpy as np

from sayso_speech.audio import Samples
from sayso_speech.portaudio import audio_thread, close_stream, portaudio, streams

ROUND_S = 2.0
_NOTES = ((0.0, 880.0), (0.16, 1108.7), (0.32, 1318.5))  # When, and at what pitch.

_log = logging.getLogger(__name__)


class Bell:
    def __init__(self) -> None:
        self._ending: asyncio.TimerHandle | None = None

    def ring(self, seconds: float) -> None:
        """A short ring does not cut a longer one short."""
        loop = asyncio.get_running_loop()
        end = max(loop.time() + seconds, self._ending.when() if self._ending else 0)
        self.hush()
        audio_thread.submit(_open)
        self._ending = loop.call_at(end, self.hush)

    def hush(self) -> None:
        if self._ending:
            self._ending.cancel()
            self._ending = None
            audio_thread.submit(close_stream, "bell")


def _open() -> None:
    played = 0

    def fill(block: Samples, frames: int, *_: object) -> None:
        nonlocal played
        block[:, 0] = chime.take(range(played, played + frames), mode="wrap")
        played += frames

    try:
        rate = portaudio().query_devices(kind="output")["default_samplerate"]
        times = np.arange(round(rate * ROUND_S)) / rate
        ages = [(np.maximum(times - start, 0), pitch) for start, pitch in _NOTES]
        chime = sum((0.2 * np.sin(2 * np.pi * pitch * age) * np.exp(-5 * age) for age, pitch in ages), 0 * times)
        streams["bell"] = portaudio().OutputStream(rate, channels=1, dtype="float32", callback=fill)
        streams["bell"].start()
    except Exception as error:  # With no speakers, the alarm is still shown.
        _log.warning("Cannot ring: %s", error)
