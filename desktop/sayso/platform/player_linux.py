"""Players through MPRIS, and the volume through PulseAudio or PipeWire."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from sayso.platform.player import Control, Playing
from sayso.platform.pulse import sound_server
from sayso_agent.errors import ToolError

_MPRIS, _PATH = "org.mpris.MediaPlayer2", "/org/mpris/MediaPlayer2"
_RANKS = {"Playing": 0, "Paused": 1}
_TIMEOUT_S = 1
_LOADS_S = 0.15


class MprisPlayer:
    _last_used = ""  # So that "resume" goes to the player that "pause" stopped.

    def control(self, control: Control) -> None:
        with _bus() as bus:
            players = _players(bus)
            if not players:
                raise ToolError("No music player is running.")
            # Whatever makes a sound is to be paused, not only the first of them.
            sounding = [name for name, state in players if state["PlaybackStatus"] == "Playing"]
            MprisPlayer._last_used = players[0][0]
            for name in sounding if control == "Pause" else [players[0][0]]:
                _call(bus, new_method_call(_player(name), control))

    def playing(self) -> Playing | None:
        with _bus() as bus:
            for _, state in _players(bus):
                about = {key: value for key, (_, value) in state.get("Metadata", {}).items()}
                if state["PlaybackStatus"] in _RANKS:
                    artists = about.get("xesam:artist") or []
                    artist = artists if isinstance(artists, str) else ", ".join(artists)
                    return Playing(about.get("xesam:title", ""), artist, state["PlaybackStatus"] != "Playing")
        return None

    def open(self, file: Path) -> bool:
        with suppress(ToolError), _bus() as bus:
            for name, _ in _players(bus):
                abilities = _properties(bus, DBusAddress(_PATH, name, _MPRIS))
                # mpv takes files without saying so. Browsers and Spotify name neither scheme.
                if {"file", "ftp"} & set(abilities.get("SupportedUriSchemes", [])):
                    _call(bus, new_method_call(_player(name), "OpenUri", "s", (file.as_uri(),)))
                    time.sleep(_LOADS_S)
                    # A paused player stays paused, and an idle mpv calls itself stopped until it has been paused.
                    if _properties(bus, _player(name)).get("PlaybackStatus") != "Playing":
                        for control in ("Pause", "Play"):
                            _call(bus, new_method_call(_player(name), control))
                            time.sleep(_LOADS_S / 5)
                    return True
        return False

    def volume(self) -> tuple[int, bool]:
        with _speakers() as (_, sink):
            return round(sink.volume.value_flat * 100), bool(sink.mute)

    def set_volume(self, percent: int, muted: bool) -> None:
        with _speakers() as (pulse, sink):
            pulse.volume_set_all_chans(sink, percent / 100)
            pulse.mute(sink, muted)


@contextmanager
def _bus() -> Iterator[Any]:
    try:
        bus = open_dbus_connection()
    except (KeyError, OSError, RuntimeError):
        raise ToolError("No music player can be reached, since there is no desktop session.") from None
    with bus:
        try:
            yield bus
        except (DBusErrorResponse, TimeoutError) as error:
            raise ToolError("The music player refused, or did not answer.") from error


@contextmanager
def _speakers() -> Iterator[tuple[Any, Any]]:
    with sound_server() as pulse:
        yield pulse, pulse.sink_default_get()


def _players(bus: Any) -> list[tuple[str, dict[str, Any]]]:
    """The likeliest to be meant first."""
    players = []
    for name in _call(bus, message_bus.ListNames())[0]:
        if name.startswith(f"{_MPRIS}.") and name != f"{_MPRIS}.playerctld":  # That one only mirrors another.
            with suppress(DBusErrorResponse, TimeoutError):
                state: dict[str, Any] = {"PlaybackStatus": "Stopped"} | _properties(bus, _player(name))
                if state.get("Metadata", {}).get("mpris:trackid") == ("o", "/noplaylist"):  # An idle mpv "plays".
                    state["PlaybackStatus"] = "Stopped"
                players.append((name, state))
    return sorted(players, key=lambda p: (_RANKS.get(p[1]["PlaybackStatus"], 2), p[0] != MprisPlayer._last_used))


def _player(name: str) -> DBusAddress:
    return DBusAddress(_PATH, name, f"{_MPRIS}.Player")


def _properties(bus: Any, address: DBusAddress) -> dict[str, Any]:
    return {key: value for key, (_, value) in _call(bus, Properties(address).get_all())[0].items()}


def _call(bus: Any, message: Any) -> Any:
    return unwrap_msg(bus.send_and_get_reply(message, timeout=_TIMEOUT_S))
