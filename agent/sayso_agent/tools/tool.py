"""A tool is a typed function with a docstring. Its schema, risk and phrases sit with it."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_type_hints

import msgspec

from sayso_agent.changes import Changes
from sayso_agent.errors import ToolError
from sayso_agent.journal import Journal
from sayso_agent.store import Store

COMPLETES = "completes_request"

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Context:
    store: Store
    changes: Changes
    journal: Journal


@dataclass(frozen=True)
class Outcome:
    text: str  # What really happened, in short words that can stand as the reply.
    ok: bool = True
    final: bool = True  # False if the model should see it before the turn ends.


@dataclass(frozen=True)
class Question:
    text: str
    detail: str


@dataclass(frozen=True)
class Phrases:
    """`arguments` turns the words in a template's slots into a call's arguments, or None where it has a doubt."""

    templates: Sequence[str] = ()
    arguments: Callable[[Store, dict[str, str]], Arguments | None] = lambda _, slots: slots


@dataclass(frozen=True)
class Tool:
    """`run` takes a `Context` first. A plain function may touch only the store; any other must be async."""

    run: Callable[..., Any]
    reads_only: bool = False
    phrases: Phrases = field(default_factory=Phrases)
    question: Callable[[Context, Arguments], Question | None] = lambda *_: None
    vocabulary: Callable[[Store], list[str]] = lambda _: []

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
        schema: dict[str, Any] = msgspec.json.schema(self._shape)["$defs"][self.name]
        del schema["title"]
        schema["properties"][COMPLETES] = {"type": "string", "enum": ["no", "yes", "standalone"]}
        return schema

    def validate(self, arguments: Arguments) -> Arguments:
        try:
            return msgspec.structs.asdict(msgspec.convert(arguments, self._shape, strict=False))
        except msgspec.ValidationError as error:
            raise ToolError(f"The arguments of {self.name} are wrong: {error}") from error

    @cached_property
    def _shape(self) -> type[msgspec.Struct]:
        types = get_type_hints(self.run, include_extras=True)
        _, *parameters = inspect.signature(self.run).parameters.values()
        fields = [(p.name, types[p.name], msgspec.NODEFAULT if p.default is p.empty else p.default) for p in parameters]
        return msgspec.defstruct(self.name, fields, kw_only=True, forbid_unknown_fields=True)


def tool(**traits: Any) -> Callable[[Callable[..., Any]], Tool]:
    return lambda run: Tool(run, **traits)
