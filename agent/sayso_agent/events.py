"""What the agent reports during a turn."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct


class Usage(Struct, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(getattr(self, name) + getattr(other, name) for name in self.__struct_fields__))

    @property
    def total(self) -> int:
        return sum(getattr(self, name) for name in self.__struct_fields__)


class Text(Struct, frozen=True, tag="text"):
    delta: str


class Thinking(Struct, frozen=True, tag="thinking"):
    delta: str


class ToolCall(Struct, frozen=True, tag="tool_call"):
    id: str
    name: str
    arguments: dict[str, Any]


class Approval(Struct, frozen=True, tag="approval"):
    id: str
    name: str
    arguments: dict[str, Any]
    question: str
    detail: str  # The exact command, diff or arguments.
    always: list[str] = []  # What the user may allow for good.
    asker: str = ""  # The teammate who asks, if one does.


class Answered(Struct, frozen=True, tag="answered"):
    id: str


class ToolResult(Struct, frozen=True, tag="tool_result"):
    id: str
    name: str
    ok: bool
    text: str
    undoable: bool = False
    summary: str = ""  # To show in place of a text that is meant for the model.


class Retrying(Struct, frozen=True, tag="retrying"):
    message: str


class Compacting(Struct, frozen=True, tag="compacting"):
    """The conversation so far is being summed up, to make room."""


class Rang(Struct, frozen=True, tag="alarm"):
    id: int
    kind: Literal["timer", "alarm", "reminder"]
    text: str


class ServerFault(Struct, frozen=True, tag="mcp_error"):
    server: str
    message: str


TeammateState = Literal["working", "waiting", "idle", "failed", "stopped"]


class TeammateNews(Struct, frozen=True, tag="teammate"):
    name: str
    state: TeammateState
    text: str = ""  # What it has just done, its report, or why it is not working.


class Lookup(Struct, frozen=True, tag="lookup"):
    """The cache has been asked."""

    hit: bool
    ms: float


class ModelCall(Struct, frozen=True, tag="model_call"):
    """A step of the model has ended."""

    model: str
    provider: str
    ms: float
    usage: Usage = Usage()
    error: str = ""  # Its code, if it failed.


class Result(Struct, frozen=True, tag="result"):
    text: str
    route: Literal["cache", "model"]
    ms: float
    usage: Usage = Usage()
    model: str = ""
    kept: bool = False  # The model gave this answer on an earlier occasion.


AgentEvent = (
    Text
    | Thinking
    | ToolCall
    | Approval
    | Answered
    | ToolResult
    | Retrying
    | Compacting
    | Rang
    | ServerFault
    | TeammateNews
    | Lookup
    | ModelCall
    | Result
)
Emit = Callable[[AgentEvent], None]
