"""PortAudio, which is not thread-safe: all use of its streams goes through one thread."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sayso_speech.errors import SpeechError

# One thread also keeps a close ahead of the next open.
audio_thread = ThreadPoolExecutor(1, "audio")
streams: dict[str, Any] = {}


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise SpeechError(
            "no_microphone",
            "The microphone needs the PortAudio library, which is not installed.",
            "Install libportaudio2 (Debian, Ubuntu) or portaudio (Fedora, Arch).",
        ) from error
    return sounddevice


def close_stream(purpose: str) -> None:
    if stream := streams.pop(purpose, None):
        stream.close()
