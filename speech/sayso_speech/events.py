"""What listening reports."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct


class Listening(Struct, frozen=True, tag="listening"):
    """Samples are arriving from this microphone."""

    device: str


class Level(Struct, frozen=True, tag="level"):
    value: float  # From 0 to 1.


class Heard(Struct, frozen=True, tag="heard"):
    """The microphone has closed; the final transcript may take a moment more."""


class Transcript(Struct, frozen=True, tag="transcript"):
    text: str
    final: bool
    provider: str


class Progress(Struct, frozen=True, tag="progress"):
    """`done` and `total` are bytes for a download and seconds for a file."""

    stage: Literal["download", "convert", "transcribe"]
    subject: str
    done: int
    total: int


class Notice(Struct, frozen=True, tag="notice"):
    """Something that the user should know, which did not stop the request."""

    message: str
    remedy: str = ""


SpeechEvent = Listening | Level | Heard | Transcript | Progress | Notice
Report = Callable[[SpeechEvent], None]
