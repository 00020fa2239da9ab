"""The child process that watches the keyboard. It reads its chords, and writes only their presses, as JSON lines."""

import importlib
import json
import os
import sys
import threading
from typing import Any, Protocol

from sayso.hotkeys.matcher import Matcher


class System(Protocol):
    def is_trusted(self) -> bool: ...

    def code_of(self, key: str) -> int | None:
        """Of a `Chord`'s key."""

    def listener(self, matcher: Matcher) -> Any:
        """One of pynput's."""


def main() -> None:
    chords = json.loads(sys.stdin.readline())
    try:
        name = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "xorg")
        system: System = importlib.import_module(f"sayso.hotkeys.hook_{name}")
    except ImportError as error:
        _tell(fault=str(error).partition("\n")[0])
        return
    if not system.is_trusted():
        _tell(is_trusted=False)
        return
    codes = {
        (code, frozenset(modifiers)): name
        for name, (modifiers, key) in chords.items()
        if (code := system.code_of(key)) is not None
    }
    matcher = Matcher(
        codes, system.code_of("Escape") or 0, lambda key, is_down, at_s: _tell(key=key, is_down=is_down, at_s=at_s)
    )
    threading.Thread(target=_obey, args=[matcher], daemon=True).start()
    with system.listener(matcher) as listener:
        _tell(bound=list(codes.values()))
        listener.join()


def _obey(matcher: Matcher) -> None:
    for line in sys.stdin:
        matcher.takes_escape = json.loads(line)["takes_escape"]
    os._exit(0)


def _tell(**message: object) -> None:
    os.write(sys.stdout.fileno(), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(0)  # The thread that reads would hold up an orderly exit.
