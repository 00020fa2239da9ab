"""Turns other apps down while Sayso listens. What is owed to them is written first, so that a crash loses nothing."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import msgspec

from sayso import paths
from sayso.platform.mixer import Fader, faders
from sayso_agent.errors import ToolError

_SHARE = 0.4
_ROUNDING = 0.02

Debt = tuple[str, float]  # An app, and the level that it had.

_log = logging.getLogger(__name__)


class Lowering:
    """No call waits: one thread does the work, in order."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._worker = ThreadPoolExecutor(1, "lowering")
        self._file = paths.data_folder() / "lowered.json"

    def lower(self) -> None:
        self._submit(self._lower)

    def restore(self) -> None:
        self._submit(self._restore)

    async def close(self) -> None:
        await asyncio.wrap_future(self._submit(self._restore))

    def _submit(self, work: Callable[[], None]) -> Future[None]:
        def attempt() -> None:
            try:
                work()
            except (ToolError, OSError) as error:  # Listening matters more.
                _log.info("The music's volume cannot be changed: %s", error)

        return self._worker.submit(attempt)

    def _lower(self) -> None:
        self._restore()
        with faders(self._environment) as found:
            if sounding := [fader for fader in found if fader.is_sounding and fader.level > 2 * _ROUNDING]:
                self._owe([*self._debts(), *((fader.app, fader.level) for fader in sounding)])
            for fader in sounding:
                fader.move(fader.level * _SHARE)

    def _restore(self) -> None:
        if debts := self._debts():
            with faders(self._environment) as found:
                for fader in found:
                    if level := _owed_to(fader, debts):
                        fader.move(level)
            # Windows keeps the level of an app that has closed, so that debt waits for it to come back.
            self._owe([debt for debt in set(debts) if all(fader.app != debt[0] for fader in found)])

    def _debts(self) -> list[Debt]:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(self._file.read_bytes(), type=list[Debt])
        return []

    def _owe(self, debts: list[Debt]) -> None:
        if debts:
            paths.private(self._file).write_bytes(msgspec.json.encode(debts))
        else:
            self._file.unlink(missing_ok=True)


def _owed_to(fader: Fader, debts: list[Debt]) -> float | None:
    """Nothing if the user has moved it since."""
    gaps = {level: abs(level * _SHARE - fader.level) for app, level in debts if app == fader.app}
    return min((level for level in gaps if gaps[level] < _ROUNDING), key=gaps.__getitem__, default=None)
