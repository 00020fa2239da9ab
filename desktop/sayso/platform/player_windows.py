"""The system's media session, and the volume. The media keys would not do: they can only toggle."""

import asyncio
from pathlib import Path
from typing import Any

import comtypes
from pycaw.pycaw import AudioUtilities
from winrt.windows.media.control import GlobalSystemMediaTransportControlsSessionManager as Sessions
from winrt.windows.media.control import GlobalSystemMediaTransportControlsSessionPlaybackStatus as Status

from sayso.platform.player import Control, Playing
from sayso_agent.errors import ToolError

_METHODS = {"Play": "play", "Pause": "pause", "Next": "skip_next", "Previous": "skip_previous"}


class WindowsPlayer:
    def control(self, control: Control) -> None:
        async def send() -> None:
            if (session := (await Sessions.request_async()).get_current_session()) is None:
                raise ToolError("No music player is running.")
            if not await getattr(session, f"try_{_METHODS[control]}_async")():
                raise ToolError("The music player refused.")

        asyncio.run(send())

    def playing(self) -> Playing | None:
        async def ask() -> Playing | None:
            if (session := (await Sessions.request_async()).get_current_session()) is None:
                return None
            about = await session.try_get_media_properties_async()
            return Playing(about.title, about.artist, session.get_playback_info().playback_status != Status.PLAYING)

        return asyncio.run(ask())

    def open(self, file: Path) -> bool:
        return False  # The system itself hands a file to the running app.

    def volume(self) -> tuple[int, bool]:
        speakers = _speakers()
        return round(speakers.GetMasterVolumeLevelScalar() * 100), bool(speakers.GetMute())

    def set_volume(self, percent: int, muted: bool) -> None:
        speakers = _speakers()
        speakers.SetMasterVolumeLevelScalar(percent / 100, None)
        speakers.SetMute(muted, None)


def _speakers() -> Any:
    comtypes.CoInitialize()  # Each thread must.
    return AudioUtilities.GetSpeakers().EndpointVolume
