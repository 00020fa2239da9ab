"""Reads a sound file of any common format and rate."""

from pathlib import Path

import numpy as np

from sayso_speech.audio import Samples
from sayso_speech.errors import SpeechError

_LONGEST_HOURS = 4  # It is held in memory, at 230 MB an hour.


def read_audio(path: Path) -> Samples:
    import av
    from faster_whisper import decode_audio

    try:
        place = str(path.absolute())  # FFmpeg would take a relative name with a colon in it for an address.
        if path.is_file() and (hours := _length_s(place) / 3600) > _LONGEST_HOURS:  # A pipe can be read only once.
            message = f"{path} lasts {hours:.1f} hours, and the limit is {_LONGEST_HOURS}."
            raise SpeechError("bad_audio", message, "Cut it into shorter files.")
        return np.asarray(decode_audio(place), np.float32)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SpeechError("bad_audio", f"Cannot open {path}: {error.strerror}.", "Check the path.") from error
    except (av.FFmpegError, IndexError, ValueError) as error:
        raise SpeechError(
            "bad_audio",
            f"{path} holds no sound that can be read.",
            "Give a recording, such as a wav, mp3, m4a, ogg, flac or webm file.",
        ) from error


def _length_s(place: str) -> float:
    """What a browser records does not state its length, and is measured without decoding it."""
    import av

    with av.open(place, metadata_errors="ignore") as file:
        if file.duration:
            return file.duration / 1_000_000
        return float(
            sum(
                packet.duration * packet.time_base
                for packet in file.demux(audio=0)
                if packet.duration and packet.time_base
            )
        )
