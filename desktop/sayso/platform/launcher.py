"""Sayso's entry in the system's launcher, and starting it at login."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from sayso import paths
from sayso.errors import SaysoError

APP_ID = "app.sayso.Sayso"
SUMMARY = "Hold a key, speak, and it happens"


class Launcher(Protocol):
    def exists(self) -> bool: ...
    def add(self) -> None: ...
    def starts_at_login(self) -> bool: ...
    def start_at_login(self, on: bool) -> None: ...


def has_launcher() -> bool:
    return _launcher().exists()


def add_launcher() -> None:
    with _explained("add Sayso to the launcher"):
        _launcher().add()


def starts_at_login() -> bool:
    return _launcher().starts_at_login()


def start_at_login(on: bool) -> None:
    with _explained("change what starts at login"):
        _launcher().start_at_login(on)


def is_packaged() -> bool:
    """Whether this is the program from an installer, and not a Python that has Sayso installed."""
    return getattr(sys, "frozen", False)


def own_program() -> Path:
    """On Windows, the twin that opens no console."""
    program = Path(sys.executable)
    return program.with_name("saysow.exe" if is_packaged() else "pythonw.exe") if sys.platform == "win32" else program


def own_command(*arguments: str) -> list[str]:
    """Runs this very installation, from a desktop that has neither its PATH nor its variables."""
    has_home = sys.platform != "win32" and os.environ.get("SAYSO_HOME")
    home = ["env", f"SAYSO_HOME={paths.config_folder()}"] if has_home else []
    module = [] if is_packaged() else ["-P", "-m", "sayso"]
    env_file = None if arguments else os.environ.get("SAYSO_ENV_FILE")
    keys = ["--env-file", str(Path(env_file).absolute())] if env_file else []
    return [*home, str(own_program()), *module, *arguments, *keys]


def _launcher() -> Launcher:
    if sys.platform == "win32":
        from sayso.platform.launcher_windows import WindowsLauncher

        return WindowsLauncher()
    if sys.platform == "darwin":
        from sayso.platform.launcher_macos import MacLauncher

        return MacLauncher()
    from sayso.platform.launcher_linux import LinuxLauncher

    return LinuxLauncher()


@contextmanager
def _explained(aim: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = f"Check the permissions of {error.filename or 'your home folder'}."
        raise SaysoError("launcher_failed", f"Cannot {aim}: {error.strerror}.", remedy) from error
