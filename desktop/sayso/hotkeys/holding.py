"""Holds the hotkeys for the running app, and keeps a card of how that went, which `sayso doctor` reads."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from sayso import paths
from sayso.errors import SaysoError
from sayso.hotkeys.chords import Shortcut, chords_of
from sayso.hotkeys.keyboard import Binding, Keyboard, OnKey, open_keyboard
from sayso.settings import Sources

Bindings = dict[Shortcut, Binding]
_CLOCK_SLACK_S = 2  # A process's time of birth is worked out from the time of boot, in whole seconds.


class _Card(msgspec.Struct):
    pid: int
    bindings: Bindings


class Hotkeys:
    def __init__(self, sources: Sources, *, on_trial: bool = False) -> None:
        self._sources, self._on_trial = sources, on_trial
        self._keyboard: Keyboard | None = None
        self._binding: asyncio.Task[object] | None = None
        self._is_closed = False

    async def bind(self, on_key: OnKey) -> Bindings:
        if self._is_closed:
            return {}
        chords, faults = chords_of(self._sources.settings())
        bindings = {shortcut: Binding.failed(error) for shortcut, error in faults.items()}
        self._binding = asyncio.current_task()
        try:
            self._keyboard = open_keyboard(self._sources.child_environment(), on_trial=self._on_trial)
            bindings |= await self._keyboard.bind(chords, on_key)
        except SaysoError as error:
            bindings |= dict.fromkeys(chords, Binding.failed(error))
        finally:
            self._binding = None
        if not self._on_trial:
            paths.private(_card_path()).write_bytes(msgspec.json.encode(_Card(os.getpid(), bindings)))
        return bindings

    def on_escape(self, action: Callable[[], None] | None) -> None:
        if self._keyboard:
            self._keyboard.on_escape(action)

    def close(self) -> None:
        self._is_closed = True
        if self._binding:
            self._binding.cancel()
        if self._keyboard:
            self._keyboard.close()
        self._keyboard = None
        if not self._on_trial:
            _card_path().unlink(missing_ok=True)


async def state_of_hotkeys(sources: Sources) -> Bindings:
    """As the running app has them, since a trial would find them taken. With no app, as it would get them."""
    import psutil

    with suppress(OSError, msgspec.DecodeError, psutil.Error):
        card = msgspec.json.decode(_card_path().read_bytes(), type=_Card)
        is_the_writer = psutil.Process(card.pid).create_time() < _card_path().stat().st_mtime + _CLOCK_SLACK_S
        if is_the_writer and not any(binding.is_the_desktops for binding in card.bindings.values()):
            return card.bindings
    trial = Hotkeys(sources, on_trial=True)
    try:
        return await trial.bind(lambda *_: None)
    finally:
        trial.close()


def worth_telling(bindings: Bindings) -> list[Binding]:
    """The faults. Sayso cannot see that its commands have been bound, so how to bind them is told only once."""
    faults = list(dict.fromkeys(binding for binding in bindings.values() if not binding.ok))
    told = paths.data_folder() / "hotkeys.told"
    if told.exists():
        return [fault for fault in faults if not fault.is_the_desktops]
    if any(fault.is_the_desktops for fault in faults):
        paths.private(told)
    return faults


def _card_path() -> Path:
    return paths.data_folder() / "hotkeys.json"
