"""The sound of one request. Providers read it at their own pace, so any of them can start over on it."""

import asyncio
from typing import Any

import numpy as np

from sayso_speech.audio import Samples, frames_in, split_frames
from sayso_speech.detectors import Detector
from sayso_speech.segmenter import Segmenter

# Kept from before the detector's verdict, which comes late on soft first sounds.
PRE_ROLL = frames_in(0.4)


class Recording:
    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._rest: Samples = np.zeros(0, np.float32)
        self._change: asyncio.Future[None] | None = None
        self.frames: list[Samples] = []
        self.speech = Segmenter()
        self.ended = False

    def extend(self, samples: Samples) -> None:
        frames, self._rest = split_frames(np.concatenate([self._rest, samples]))
        for frame in frames:
            self.frames.append(frame)
            self.speech.push(self._detector(frame))
        if frames:
            self._announce()

    def end(self) -> None:
        self.ended = True
        self._announce()

    def samples(self, start: int, stop: int) -> Samples:
        return np.concatenate(self.frames[start:stop])

    async def changed(self, *or_done: asyncio.Future[Any]) -> None:
        """Waits for more sound, for the end, or for one of the given tasks."""
        if self._change is None:
            self._change = asyncio.get_running_loop().create_future()
        await asyncio.wait([self._change, *or_done], return_when=asyncio.FIRST_COMPLETED)

    def _announce(self) -> None:
        if self._change is not None:
            self._change.set_result(None)
            self._change = None
