"""Lists microphones, and finds the one that the user chose."""

import sys
from contextlib import suppress
from dataclasses import dataclass

from sayso_speech.errors import SpeechError
from sayso_speech.portaudio import portaudio

_SERVER_RATE = 48_000  # What sound servers run at, and they convert for a device that does not.


@dataclass(frozen=True)
class Device:
    name: str
    rate: int
    is_default: bool
    channels: int = 1
    index: int | None = None  # PortAudio's number for it, which changes as devices come and go.
    source: str | None = None  # PulseAudio's or PipeWire's name for it.


def list_microphones() -> list[Device]:
    # PortAudio shows all of a sound server's microphones as one, so the server is asked first.
    sources = server_sources()
    return _portaudio_devices() if sources is None else sources


def choose(devices: list[Device], wanted: str) -> Device | None:
    """By name, by number in the list, or by a part of a name that only one has."""
    text = " ".join(wanted.split()).casefold()
    named = [device for device in devices if text in (device.name.casefold(), (device.source or "").casefold())]
    if not named and text.isdecimal():
        return devices[int(text)] if int(text) < len(devices) else None
    partly = [device for device in devices if text in device.name.casefold()]
    return next(iter(named or (partly if len(partly) == 1 else [])), None)


def in_use(devices: list[Device], wanted: str) -> Device | None:
    """The chosen microphone if it is there, or else the system's."""
    chosen = choose(devices, wanted) if wanted else None
    return chosen or max(devices, key=lambda device: device.is_default, default=None)


def no_microphone() -> SpeechError:
    return SpeechError(
        "no_microphone",
        "No microphone was found.",
        "Plug one in and check it with `sayso devices`, or type your request.",
        retryable=True,
    )


def server_sources() -> list[Device] | None:
    """None where no sound server runs."""
    if sys.platform == "linux":
        with suppress(OSError):  # No libpulse.
            import pulsectl

            with suppress(pulsectl.PulseError), pulsectl.Pulse("sayso", connect=False) as pulse:
                pulse.connect(autospawn=False)
                default = pulse.server_info().default_source_name
                sources = [s for s in pulse.source_list() if s.proplist.get("device.class") != "monitor"]
                names = _distinct([source.description for source in sources])
                return [
                    Device(name, _SERVER_RATE, source.name == default, source=source.name)
                    for name, source in zip(names, sources, strict=True)
                ]
    return None


def _portaudio_devices() -> list[Device]:
    sounddevice = portaudio()
    # Windows lists each microphone once for every host API.
    api = sounddevice.query_hostapis(sounddevice.default.hostapi)
    found = [info for index in api["devices"] if (info := sounddevice.query_devices(index))["max_input_channels"]]
    return [
        Device(
            name,
            round(info["default_samplerate"]),
            info["index"] == api["default_input_device"],
            channels=min(2, info["max_input_channels"]),
            index=info["index"],
        )
        for name, info in zip(_distinct([info["name"] for info in found]), found, strict=True)
    ]


def _distinct(names: list[str]) -> list[str]:
    """Numbers the second of two like microphones, so that it can be chosen."""
    names = [" ".join(name.split()) for name in names]
    counts = [names[: index + 1].count(name) for index, name in enumerate(names)]
    return [name if count == 1 else f"{name} ({count})" for name, count in zip(names, counts, strict=True)]
