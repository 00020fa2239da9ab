"""The quiet notes that mark the start and the end of listening.

The first sounds while the microphone is open, and muting that would cost the first word. So it is one pure tone, and
only its pitch is taken out of the recording, and only where it stands out: vowels use that pitch too.
"""

import math
from contextlib import aclosing

import numpy as np

from sayso_speech.audio import RATE, Samples
from sayso_speech.capture import Sound

_START_HZ, _END_HZ = 1568.0, 1174.7
_NOTE_S, _LOUDNESS = 0.13, 0.07
_LEAD_S = 0.03  # Speakers that were asleep miss their first moment.
_HEARD_WITHIN_S = 1.0  # Bluetooth speakers are late by a third of that.
_NOTCH_HZ, _NOTCHES = 110, 3
_STANDS_OUT = 0.2  # The most of a block's energy that lies at other pitches.


def start_cue(rate: float) -> Samples:
    return _note(_START_HZ, rate)


def end_cue(rate: float) -> Samples:
    return _note(_END_HZ, rate)


async def without_start_cue(sound: Sound) -> Sound:
    """It adds no delay."""
    notches, left = [_Notch() for _ in range(_NOTCHES)], round(_HEARD_WITHIN_S * RATE)
    was_heard = False
    async with aclosing(sound):
        async for item in sound:
            if (left <= 0 and not was_heard) or not isinstance(item, np.ndarray):
                yield item
                continue
            values = item.tolist()
            for notch in notches:
                values = notch.apply(values)
            left -= len(item)
            filtered = np.array(values)
            is_heard = left > 0 and bool(np.sum(filtered**2) < _STANDS_OUT * np.sum(item**2))
            share = 1 if is_heard else was_heard * np.linspace(1, 0, len(item))  # It fades, or it would click.
            was_heard = is_heard
            yield np.asarray(item + share * (filtered - item), np.float32)


def _note(pitch_hz: float, rate: float) -> Samples:
    """It swells and dies smoothly, since any edge would spread it over other pitches."""
    times = np.arange(round(_NOTE_S * rate)) / rate
    note = _LOUDNESS * np.hanning(len(times)) * np.sin(2 * np.pi * pitch_hz * times)
    return np.pad(note, (round(_LEAD_S * rate), 0)).astype(np.float32)


class _Notch:
    def __init__(self) -> None:
        self._state = 0.0, 0.0

    def apply(self, values: list[float]) -> list[float]:
        gain = 1 / (1 + math.tan(math.pi * _NOTCH_HZ / RATE))
        turn, decay = -2 * gain * math.cos(2 * math.pi * _START_HZ / RATE), 2 * gain - 1
        (first, second), filtered = self._state, []
        for value in values:
            filtered.append(out := gain * value + first)
            first, second = turn * (value - out) + second, gain * value - decay * out
        self._state = first, second
        return filtered
