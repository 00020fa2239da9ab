"""What the loop needs of a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sayso_agent.events import Emit, Usage
from sayso_agent.history import Entry, Replied
from sayso_agent.tools.tool import Tool


@dataclass(frozen=True)
class Request:
    system: Sequence[str]  # The parts that change least come first.
    current: Sequence[Entry]
    earlier: Sequence[Sequence[Entry]] = ()  # Past turns.
    tools: Sequence[Tool] = ()
    hosted: Sequence[str] = ()  # Tools that the provider runs itself.
    shape: dict[str, Any] | None = None  # A JSON Schema for the reply.


@dataclass(frozen=True)
class Reply:
    entry: Replied  # Its calls are whole, and meant to be run.
    usage: Usage
    paused: bool = False  # The model wants it sent back as it is, to carry on.


class Model(Protocol):
    name: str
    provider: str  # As traces name it, in `gen_ai.provider.name`.
    context_tokens: int  # The best that is known so far.

    async def check(self) -> None:
        """Raises `AgentError` if no request could be made, such as for want of a key."""

    async def prepare(self) -> None:
        """Loads what a request needs. It never fails: the request reports the fault."""

    async def connect(self) -> None:
        """Opens a connection for the request that is about to come. It never fails either."""

    async def reply(self, request: Request, show: Callable[[str], None], emit: Emit) -> Reply: ...

    async def close(self) -> None: ...
