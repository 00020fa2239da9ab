"""Reaching VS Code: its `code` command, its record of projects, and the companion extension."""

import asyncio
import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from sayso import paths
from sayso_agent.errors import ToolError
from sayso_agent.processes import run_program
from sayso_assets import FOLDER

_COMMANDS = ("code", "code-insiders", "codium", "code-server")
_MAC_COMMAND = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code"
_PROFILES = ("Code", "Code - Insiders", "VSCodium")
_TIMEOUT_S = 10


async def run_code(environment: Mapping[str, str], *arguments: str) -> None:
    found = (shutil.which(name, path=environment.get("PATH")) for name in (*_COMMANDS, _MAC_COMMAND))
    if not (command := next(filter(None, found), None)):
        raise ToolError("VS Code's `code` command is not installed.")
    # There it is a batch file, which would read these as its own syntax.
    if sys.platform == "win32" and any(set(argument) & set('&|<>^%"!') for argument in arguments):
        raise ToolError("That name has a character that cannot be passed to VS Code.")
    done = await run_program([command, *arguments], environment, 60)
    if done.status != 0:
        raise ToolError(f"VS Code failed: {done.output.strip()[-400:]}")


def recent_projects() -> list[Path]:
    """The latest first."""
    from urllib.request import url2pathname

    profiles = [platformdirs.user_config_path(name, appauthor=False, roaming=True) for name in _PROFILES]
    records = [record for profile in profiles for record in profile.glob("User/workspaceStorage/*/workspace.json")]
    projects = []
    for record in sorted(records, key=lambda record: record.parent.stat().st_mtime, reverse=True):
        with suppress(OSError, ValueError, KeyError):
            saved = json.loads(record.read_bytes())
            address = urlsplit(saved.get("folder") or saved["workspace"])
            if address.scheme == "file" and (path := Path(url2pathname(address.path))).exists():
                projects.append(path)
    return list(dict.fromkeys(projects))


async def install_companion(environment: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "sayso.vsix")
        with zipfile.ZipFile(package, "w") as archive:
            for file in (FOLDER / "vscode").iterdir():
                archive.write(file, f"extension/{file.name}")
            archive.writestr("extension/place.json", json.dumps(str(_cards())))
        await run_code(environment, "--install-extension", str(package), "--force")


def has_companion() -> bool:
    return bool(_windows())


async def tell(command: str, **arguments: object) -> Any:
    """Tells the window that last had the focus."""
    for window in _windows():
        with suppress(ConnectionError, FileNotFoundError):
            async with asyncio.timeout(_TIMEOUT_S):
                reader, writer = await asyncio.open_connection("127.0.0.1", window["port"], limit=2**22)
                try:
                    writer.write(
                        json.dumps({"token": window["token"], "command": command, **arguments}).encode() + b"\n"
                    )
                    reply = json.loads(await reader.readline())
                finally:
                    writer.close()
            if "error" in reply:
                raise ToolError(f"VS Code: {reply['error']}")
            return reply.get("result")
    raise ToolError("That needs VS Code to be open, with Sayso's companion: install it with `sayso vscode install`.")


def _cards() -> Path:
    return paths.data_folder() / "vscode"


def _windows() -> list[dict[str, Any]]:
    import psutil

    windows = []
    for card in _cards().glob("*.json"):
        with suppress(OSError, ValueError):
            if psutil.pid_exists(int(card.stem)):
                windows.append(json.loads(card.read_bytes()))
            else:
                card.unlink()
    return sorted(windows, key=lambda window: -window["focused"])
