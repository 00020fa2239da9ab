"""`sayso vscode install`."""

import asyncio
from argparse import Namespace

from sayso.cli.options import sources_of
from sayso.errors import SaysoError
from sayso.tools.vscode_link import install_companion
from sayso_agent.errors import ToolError


def install(arguments: Namespace) -> int:
    try:
        asyncio.run(install_companion(sources_of(arguments).child_environment()))
    except ToolError as error:
        raise SaysoError("vscode_failed", str(error), "Check that `code --version` works in this terminal.") from error
    print("The companion extension is installed. Reload any VS Code window that is open.")
    return 0
