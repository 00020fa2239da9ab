"""What every speech provider offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from sayso_speech.errors import SpeechError
from sayso_speech.hints import Hints
from sayso_speech.recording import Recording

DEADLINE_S = 4.0


@dataclass(frozen=True)
class Words:
    text: str  # All that was said up to the frame `through`.
    through: int
    rough: bool = False  # For show only.


Show = Callable[[Words], None]


class Provider(Protocol):
    name: str
    label: str

    async def prepare(self) -> None:
        """Gets ready to answer at full speed."""

    async def stand_by(self) -> None:
        """Gets ready to take over at short notice, while holding as little as possible."""

    async def transcribe(self, recording: Recording, hints: Hints, show: Show) -> str:
        """Called at key-down. Follows the recording to its end, and sends none of it until there is speech."""

    async def close(self) -> None: ...


def deadline_s(base_s: float, audio_s: float) -> float:
    """How long a service may take over this much sound."""
    return base_s + audio_s / 4


def refused(label: str, status: int, settings: str) -> SpeechError:
    """`settings` names the variables that configure the service."""
    if status in (401, 403):
        return SpeechError("speech_key_rejected", f"{label} rejected the key.", f"Check {settings}.")
    if status == 429:
        remedy = "Wait a moment, or raise the account's quota."
        return SpeechError("speech_rate_limited", f"{label} is over its rate limit.", remedy, retryable=True)
    passing = status >= 500
    remedy = "Try again in a moment." if passing else f"Check {settings}."
    return SpeechError("speech_failed", f"{label} answered with error {status}.", remedy, retryable=passing)


def unreachable(label: str, settings: str) -> SpeechError:
    remedy = f"Check the network, and {settings}."
    return SpeechError("speech_unreachable", f"{label} could not be reached.", remedy, retryable=True)


def stalled(label: str) -> SpeechError:
    remedy = "Try again. On a slow connection, raise SAYSO_SPEECH_DEADLINE."
    return SpeechError("timeout", f"{label} did not answer in time.", remedy, retryable=True)
