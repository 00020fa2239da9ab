"""A caller's plain Python functions as tools."""

import asyncio
import inspect
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, get_type_hints

import msgspec

from sayso.embedding.failure import misuse
from sayso_agent.tools.replies import clipped
from sayso_agent.tools.tool import COMPLETES, Context, Outcome, Tool
from sayso_agent.trust import Question

_SHORT = 300
_CONTEXT = inspect.Parameter("_sayso_context", inspect.Parameter.POSITIONAL_ONLY)


@dataclass(frozen=True)
class Function:
    """A function that `asks` needs approval for each call. Only one that `reads_only` is learned by the cache."""

    call: Callable[..., Any]
    _: KW_ONLY
    asks: bool = False
    reads_only: bool = False
    name: str = ""


class _FunctionTool(Tool):
    def _identity(self) -> object:
        """Programs share the cache, and may use one name for different functions."""
        return [self.schema, self.description]

    def _own_schema(self) -> dict[str, Any]:
        """With the types that its parameters refer to, such as dataclasses and enums."""
        definitions = msgspec.json.schema(self._shape)["$defs"]
        del definitions[self.name]
        return super()._own_schema() | ({"$defs": definitions} if definitions else {})


async def call_aside(function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Any:
    """A plain function runs on another thread, so that it holds up neither the time limit nor other turns."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments, **named)
    value = await asyncio.to_thread(function, *arguments, **named)
    return await value if inspect.isawaitable(value) else value


def tool_of(given: Function | Callable[..., Any]) -> Tool:
    function = given if isinstance(given, Function) else Function(given)
    source = function.call.func if isinstance(function.call, partial) else function.call
    name = function.name or getattr(source, "__name__", "")
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
        remedy = "Give it one of up to 64 letters, digits and _: `Function(f, name=...)`."
        raise misuse(f"{function.call!r} has no name that a tool may have.", remedy)

    async def run(_: Context, /, **arguments: Any) -> Outcome:
        return _outcome(name, await call_aside(function.call, **arguments))

    def question(_: Context, /, **arguments: Any) -> Question:
        return Question(f"Run {name}?", msgspec.json.format(_as_json(arguments)))

    run.__name__, run.__doc__ = name, inspect.getdoc(source) or name.replace("_", " ")
    tool = _FunctionTool(
        run,
        reads_only=function.reads_only,
        question=question if function.asks else None,
        learns="known text" if function.reads_only else "never",  # What it changes, Sayso cannot undo.
    )
    try:
        parameters = _parameters(function.call)
        hints = get_type_hints(source if inspect.isroutine(source) else type(source).__call__, include_extras=True)
        run.__annotations__ = {parameter.name: hints.get(parameter.name, Any) for parameter in parameters}
        vars(run)["__signature__"] = inspect.Signature([_CONTEXT, *parameters])
        _ = tool.schema
    except (TypeError, ValueError, NameError) as error:
        remedy = "Give it named parameters whose types JSON can carry, such as str, int, list[str] or a dataclass."
        raise misuse(f"The function {name} cannot be a tool: {error}.", remedy) from error
    return tool


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those that the model may fill: not what a `partial` has already fixed."""
    fixed = function.keywords if isinstance(function, partial) else {}
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name not in fixed]
    for each in parameters:
        if each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) or each.name == COMPLETES:
            raise TypeError(f"it takes {each}")
    return parameters


def _outcome(name: str, value: object) -> Outcome:
    """Only a few plain words can stand as the reply. The model is shown anything else."""
    if isinstance(value, str) and 0 < len(value.strip()) <= _SHORT:
        return Outcome(value)
    text = value if isinstance(value, str) else "" if value is None else _as_json(value)
    return Outcome(clipped(text) or "It ran, and gave nothing back.", final=False, summary=f"Ran {name}.")


def _as_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()
