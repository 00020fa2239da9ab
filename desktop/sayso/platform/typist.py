"""What dictation needs of the system, and the backend that fits this desktop."""

import asyncio
import sys
import time
from collections.abc import Callable, Mapping
from typing import Protocol

from sayso.errors import SaysoError
from sayso.platform.display import session_kind

_KEYS_UP_S = 10
_CHECK_S = 0.01


class Typist(Protocol):
    """Each raises `SaysoError` where it cannot be done. Keys go out only once the user's own are up."""

    async def check(self) -> str:
        """Says how it would type, and types nothing."""

    async def type(self, line: str) -> bool:
        """Gives False, and types nothing, if the line can only be pasted."""

    async def paste(self) -> None:
        """Presses the keys for it."""


def system_typist(environment: Mapping[str, str]) -> Typist:
    if sys.platform == "win32":
        from sayso.platform.typist_windows import WindowsTypist

        return WindowsTypist()
    match session_kind(environment):
        case "darwin":
            from sayso.platform.typist_macos import MacTypist

            return MacTypist()
        case "wayland":
            from sayso.platform.typist_wayland import WaylandTypist

            return WaylandTypist(environment)
        case "x11":
            from sayso.platform.typist_x11 import X11Typist

            return X11Typist()
    raise cannot_type("There is no desktop to type into.", "Run Sayso on a desktop.")


async def wait_for_keys(are_down: Callable[[], object]) -> None:
    """With Alt still down, each letter would be a shortcut."""
    deadline = time.monotonic() + _KEYS_UP_S
    while are_down():
        if time.monotonic() > deadline:
            raise cannot_type("A key was still held down.", "Let go of the keys after dictating.")
        await asyncio.sleep(_CHECK_S)


def cannot_type(cause: str, remedy: str) -> SaysoError:
    return SaysoError("cannot_type", cause, remedy)
