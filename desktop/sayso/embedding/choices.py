"""What a program may choose for its assistant, checked and put in the pipeline's terms."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from sayso.assembly import Options
from sayso.embedding.failure import misuse
from sayso.embedding.functions import Function, tool_of
from sayso.settings import Sources
from sayso_agent.conversation import new_id
from sayso_agent.events import Approval
from sayso_agent.mcp.config import ServerConfig
from sayso_agent.trust import Verdict

Decide = Callable[[Approval], bool | Verdict | Awaitable[bool | Verdict]]

_SERVER_FIELDS = ("command", "args", "env", "cwd", "url", "headers")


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
        servers=None if choices.mcp_servers is None else [_server(*entry) for entry in choices.mcp_servers.items()],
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


def _server(name: str, entry: Mapping[str, Any]) -> ServerConfig:
    remedy = f"It needs either a command or a url, and takes only {', '.join(_SERVER_FIELDS)}."
    if entry.keys() - _SERVER_FIELDS or ("command" in entry) == ("url" in entry):
        raise misuse(f"The MCP server {name} is described wrongly.", remedy)
    try:
        config = msgspec.convert(msgspec.to_builtins({**entry, "name": name}, enc_hook=os.fspath), ServerConfig)
    except (msgspec.ValidationError, TypeError) as error:
        raise misuse(f"The MCP server {name} is described wrongly: {error}.", remedy) from error
    return replace(config, secrets=tuple(filter(None, (v.removeprefix("Bearer ") for v in config.headers.values()))))
