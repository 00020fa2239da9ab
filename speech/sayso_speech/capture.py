"""Records from a microphone at its own rate, and carries on with another if it is unplugged."""

import asyncio
import itertools
import os
from collections.abc import AsyncGenerator, Callable

import soxr

from sayso_speech import devices
from sayso_speech.audio import RATE, Samples
from sayso_speech.devices import Device
from sayso_speech.errors import SpeechError
from sayso_speech.events import Listening, Notice
from sayso_speech.portaudio import audio_thread, close_stream, portaudio, streams

Sound = AsyncGenerator[Samples | Listening | Notice, None]

_FIRST_SAMPLE_S = 4.0  # Bluetooth headsets take up to two.
_STALL_S = 1.0
_CHECK_S = 0.25
_BLOCK_S = 0.016
_SWITCHES = 3

_numbers = itertools.count()


async def microphones() -> list[Device]:
    return await asyncio.wrap_future(audio_thread.submit(_rescan))


async def record(wanted: str) -> Sound:
    """Sound from the wanted microphone, or else the system's. It is open only while this is being read."""
    previous = None
    for _ in range(_SWITCHES):
        available = await microphones()
        device = devices.in_use(available, wanted)
        if device is None:
            raise devices.no_microphone()
        if previous is None and wanted and devices.choose(available, wanted) is None:
            yield Notice(
                f"The microphone “{wanted}” is not connected, so {device.name} is in use.",
                "Plug it in, or choose another: `sayso devices` lists them.",
            )
        elif previous is not None and previous.name != device.name:
            yield Notice(f"{previous.name} was disconnected, so {device.name} is in use.")
        previous = device
        stream = _Stream(device)
        try:
            samples: Samples | None = await stream.open()
            yield Listening(device.name)
            while samples is not None:
                yield samples
                samples = await stream.read(_STALL_S)
        finally:
            stream.close()
    raise devices.no_microphone()


class _Stream:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._name = f"microphone {next(_numbers)}"  # A meter or a test may have one open beside a request's.
        self._blocks: asyncio.Queue[Samples | None] = asyncio.Queue()
        # Better qualities hold sound back for longer, and Whisper cannot hear the difference.
        self._resampler = soxr.ResampleStream(device.rate, RATE, 1, quality="LQ")
        self._watch = asyncio.create_task(self._watch_source())

    async def open(self) -> Samples:
        loop = asyncio.get_running_loop()

        def enqueue(block: Samples, *_: object) -> None:
            loop.call_soon_threadsafe(self._blocks.put_nowait, block.mean(axis=1))

        await asyncio.wrap_future(audio_thread.submit(_open, self._name, self._device, enqueue))
        samples = await self.read(_FIRST_SAMPLE_S)
        if samples is None:
            raise _unusable(self._device, "it sends no sound")
        return samples

    async def read(self, timeout_s: float) -> Samples | None:
        """None once the microphone has gone."""
        try:
            async with asyncio.timeout(timeout_s):
                block = await self._blocks.get()
        except TimeoutError:
            return None
        return None if block is None else self._resampler.resample_chunk(block)

    def close(self) -> None:
        self._watch.cancel()
        del self._resampler  # If it outlived the interpreter, as in a kept traceback, soxr would complain of a leak.
        audio_thread.submit(close_stream, self._name)  # Not waited for: the request has better things to do.

    async def _watch_source(self) -> None:
        """A sound server puts another microphone in the place of one that goes, and says nothing."""
        while self._device.source:
            await asyncio.sleep(_CHECK_S)
            sources = await asyncio.to_thread(devices.server_sources) or []
            if all(source.source != self._device.source for source in sources):
                self._blocks.put_nowait(None)


def _rescan() -> list[Device]:
    found = devices.list_microphones()
    if streams or any(device.source for device in found):
        return found
    # PortAudio looks for devices only as it starts.
    portaudio()._terminate()
    portaudio()._initialize()
    return devices.list_microphones()


def _open(name: str, device: Device, callback: Callable[..., None]) -> None:
    sounddevice = portaudio()
    routing = dict.fromkeys(("PULSE_SOURCE", "PIPEWIRE_NODE"), device.source) if device.source else {}
    bridges = (info["index"] for info in sounddevice.query_devices() if info["name"] in ("pulse", "pipewire"))
    try:
        for variable, value in routing.items():
            os.putenv(variable, value)
        streams[name] = sounddevice.InputStream(
            device=next(bridges, None) if device.source else device.index,
            samplerate=device.rate,
            channels=device.channels,
            blocksize=round(device.rate * _BLOCK_S),
            dtype="float32",
            latency="high",
            callback=callback,
        )
        streams[name].start()
    except sounddevice.PortAudioError as error:
        raise _unusable(device, str(error.args[0])) from error
    finally:
        for variable in routing:  # Or programs started later would record, and even play, there.
            os.unsetenv(variable)


def _unusable(device: Device, cause: str) -> SpeechError:
    return SpeechError(
        "no_microphone",
        f"The microphone {device.name} cannot be used: {cause}.",
        "Check that Sayso may use it and no other program holds it, or choose another from `sayso devices`.",
        retryable=True,
    )
