"""Playback and the volume."""

import asyncio
import time
from typing import Annotated

from msgspec import Meta

from sayso.platform.player import Control, Player, Playing, system_player
from sayso.tools import media_phrases as phrases
from sayso.tools.music_library import Track
from sayso_agent.tools.tool import Context, Outcome, tool

_SETTLES_S = 0.5


def _player(context: Context) -> Player:
    return system_player(context.surroundings.environment)


def _title(playing: Playing) -> str:
    return str(Track("", playing.title or "the music", playing.artist))


async def send(context: Context, control: Control) -> Outcome:
    """Reports what the player then does, rather than what it was told."""

    def work() -> Outcome:
        player = _player(context)
        before = player.playing()
        if control == "Pause" and (before is None or before.is_paused):
            return Outcome("Nothing is playing.")
        player.control(control)
        deadline = time.monotonic() + _SETTLES_S
        while time.monotonic() < deadline:
            now = player.playing()
            if now and (now.is_paused == (control == "Pause") if control in ("Play", "Pause") else now != before):
                return Outcome(
                    f"{'Paused' if control == 'Pause' else 'Now on' if now.is_paused else 'Playing'} {_title(now)}."
                )
            time.sleep(0.01)
        return Outcome(f"Sent “{control.lower()}” to the player, which shows no change yet.")

    return await asyncio.to_thread(work)


@tool(phrases=[phrases.PAUSE], learns="any text")
async def media_pause(context: Context) -> Outcome:
    """Pause whatever is playing."""
    return await send(context, "Pause")


@tool(phrases=[phrases.NEXT], learns="any text")
async def media_next(context: Context) -> Outcome:
    """Skip to the next track."""
    return await send(context, "Next")


@tool(phrases=[phrases.PREVIOUS], learns="any text")
async def media_previous(context: Context) -> Outcome:
    """Go back a track."""
    return await send(context, "Previous")


@tool(phrases=[phrases.STATUS], reads_only=True)
async def media_status(context: Context) -> Outcome:
    """Say what is playing."""
    playing = await asyncio.to_thread(_player(context).playing)
    return Outcome(
        f"{'Paused on' if playing.is_paused else 'Playing'} {_title(playing)}." if playing else "Nothing is playing."
    )


@tool(phrases=phrases.VOLUME, learns="any text")
async def media_volume(
    context: Context, level: Annotated[int, Meta(ge=0, le=100)] | None = None, change: int = 0, mute: bool | None = None
) -> Outcome:
    """Tell the system's volume, set it to a `level` in per cent, `change` it by so many points, or `mute` it."""

    def work() -> Outcome:
        player = _player(context)
        percent, muted = player.volume()
        if level is not None or change or mute is not None:
            wanted = max(0, min(max(100, percent), (percent if level is None else level) + change))
            player.set_volume(wanted, mute if mute is not None else muted and change < 0)
            percent, muted = player.volume()
        return Outcome("The sound is muted." if muted else f"The volume is {percent}%.")

    return await asyncio.to_thread(work)
