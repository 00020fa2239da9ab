"""The one stream of events that every view reads, and its form as NDJSON."""

import json
import os
import time
from collections.abc import Callable

import msgspec
from msgspec import Struct, field

from sayso.faults import Classification, Severity, classify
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


class Activity(Struct, frozen=True, tag="activity"):
    """The turn is still running."""

    seconds: float  # Since it began.


class Failed(Struct, frozen=True, tag="error"):
    code: str
    message: str
    remedy: str
    retryable: bool = False
    sound_kept: bool = False  # What was said was not transcribed, and can be tried again.
    turn: str = ""
    classification: Classification = "request"  # This and the severity follow from the code.
    severity: Severity = "warning"

    def __post_init__(self) -> None:
        for name, value in zip(("classification", "severity"), classify(self.code), strict=True):
            msgspec.structs.force_setattr(self, name, value)

    @classmethod
    def of(cls, error: AgentError | SpeechError) -> "Failed":
        sound_kept = isinstance(error, SpeechError) and error.sound_kept
        return cls(error.code, error.message, as_launched(error.remedy), error.retryable, sound_kept)


class Cancelled(Struct, frozen=True, tag="cancelled"):
    pass


class Hushed(Struct, frozen=True, tag="hushed"):
    """The user has told what was ringing to stop."""


Final = Result | Failed | Cancelled
Event = SpeechEvent | AgentEvent | Ready | Started | Activity | Hushed | Failed | Cancelled
# These only drive a display or a trace, and are no part of the protocol.
Private = Started | Level | Heard | Answered | Hushed | Lookup | ModelCall


class Stamped(Struct, frozen=True):
    event: Event
    turn: str = ""
    conversation: str = ""
    time: float = field(default_factory=time.time)

    @property
    def is_public(self) -> bool:
        return not isinstance(self.event, Private)

    def to_json(self) -> bytes | None:
        """None for an event that is no part of the protocol."""
        if not self.is_public:
            return None
        fields = {name: value for name, value in msgspec.to_builtins(self.event).items() if name != "turn"}
        within = {"turn": self.turn, "conversation": self.conversation} if self.turn else {}
        fields |= {"time": self.time} | within
        try:
            return msgspec.json.encode(fields)
        except UnicodeEncodeError:  # A name that is not UTF-8 must not cost a turn its final event.
            return json.dumps(fields, ensure_ascii=False).encode(errors="replace")


Publish = Callable[[Stamped], None]


def as_launched(remedy: str) -> str:
    """Somebody who came in through `run.sh` has no `sayso` on their PATH."""
    return remedy.replace("`sayso", f"`{os.environ.get('SAYSO_COMMAND', 'sayso')}")
