"""What the media tools need of the system's players and volume, and the backend that fits."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

Control = Literal["Play", "Pause", "Next", "Previous"]


@dataclass(frozen=True)
class Playing:
    title: str
    artist: str
    is_paused: bool


class Player(Protocol):
    """Each may block, and raises `ToolError` where there is nothing to control."""

    def control(self, control: Control) -> None: ...

    def playing(self) -> Playing | None: ...

    def open(self, file: Path) -> bool:
        """Hands a file to a player that is already running, if one will take it."""

    def volume(self) -> tuple[int, bool]:
        """The system's, in per cent, and whether it is muted."""

    def set_volume(self, percent: int, muted: bool) -> None: ...


def system_player(environment: Mapping[str, str]) -> Player:
    if sys.platform == "win32":
        from sayso.platform.player_windows import WindowsPlayer

        return WindowsPlayer()
    if sys.platform == "darwin":
        from sayso.platform.player_macos import MacPlayer

        return MacPlayer(environment)
    from sayso.platform.player_linux import MprisPlayer

    return MprisPlayer()
