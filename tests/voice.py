"""Makes the speech for tests, with Piper's LJ Speech voice."""

import asyncio
import time
from functools import cache

import numpy as np
import soxr
from huggingface_hub import hf_hub_download

from sayso_speech.audio import FRAME, RATE
from sayso_speech.events import Listening

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def _voice():
    from piper import PiperVoice  # After sayso_speech, which turns off the telemetry of its runtime.

    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json")))


@cache
def say(text):
    """From the first sound to the last, and the same every time."""
    from piper import SynthesisConfig

    config = SynthesisConfig(noise_scale=0, noise_w_scale=0, length_scale=1.1)
    samples = np.concatenate([chunk.audio_float_array for chunk in _voice().synthesize(text, config)])
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    return soxr.resample(0.7 * samples[loud[0] : loud[-1]], _voice().config.sample_rate, RATE)


def silence(seconds):
    return np.random.default_rng(0).normal(0, 0.0005, round(seconds * RATE)).astype(np.float32)


def script(*parts):
    """Words and seconds of silence, one after another."""
    return np.concatenate([say(part) if isinstance(part, str) else silence(part) for part in parts])


async def microphone(samples, *, speed=1.0, block=FRAME // 2):
    """Plays these samples as a microphone would deliver them, and then room tone for as long as it is read."""
    yield Listening("Playback")
    started, quiet = time.perf_counter(), silence(1)
    for at in range(0, 10**10, block):
        await asyncio.sleep(max(0, started + (at + block) / RATE / speed - time.perf_counter()))
        yield np.concatenate([samples[at : at + block], quiet[at % (RATE - block) :]])[:block]


async def stopping(sound, at_s, action):
    """Holds a microphone at this point of its sound until `action` is done, however busy the machine is."""
    left = round(at_s * RATE)
    async for block in sound:
        if isinstance(block, np.ndarray):
            if -len(block) < left <= 0:
                await action()
            left -= len(block)
        yield block
