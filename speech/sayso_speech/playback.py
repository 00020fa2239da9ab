"""Plays a sound through the default speakers."""

import asyncio
import itertools
from collections.abc import Callable

from sayso_speech.audio import Samples
from sayso_speech.errors import SpeechError
from sayso_speech.portaudio import audio_thread, close_stream, portaudio, streams

_DRAIN_S = 0.15

_numbers = itertools.count()


async def play(make: Callable[[float], Samples], seconds: float | None = None) -> None:
    """`make` gives the sound at the speakers' own rate. It is heard once, or over and over for `seconds`."""
    name = f"speakers {next(_numbers)}"
    try:
        length_s = await asyncio.wrap_future(audio_thread.submit(_open, name, make, seconds is not None))
        await asyncio.sleep(length_s if seconds is None else seconds)
    finally:
        audio_thread.submit(close_stream, name)


def _open(name: str, make: Callable[[float], Samples], repeats: bool) -> float:
    sounddevice, played = portaudio(), 0

    def fill(block: Samples, frames: int, *_: object) -> None:
        nonlocal played
        wanted = range(played, played + frames)
        part = sound.take(wanted, mode="wrap") if repeats else sound[played : played + frames]
        block[: len(part), 0], block[len(part) :] = part, 0
        played += frames

    try:
        rate = sounddevice.query_devices(kind="output")["default_samplerate"]
        sound = make(rate)
        streams[name] = stream = sounddevice.OutputStream(rate, channels=1, dtype="float32", callback=fill)
        stream.start()
    except sounddevice.PortAudioError as error:
        message = f"The speakers cannot be used: {error.args[0]}."
        raise SpeechError("no_speakers", message, "Choose an output in the system's sound settings.") from error
    return float(len(sound) / rate + stream.latency + _DRAIN_S)
