"""The one stream of events that every view reads, and its form as NDJSON."""

import os
import time
from collections.abc import Callable

import msgspec
from msgspec import Struct, field

from sayso_agent.errors import AgentError
from sayso_agent.events import AgentEvent, Answered, Lookup, ModelCall, Result
from sayso_speech.errors import SpeechError
from sayso_speech.events import Heard, Level, SpeechEvent

PROTOCOL = 1


class Ready(Struct, frozen=True, tag="ready"):
    protocol: int = PROTOCOL


class Started(Struct, frozen=True, tag="started"):
    text: str  # Empty for a spoken request.
    listening: bool = False


class Failed(Struct, frozen=True, tag="error"):
    code: str
    message: str
    remedy: str
    retryable: bool = False
    sound_kept: bool = False  # What was said was not transcribed, and can be tried again.

    @classmethod
    def of(cls, error: AgentError | SpeechError) -> "Failed":
        sound_kept = isinstance(error, SpeechError) and error.sound_kept
        return cls(error.code, error.message, as_launched(error.remedy), error.retryable, sound_kept)


class Cancelled(Struct, frozen=True, tag="cancelled"):
    pass


class Hushed(Struct, frozen=True, tag="hushed"):
    """The user has told what was ringing to stop."""


Final = Result | Failed | Cancelled
Event = SpeechEvent | AgentEvent | Ready | Started | Hushed | Failed | Cancelled


class Stamped(Struct, frozen=True):
    event: Event
    turn: str = ""
    conversation: str = ""
    time: float = field(default_factory=time.time)

    def to_json(self) -> bytes | None:
        """None for the events that only drive a display or a trace."""
        if isinstance(self.event, Started | Level | Heard | Answered | Hushed | Lookup | ModelCall):
            return None
        within = {"turn": self.turn, "conversation": self.conversation} if self.turn else {}
        return msgspec.json.encode(msgspec.to_builtins(self.event) | {"time": self.time} | within)


Publish = Callable[[Stamped], None]


def as_launched(remedy: str) -> str:
    """Somebody who came in through `run.sh` has no `sayso` on their PATH."""
    return remedy.replace("`sayso", f"`{os.environ.get('SAYSO_COMMAND', 'sayso')}")
