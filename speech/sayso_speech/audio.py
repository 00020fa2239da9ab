"""The one sound format used throughout: 16 kHz mono floats, in frames of 32 ms."""

import io
import wave

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
FRAME = 512  # The only size that Silero takes at this rate.
FRAME_S = FRAME / RATE

Samples = NDArray[np.float32]


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_S)


def split_frames(samples: Samples) -> tuple[list[Samples], Samples]:
    """The whole frames, and what is left over."""
    whole = len(samples) - len(samples) % FRAME
    return list(samples[:whole].reshape(-1, FRAME)), samples[whole:]


def loudness(frame: Samples) -> float:
    """0 at -60 dBFS to 1 at -10 dBFS, the span that a voice covers on a level meter."""
    decibels = 10 * np.log10(np.mean(np.square(frame)) + 1e-12)
    return float(np.clip((decibels + 60) / 50, 0, 1))


def to_pcm(samples: Samples) -> bytes:
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def to_wav(samples: Samples) -> bytes:
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(to_pcm(samples))
    return buffer.getvalue()
