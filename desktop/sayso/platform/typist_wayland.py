"""Typing on Wayland: with wtype where the compositor allows it, or else through the RemoteDesktop portal."""

import asyncio
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from sayso import paths
from sayso.errors import SaysoError
from sayso.platform.portal import Declined, PortalError, has_portal, open_portal
from sayso.platform.typist import cannot_type
from sayso.platform.x11 import connection
from sayso.platform.x11_layout import strokes

# Wayland tells no app which keys are down, so the fingers are given time to leave them.
_KEYS_UP_S = 0.4
_REFOCUS_S = 0.3
_CONTROL = 0xFFE3
_KEYBOARD, _UNTIL_REVOKED = 1, 2


class WaylandTypist:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    async def check(self) -> str:
        if await self._wtype(["-"]):
            return "Types through wtype."
        if await has_portal("RemoteDesktop"):
            return "Types through the desktop's portal, which asks the first time."
        raise _no_way()

    async def type(self, line: str) -> bool:
        await asyncio.sleep(_KEYS_UP_S)
        if await self._wtype(["-"], line):
            return True
        keysyms = _sure_keysyms()
        # GNOME's portal silently drops a character that the layout lacks.
        if not keysyms.keys() >= set(line):
            return False
        await _through_portal([[keysyms[character]] for character in line])
        return True

    async def paste(self) -> None:
        if not await self._wtype(["-M", "ctrl", "-k", "v", "-m", "ctrl"]):
            await _through_portal([[_CONTROL, ord("v")]])

    async def _wtype(self, arguments: list[str], text: str = "") -> bool:
        if not (program := shutil.which("wtype", path=self._environment.get("PATH"))):
            return False
        environment = {**self._environment, "LC_ALL": "C.UTF-8"}
        done = await asyncio.to_thread(
            subprocess.run, [program, *arguments], input=text.encode(), env=environment, capture_output=True
        )
        return not done.returncode


def _sure_keysyms() -> dict[str, int]:
    """Those of every layout that may be active. XWayland is given the compositor's keymap."""
    with suppress(SaysoError), connection() as display:
        first, second = strokes(display, 0), strokes(display, 1)
        return {character: stroke.keysym for character, stroke in first.items() if character in second}
    return {}


async def _through_portal(chords: Sequence[Sequence[int]]) -> None:
    """A session lasts for one text, since the desktop shows that it is being controlled for as long as it is open."""
    leave = paths.private(paths.data_folder() / "typing.token")
    token = leave.read_text()
    try:
        async with open_portal("RemoteDesktop") as portal:
            session = await portal.create_session()
            options: dict[str, tuple[str, object]] = {"types": ("u", _KEYBOARD), "persist_mode": ("u", _UNTIL_REVOKED)}
            await portal.ask(
                "SelectDevices", "o", session, **options | ({"restore_token": ("s", token)} if token else {})
            )
            started = await portal.ask("Start", "os", session, "")
            leave.write_text(started.get("restore_token", ""))
            if not started.get("devices", 0) & _KEYBOARD:
                raise Declined
            if not token:
                await asyncio.sleep(_REFOCUS_S)  # The dialog had the focus.
            for keysyms in chords:
                for keysym, state in [*((each, 1) for each in keysyms), *((each, 0) for each in reversed(keysyms))]:
                    await portal.call("NotifyKeyboardKeysym", "oa{sv}iu", session, {}, keysym, state)
    except Declined:
        raise cannot_type("Typing was not allowed.", "Allow remote interaction when the desktop next asks.") from None
    except PortalError as error:
        raise _no_way() from error


def _no_way() -> SaysoError:
    remedy = "Install wtype (sway, Hyprland), or the desktop's xdg-desktop-portal (GNOME, KDE)."
    return cannot_type("This desktop lets no app type into another.", remedy)
