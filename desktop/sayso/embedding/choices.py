"""What a program may choose for its assistant, checked and put in the pipeline's terms."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import msgspec

from sayso.assembly import Options
from sayso.embedding.failure import misuse
from sayso.embedding.functions import Function, tool_of
from sayso.mcp_file import config_of
from sayso.settings import Sources
from sayso_agent.conversation import new_id
from sayso_agent.events import Approval
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.trust import Verdict

Decide = Callable[[Approval], bool | Verdict | Awaitable[bool | Verdict]]


@dataclass(kw_only=True, eq=False, repr=False)
class Choices:
    conversation: str = field(default_factory=new_id)
    workspace: str | os.PathLike[str] | None = None
    model: str = ""
    tools: Iterable[str] | None = None
    functions: Iterable[Function | Callable[..., Any]] = ()
    mcp_servers: Mapping[str, Mapping[str, Any]] | None = None
    timeout: float | None = None
    approve: Literal["no", "yes", "ask"] | Decide = "no"
    environment: Iterable[str] | Mapping[str, str] | None = None
    env_file: str | os.PathLike[str] | None = None
    cache: bool = True


def sources_of(choices: Choices) -> Sources:
    return Sources(
        {"model": choices.model} if choices.model else {},
        Path(choices.env_file).absolute() if choices.env_file else None,
    )


def options_of(choices: Choices) -> Options:
    if not (callable(choices.approve) or choices.approve in ("no", "yes", "ask")):
        raise misuse(f"approve cannot be {choices.approve!r}.", 'It takes "no", "yes", "ask" or a function.')
    if choices.timeout is not None and not choices.timeout > 0:
        raise misuse(f"timeout cannot be {choices.timeout!r}.", "Give a number of seconds above 0.")
    extra = [tool_of(function) for function in choices.functions]
    return Options(
        tools=None if choices.tools is None else [*_names(choices.tools), *(tool.name for tool in extra)],
        use_cache=choices.cache,
        conversation=choices.conversation or new_id(),
        timeout_s=choices.timeout,
        workspace=Path(choices.workspace) if choices.workspace else None,
        approve=choices.approve if isinstance(choices.approve, str) else "ask",
        extra_tools=extra,
        servers=None if choices.mcp_servers is None else [*_servers(choices.mcp_servers, sources_of(choices))],
        environment=None if choices.environment is None else _variables(choices.environment),
    )


def decider(choices: Choices) -> Decide:
    return choices.approve if callable(choices.approve) else _ask_at_terminal


def verdict_of(answer: object) -> Verdict:
    """Only `True` is a yes: the "no" that `input` returns is truthy."""
    return answer if isinstance(answer, Verdict) else Verdict(answer is True)


def _ask_at_terminal(approval: Approval) -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{approval.question}\n{approval.detail}\nAllow? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _names(given: Iterable[str]) -> list[str]:
    return [name.strip() for name in (given.split(",") if isinstance(given, str) else given) if name.strip()]


def _variables(given: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        return dict(given)
    return {name: os.environ[name] for name in _names(given) if name in os.environ}


def _servers(entries: Mapping[str, Mapping[str, Any]], sources: Sources) -> Iterator[ServerConfig]:
    for name, entry in entries.items():
        try:
            config = config_of(name, msgspec.to_builtins(dict(entry), enc_hook=os.fspath), sources)
        except (ValueError, TypeError) as error:
            remedy = "Describe it as in mcp.json, with either a command or a url."
            raise misuse(f"The MCP server {name} is described wrongly: {error}.", remedy) from error
        if config:
            yield config
