"""The launcher and autostart entries of freedesktop.org."""

import re
from contextlib import suppress
from pathlib import Path

import platformdirs

from sayso.platform.launcher import APP_ID, SUMMARY, own_command
from sayso_assets import FOLDER


class LinuxLauncher:
    def __init__(self) -> None:
        self._entry = platformdirs.user_data_path() / "applications" / f"{APP_ID}.desktop"
        self._autostart = platformdirs.user_config_path() / "autostart" / f"{APP_ID}.desktop"

    def exists(self) -> bool:
        return _is_on(self._entry)

    def add(self) -> None:
        _write(self._entry)

    def introduce(self) -> None:
        """The portals know an app only by an entry. This one shows in no menu."""
        if not self._entry.exists():
            _write(self._entry, "NoDisplay=true")

    def starts_at_login(self) -> bool:
        return _is_on(self._autostart)

    def start_at_login(self, on: bool) -> None:
        if on:
            _write(self._autostart)
        else:
            self._autostart.unlink(missing_ok=True)


def _is_on(entry: Path) -> bool:
    """Desktops switch an entry off in place. One for an installation that has since moved is as good as none."""
    with suppress(OSError):
        text = entry.read_text(encoding="utf-8", errors="replace")
        is_off = re.search(r"^((Hidden|NoDisplay) *= *true|X-GNOME-Autostart-enabled *= *false)", text, re.M)
        program = re.search(r"^TryExec=(.*)", text, re.M)
        return not is_off and (not program or Path(program[1].replace("\\\\", "\\")).exists())
    return False


def _write(entry: Path, *more: str) -> None:
    command = own_command()
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        "Name=Sayso",
        "GenericName=Voice Assistant",
        f"Comment={SUMMARY}",
        f"Exec={' '.join(map(_quoted, command))}",
        f"TryExec={command[command.index('-P') - 1]}",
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
