"""The launcher and autostart entries of freedesktop.org."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

from sayso.platform.launcher import APP_ID, SUMMARY, own_command, own_program
from sayso_assets import FOLDER

_INTRODUCTION = "X-Sayso-Introduction=true"  # Tells Sayso's own hidden entry from one that the user has hidden.


class LinuxLauncher:
    def __init__(self) -> None:
        self._entry = platformdirs.user_data_path() / "applications" / f"{APP_ID}.desktop"
        self._autostart = platformdirs.user_config_path() / "autostart" / f"{APP_ID}.desktop"
        folders = platformdirs.site_data_dir(multipath=True).split(os.pathsep)
        entries = (Path(folder, "applications", self._entry.name) for folder in folders)
        self._packaged = next(filter(os.path.exists, entries), None)

    def exists(self) -> bool:
        """The user's entry, even a hidden one, takes the place of a package's."""
        return _is_on(self._packaged if self._packaged and not self._entry.exists() else self._entry)

    def add(self) -> None:
        _write(self._entry)

    def introduce(self) -> None:
        """The portals know an app only by an entry. This one shows in no menu, and gives way to a package's."""
        if not (self._packaged or self._entry.exists()):
            _write(self._entry, "NoDisplay=true", _INTRODUCTION)
        elif self._packaged and _INTRODUCTION in _read(self._entry):
            self._entry.unlink()

    def starts_at_login(self) -> bool:
        return _is_on(self._autostart)

    def start_at_login(self, on: bool) -> None:
        if on:
            _write(self._autostart)
        else:
            self._autostart.unlink(missing_ok=True)


def _is_on(entry: Path) -> bool:
    """Desktops switch an entry off in place. One for an installation that has since moved is as good as none."""
    text = _read(entry)
    is_off = re.search(r"^((Hidden|NoDisplay) *= *true|X-GNOME-Autostart-enabled *= *false)", text, re.M)
    program = re.search(r"^TryExec=(.*)", text, re.M)
    return bool(text) and not is_off and (not program or bool(shutil.which(program[1].replace("\\\\", "\\"))))


def _read(entry: Path) -> str:
    with suppress(OSError):
        return entry.read_text(encoding="utf-8", errors="replace")
    return ""


def _write(entry: Path, *more: str) -> None:
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Sayso",
        "GenericName=Voice Assistant",
        f"Comment={SUMMARY}",
        f"Exec={' '.join(map(_quoted, own_command()))}",
        f"TryExec={own_program()}",
        f"Icon={FOLDER / 'icon.svg'}",
        "Categories=Utility;",
        "Keywords=voice;speech;dictation;assistant;",
        "StartupNotify=false",
        "StartupWMClass=Sayso",
        *more,
    ]
    entry.parent.mkdir(parents=True, exist_ok=True)
    entry.write_text("".join(line.replace("\\", "\\\\") + "\n" for line in lines), encoding="utf-8")


def _quoted(word: str) -> str:
    plain = word.replace("%", "%%")
    return plain if re.fullmatch(r"[\w/.=+-]+", word) else '"' + re.sub(r'(["`$\\])', r"\\\1", plain) + '"'
