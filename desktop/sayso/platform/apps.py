"""The installed apps, and starting things as the desktop would."""

import configparser
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from sayso_agent.errors import ToolError

_FAILS_WITHIN_S = 0.15


@dataclass(frozen=True)
class InstalledApp:
    name: str
    kind: str  # Such as "Web Browser".
    file: Path
    command: str = ""
    in_terminal: bool = False


def installed_apps(environment: Mapping[str, str]) -> list[InstalledApp]:
    """Those that the user installed come first."""
    home = Path.home()
    if sys.platform == "win32":
        roots = filter(None, (environment.get("APPDATA"), environment.get("PROGRAMDATA")))
        folders = [Path(root, "Microsoft/Windows/Start Menu/Programs") for root in roots]
    elif sys.platform == "darwin":
        folders = [home / "Applications", Path("/Applications"), Path("/System/Applications")]
    else:
        shared = (environment.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
        folders = [
            Path(root, "applications") for root in (environment.get("XDG_DATA_HOME") or home / ".local/share", *shared)
        ]
    return _scan(tuple((folder, folder.stat().st_mtime_ns) for folder in folders if folder.is_dir()))


def launch(app: InstalledApp, environment: Mapping[str, str]) -> None:
    if not app.command:
        open_with_default(str(app.file), environment)
        return
    words = [word.replace("%%", "%") for word in shlex.split(app.command) if not (len(word) == 2 and word[0] == "%")]
    detach(["x-terminal-emulator", "-e", *words] if app.in_terminal else words, environment)


def open_with_default(target: str, environment: Mapping[str, str]) -> None:
    """`target` is an absolute path or an address, and so never reads as an option."""
    opener = {"win32": ["rundll32", "url.dll,FileProtocolHandler"], "darwin": ["open"]}.get(sys.platform, ["xdg-open"])
    detach([*opener, target], environment)


def detach(command: Sequence[str], environment: Mapping[str, str]) -> None:
    """Starts a program that outlives Sayso. It waits a moment, so as not to report a failure as a success."""
    if not (program := shutil.which(command[0], path=environment.get("PATH"))):
        raise ToolError(f"{command[0]} is not installed.")
    silent = subprocess.DEVNULL
    process = subprocess.Popen(
        [program, *command[1:]], stdin=silent, stdout=silent, stderr=silent, env=environment, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):
        if status := process.wait(_FAILS_WITHIN_S):
            raise ToolError(f"{Path(program).name} failed with status {status}.")


@lru_cache(1)
def _scan(folders: tuple[tuple[Path, int], ...]) -> list[InstalledApp]:
    pattern = {"win32": "**/*.lnk", "darwin": "*.app"}.get(sys.platform, "**/*.desktop")
    files: dict[str, Path] = {}
    for folder, _ in folders:
        for file in sorted([*folder.glob(pattern), *folder.glob("Utilities/*.app")]):
            files.setdefault(file.name, file)  # The user's own entry overrides the system's, even to hide it.
    return list({app.name: app for file in files.values() for app in _read(file)}.values())


def _read(file: Path) -> Iterator[InstalledApp]:
    if file.suffix != ".desktop":
        if "uninstall" not in file.stem.casefold():
            yield InstalledApp(file.stem, "", file)
        return
    parser = configparser.RawConfigParser(strict=False, delimiters=["="])
    with suppress(OSError, ValueError, KeyError, configparser.Error):
        # Translations are most of each file, and of the time that it takes to parse.
        lines = file.read_text(encoding="utf-8-sig").splitlines()
        parser.read_file(line for line in lines if "]=" not in line)
        entry = parser["Desktop Entry"]
        if entry["Type"] == "Application" and not (entry.getboolean("NoDisplay") or entry.getboolean("Hidden")):
            command = entry["Exec"].replace("\\\\", "\\")
            yield InstalledApp(
                entry["Name"], entry.get("GenericName", ""), file, command, entry.getboolean("Terminal", False)
            )
