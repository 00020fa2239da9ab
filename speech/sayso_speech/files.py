"""Reads a sound file of any common format and rate."""

from pathlib import Path

import numpy as np

from sayso_speech.audio import Samples
from sayso_speech.errors import SpeechError


def read_audio(path: Path) -> Samples:
    import av
    from faster_whisper import decode_audio

    try:
        # Opened here, since FFmpeg would take a name with a colon in it for an address.
        with path.open("rb") as file:
            return np.asarray(decode_audio(file), np.float32)
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise SpeechError(
            "bad_audio",
            f"{path} holds no sound that can be read.",
            "Give a recording, such as a wav, mp3, m4a, ogg, flac or webm file.",
        ) from error
    except OSError as error:
        raise SpeechError("bad_audio", f"Cannot open {path}: {error.strerror}.", "Check the path.") from error
