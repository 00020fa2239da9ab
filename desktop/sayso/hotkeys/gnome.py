"""The hotkeys as GNOME's own custom shortcuts, for the versions before 48, which have no portal for them."""

import ast
import os
import re
import shlex
import subprocess
from contextlib import suppress

from sayso.errors import SaysoError
from sayso.hotkeys.chords import Chord, Shortcut, chords_of
from sayso.platform.launcher import own_command
from sayso.settings import Settings, Sources

_SCHEMA = "org.gnome.settings-daemon.plugins.media-keys"
_FOLDER = "/org/gnome/settings-daemon/plugins/media-keys/custom-keybindings"
_MODIFIERS = {"ctrl": "<Control>", "alt": "<Alt>", "shift": "<Shift>", "super": "<Super>"}


def is_gnome() -> bool:
    return "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")


def register_shortcuts(settings: Settings) -> None:
    """The user's other shortcuts stay. Doing it again brings Sayso's up to date."""
    chords, faults = chords_of(settings)
    if faults:
        raise next(iter(faults.values()))
    for shortcut, chord in chords.items():
        command = shlex.join(own_command(shortcut.command))
        entry = {"name": f"Sayso: {shortcut.purpose}", "command": command, "binding": _accelerator(chord)}
        for key, value in entry.items():
            _gsettings("set", _entry(shortcut), key, repr(value))
    others = [path for path in _listed() if path not in map(_path, Shortcut)]
    wanted = [*others, *map(_path, chords)]
    _gsettings("set", _SCHEMA, "custom-keybindings", repr(wanted))
    if _listed() != wanted:  # With no settings service to write to, gsettings still reports success.
        raise _refused("it did not keep them")


def registered_shortcuts() -> dict[Shortcut, str]:
    """The chord that GNOME has for each."""
    with suppress(SaysoError):
        listed = _listed()
        bindings = {name: _value(_entry(name), "binding") for name in Shortcut if _path(name) in listed}
        return {name: re.sub(r"<(\w+)>", r"\1+", str(binding)).title() for name, binding in bindings.items() if binding}
    return {}


def _accelerator(chord: Chord) -> str:
    return "".join([*map(_MODIFIERS.__getitem__, chord.modifiers), chord.keysym_name])


def _path(shortcut: Shortcut) -> str:
    return f"{_FOLDER}/sayso-{shortcut.command}/"


def _entry(shortcut: Shortcut) -> str:
    return f"{_SCHEMA}.custom-keybinding:{_path(shortcut)}"


def _listed() -> list[str]:
    return list(_value(_SCHEMA, "custom-keybindings"))


def _value(schema: str, key: str) -> str | list[str]:
    value: str | list[str] = ast.literal_eval(_gsettings("get", schema, key).removeprefix("@as "))
    return value


def _gsettings(*arguments: str) -> str:
    environment = Sources({}, None).child_environment()
    try:
        done = subprocess.run(["gsettings", *arguments], capture_output=True, text=True, env=environment, timeout=10)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _refused("gsettings could not be run") from error
    if done.returncode:
        raise _refused(done.stderr.strip())
    return done.stdout.strip()


def _refused(cause: str) -> SaysoError:
    remedy = f"In GNOME's Settings, under Keyboard, add a custom shortcut for `{shlex.join(own_command('toggle'))}`."
    return SaysoError("no_hotkey", f"The shortcuts could not be added to GNOME: {cause}.", remedy)
