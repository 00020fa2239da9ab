"""Hotkeys on Windows and macOS, through pynput in a child process.

Inside a Qt process macOS kills a listener, and Windows silently drops a hook that waits for a busy interpreter.
"""

import asyncio
import json
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from sayso.errors import SaysoError
from sayso.hotkeys.chords import Shortcut
from sayso.hotkeys.keyboard import Binding, Chords, OnKey, absent
from sayso.platform.permissions import no_accessibility

_STEADY_S = 2  # A child that dies sooner would only die again.


class HookedKeyboard:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._loop = asyncio.get_running_loop()
        self._child: subprocess.Popen[bytes] | None = None
        self._chords: Chords = {}
        self._down: set[Shortcut] = set()
        self._on_key: OnKey = lambda *_: None
        self._on_escape: Callable[[], None] | None = None
        self._greeting: asyncio.Future[dict[str, Any]] = self._loop.create_future()
        self._since = 0.0

    async def bind(self, chords: Chords, on_key: OnKey) -> dict[Shortcut, Binding]:
        self._chords, self._on_key = chords, on_key
        self._start()
        greeting = await self._greeting
        if greeting.get("is_trusted") is False:
            raise no_accessibility("hear its hotkeys")
        if "bound" not in greeting:
            message = f"The keyboard cannot be watched: {greeting.get('fault', 'the listener ended')}."
            raise SaysoError("no_hotkey", message, "Bind a system shortcut to `sayso toggle` instead.")
        bound = greeting["bound"]
        return {name: Binding(True, str(c)) if name in bound else absent(name, c) for name, c in chords.items()}

    def on_escape(self, action: Callable[[], None] | None) -> None:
        self._on_escape = action
        self._tell({"takes_escape": action is not None})

    def close(self) -> None:
        child, self._child = self._child, None
        if child and child.stdin:
            with suppress(OSError):
                child.stdin.close()  # Which ends it, as Sayso's own death would.

    def _start(self) -> None:
        command = [sys.executable, "-P", "-m", "sayso.hotkeys.hook"]
        pipe, silent = subprocess.PIPE, subprocess.DEVNULL
        self._child = child = subprocess.Popen(
            command, 0, stdin=pipe, stdout=pipe, stderr=silent, env=self._environment
        )
        self._since = time.monotonic()
        self._tell({name: [chord.modifiers, chord.key] for name, chord in self._chords.items()})
        self.on_escape(self._on_escape)
        threading.Thread(target=self._read, args=[child], daemon=True).start()

    def _tell(self, message: object) -> None:
        if self._child and self._child.stdin:
            with suppress(OSError):
                self._child.stdin.write(json.dumps(message).encode() + b"\n")

    def _read(self, child: subprocess.Popen[bytes]) -> None:
        with suppress(RuntimeError, OSError), child:  # The loop may have closed.
            for line in child.stdout or []:
                self._loop.call_soon_threadsafe(self._take, child, json.loads(line))
            self._loop.call_soon_threadsafe(self._take, child, {})

    def _take(self, child: subprocess.Popen[bytes], message: dict[str, Any]) -> None:
        """An empty message means that the child has ended."""
        if child is not self._child:
            return
        if not self._greeting.done():
            self._greeting.set_result(message)
        elif not message:
            self._recover()
        elif message.get("key") in self._chords:
            shortcut = Shortcut(message["key"])
            (self._down.add if message["is_down"] else self._down.discard)(shortcut)
            self._on_key(shortcut, message["is_down"], message["at_s"])
        elif message.get("is_down") and self._on_escape:
            self._on_escape()

    def _recover(self) -> None:
        while self._down:
            self._on_key(self._down.pop(), False, time.monotonic())
        if time.monotonic() - self._since > _STEADY_S:
            self._start()
