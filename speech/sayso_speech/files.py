"""Reads a sound file of any common format and rate."""

from pathlib import Path

import numpy as np

from sayso_speech.audio import Samples
from sayso_speech.errors import SpeechError


def read_audio(path: Path) -> Samples:
    import av
    from faster_whisper import decode_audio

    try:
        # FFmpeg would take a relative name with a colon in it for an address.
        return np.asarray(decode_audio(str(path.absolute())), np.float32)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SpeechError("bad_audio", f"Cannot open {path}: {error.strerror}.", "Check the path.") from error
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise SpeechError(
            "bad_audio",
            f"{path} holds no sound that can be read.",
            "Give a recording, such as a wav, mp3, m4a, ogg, flac or webm file.",
        ) from error
