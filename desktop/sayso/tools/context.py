"""The tools that reach into the desktop."""

from collections.abc import Mapping

from sayso.tools.clipboard import Clipboard, clipboard_tools
from sayso_agent.tools.tool import Tool


def desktop_tools(clipboard: Clipboard, environment: Mapping[str, str]) -> list[Tool]:
    return clipboard_tools(clipboard)
