"""The volumes of other apps, each on its own: the system's volume is the user's, and is left alone."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass(frozen=True)
class Fader:
    app: str
    level: float  # 1 is full.
    is_sounding: bool
    move: Callable[[float], object]


def faders(environment: Mapping[str, str]) -> AbstractContextManager[list[Fader]]:
    """It may block, and raises `ToolError` where there are none to be had."""
    return _windows() if sys.platform == "win32" else _macos(environment) if sys.platform == "darwin" else _linux()


@contextmanager
def _linux() -> Iterator[list[Fader]]:
    from sayso.platform.pulse import sound_server

    with sound_server() as pulse:
        import pulsectl

        def fader(app: str, holder: Any, is_sounding: bool, write: Callable[[], object]) -> Fader:
            def move(level: float) -> None:
                holder.volume.values = [value * level / loudest for value in holder.volume.values]  # Keeps the balance.
                with suppress(pulsectl.PulseError):  # It has just ended.
                    write()

            loudest = max(holder.volume.values, default=0)
            return Fader(app, loudest, is_sounding, move)

        found = []
        for stream in pulse.sink_input_list():
            facts = stream.proplist
            if facts.get("application.process.id", str(os.getpid())) != str(os.getpid()):
                app = facts.get("module-stream-restore.id") or facts.get("application.name", "")
                found.append(fader(app, stream, not stream.corked, partial(pulse.volume_set, stream, stream.volume)))
        # The server remembers the volume of a stream that ends, and gives it to that app's next one.
        with suppress(pulsectl.PulseError):
            for kept in pulse.stream_restore_list():
                found.append(fader(kept.name, kept, False, partial(pulse.stream_restore_write, kept, mode="replace")))
        yield found


@contextmanager
def _windows() -> Iterator[list[Fader]]:
    import comtypes
    import psutil
    from pycaw.pycaw import AudioUtilities

    from sayso_agent.errors import ToolError

    comtypes.CoInitialize()  # Each thread must.
    try:
        found = []
        for session in AudioUtilities.GetAllSessions():
            with suppress(psutil.Error):
                if session.ProcessId != os.getpid() and session.Process:
                    volume = session.SimpleAudioVolume
                    move = partial(volume.SetMasterVolume, EventContext=None)
                    found.append(Fader(session.Process.name(), volume.GetMasterVolume(), session.State == 1, move))
        yield found
    except comtypes.COMError as error:
        raise ToolError("The volume mixer cannot be reached.") from error


@contextmanager
def _macos(environment: Mapping[str, str]) -> Iterator[list[Fader]]:
    from sayso.platform.player_macos import MacPlayer

    player = MacPlayer(environment)
    yield [
        Fader(app, player.volume_of(app), state == "playing", partial(player.set_volume_of, app))
        for app, state in player.states()
    ]
