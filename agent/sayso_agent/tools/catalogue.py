"""Every built-in tool, and choosing among them by name."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from sayso_agent.errors import AgentError
from sayso_agent.tools import lists, undo
from sayso_agent.tools.tool import Tool

BUILT_IN = [value for module in (lists, undo) for value in vars(module).values() if isinstance(value, Tool)]


def select(tools: Sequence[Tool], patterns: Sequence[str]) -> list[Tool]:
    """The tools that match one of these names or globs."""
    for pattern in patterns:
        if not any(fnmatchcase(tool.name, pattern) for tool in tools):
            names = ", ".join(sorted(tool.name for tool in tools))
            raise AgentError("unknown_tool", f"No tool matches “{pattern}”.", f"Choose from: {names}.")
    return [tool for tool in tools if any(fnmatchcase(tool.name, pattern) for pattern in patterns)]
