"""A tool is a typed function with a docstring. Its schema, risk and phrases sit with it."""

import hashlib
import inspect
import json
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_type_hints

import msgspec

from sayso_agent.changes import Changes
from sayso_agent.conversation import Conversation
from sayso_agent.errors import ToolError
from sayso_agent.events import Usage
from sayso_agent.history import Image
from sayso_agent.journal import Journal
from sayso_agent.store import Store
from sayso_agent.surroundings import Surroundings
from sayso_agent.trust import Question

if TYPE_CHECKING:
    from sayso_agent.execution import Turn

COMPLETES = "completes_request"

Arguments = dict[str, Any]
Learns = Literal["never", "known text", "any text"]
Filled = Annotated[str, msgspec.Meta(pattern=r"\S")]


@dataclass(frozen=True)
class Scene:
    """What can be looked at without doing anything."""

    store: Store
    surroundings: Surroundings

    @property
    def now(self) -> datetime:
        return self.surroundings.now()


@dataclass(frozen=True)
class Context(Scene):
    request: str  # The user's own words. A teammate or the researcher has none.
    turn: "Turn"
    changes: Changes
    journal: Journal
    tools: Mapping[str, "Tool"]
    # What `question` looked up, so that `run` acts on the very thing that was asked about.
    found: dict[str, Any] = field(default_factory=dict)

    @property
    def conversation(self) -> Conversation:
        return self.turn.conversation


@dataclass(frozen=True)
class Outcome:
    text: str  # What really happened, in short words that can stand as the reply.
    ok: bool = True
    final: bool = True  # False if the model should see it before the turn ends.
    summary: str = ""  # Shown in place of a text that is only for the model, such as a file's contents.
    images: Sequence[Image] = ()
    usage: Usage = field(default_factory=Usage)  # What it cost, if it used a model itself.

    def __post_init__(self) -> None:
        # A file's name need not be text, and could then be neither saved nor sent.
        for name in ("text", "summary"):
            object.__setattr__(self, name, getattr(self, name).encode(errors="replace").decode())


# An async tool may give this in place of an outcome: a change to the store, to commit with its journal row.
Commit = Callable[[], Outcome]


@dataclass(frozen=True)
class Phrases:
    """`arguments` turns the words in a template's slots into a call's arguments, or None where it has a doubt."""

    templates: Sequence[str] = ()
    arguments: Callable[[Scene, dict[str, str]], Arguments | None] = lambda _, slots: slots


@dataclass(frozen=True)
class Tool:
    """`run` takes a `Context` first. A plain function may touch only the store; any other must be async.

    `question` takes the same arguments, and says what to ask the user first, if anything.

    `learns` says how far the cache may take the model's calls: "any text" is only for a tool whose mistakes are
    harmless or can be undone. `names` gives the live set that an argument is one of, and `takes` says whether
    values that the model has not seen are clear enough to act on.
    """

    run: Callable[..., Any]
    reads_only: bool = False
    journalled: bool = True
    phrases: Sequence[Phrases] = ()
    question: Callable[..., Question | Awaitable[Question | None] | None] | None = None
    vocabulary: Callable[[Scene], list[str]] = lambda _: []
    learns: Learns = "known text"
    names: Mapping[str, Callable[[Scene], Iterable[str]]] = field(default_factory=dict)
    takes: Callable[[Scene, Arguments], bool] = lambda *_: True

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((self.run.__doc__ or "").split())

    @property
    def is_local(self) -> bool:
        return not inspect.iscoroutinefunction(self.run)

    @cached_property
    def schema(self) -> dict[str, Any]:
        """As offered to the model, with the argument that the tool never sees."""
        schema = self._own_schema()
        completes = {"type": "string", "enum": ["no", "yes", "standalone"]}
        return schema | {"type": "object", "properties": {**schema.get("properties", {}), COMPLETES: completes}}

    @cached_property
    def fingerprint(self) -> str:
        """What was learned about the tool holds for as long as this does."""
        return hashlib.sha256(json.dumps(self._identity(), sort_keys=True).encode()).hexdigest()[:8]

    def validate(self, arguments: Arguments) -> Arguments:
        given = {name: value for name, value in arguments.items() if value is not None}
        try:
            return msgspec.structs.asdict(msgspec.convert(given, self._shape, strict=False))
        except msgspec.ValidationError as error:
            raise ToolError(f"The arguments of {self.name} are wrong: {error}") from error

    def _identity(self) -> object:
        return self.schema

    def _own_schema(self) -> dict[str, Any]:
        schema = msgspec.json.schema(self._shape)["$defs"][self.name]
        properties = {name: _terse(field) for name, field in schema["properties"].items()}
        return {"properties": properties, "required": schema["required"]}

    @cached_property
    def _shape(self) -> type[msgspec.Struct]:
        types = get_type_hints(self.run, include_extras=True)
        _, *parameters = inspect.signature(self.run).parameters.values()
        fields = [(p.name, types[p.name], msgspec.NODEFAULT if p.default is p.empty else p.default) for p in parameters]
        return msgspec.defstruct(self.name, fields, kw_only=True, forbid_unknown_fields=True)


def _terse(schema: dict[str, Any]) -> dict[str, Any]:
    """Without what every request would pay for and no model needs. Some servers refuse an unanchored pattern."""
    kept = {key: value for key, value in schema.items() if key != "pattern" and (key != "default" or value)}
    return kept | ({"items": _terse(kept["items"])} if "items" in kept else {})


def tool(**traits: Any) -> Callable[[Callable[..., Any]], Tool]:
    return lambda run: Tool(run, **traits)


def tools_in(*modules: ModuleType) -> list[Tool]:
    return [value for module in modules for value in vars(module).values() if isinstance(value, Tool)]
