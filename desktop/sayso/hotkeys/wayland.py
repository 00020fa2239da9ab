"""Hotkeys on Wayland: through the GlobalShortcuts portal, or else as shortcuts of the desktop that run commands."""

import asyncio
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from jeepney import HeaderFields

from sayso.hotkeys import gnome
from sayso.hotkeys.chords import Chord, Shortcut
from sayso.hotkeys.keyboard import Binding, Chords, OnKey
from sayso.platform.launcher import own_command
from sayso.platform.portal import Declined, Portal, PortalError, has_portal, open_portal

_MODIFIERS = {"ctrl": "CTRL", "alt": "ALT", "shift": "SHIFT", "super": "LOGO"}
_ASSIGN = "Assign it under Sayso in the system's keyboard shortcuts, or start Sayso again to be asked."


class WaylandKeyboard:
    def __init__(self, *, on_trial: bool) -> None:
        self._on_trial = on_trial
        self._serving: asyncio.Task[None] | None = None

    async def bind(self, chords: Chords, on_key: OnKey) -> dict[Shortcut, Binding]:
        if self._on_trial and await has_portal("GlobalShortcuts"):
            return {name: Binding(True, f"{chord}, which the desktop will confirm") for name, chord in chords.items()}
        if not self._on_trial:
            bound: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()
            self._serving = asyncio.create_task(_serve(chords, on_key, bound))
            with suppress(PortalError):
                triggers = await bound
                return {name: _from_portal(name, triggers.get(name, "")) for name in chords}
        bindings = await asyncio.to_thread(_without_portal, chords)
        return {name: replace(binding, is_the_desktops=True) for name, binding in bindings.items()}

    def on_escape(self, action: Callable[[], None] | None) -> None:
        """The portal cannot lend a key for a moment."""

    def close(self) -> None:
        if self._serving:
            self._serving.cancel()


async def _serve(chords: Chords, on_key: OnKey, bound: asyncio.Future[dict[str, str]]) -> None:
    try:
        async with open_portal("GlobalShortcuts") as portal, portal.restarts() as restarts:
            while True:
                async with asyncio.TaskGroup() as tasks:
                    session = tasks.create_task(_hold_session(portal, chords, on_key, bound))
                    # A portal that has been restarted, as by an upgrade, has forgotten its sessions.
                    while not (await restarts.get()).body[2]:
                        pass
                    session.cancel()
                await portal.introduce()
    except* PortalError as errors:
        if not bound.done():
            bound.set_exception(errors.exceptions[0])


async def _hold_session(portal: Portal, chords: Chords, on_key: OnKey, bound: asyncio.Future[dict[str, str]]) -> None:
    wanted = [
        (name.value, {"description": ("s", name.purpose), "preferred_trigger": ("s", _trigger(chord))})
        for name, chord in chords.items()
    ]
    async with portal.signals() as signals:
        session = await portal.create_session()
        try:
            given = (await portal.ask("BindShortcuts", "oa(sa{sv})s", session, wanted, "")).get("shortcuts", [])
        except Declined:
            given = []
        if not bound.done():
            bound.set_result({name: facts.get("trigger_description", ("s", ""))[1] for name, facts in given})
        while True:
            signal = await signals.get()
            member = signal.header.fields[HeaderFields.member]
            if member in ("Activated", "Deactivated") and signal.body[0] == session and signal.body[1] in chords:
                # Desktops disagree on the unit of the signal's own time, and some give none.
                on_key(Shortcut(signal.body[1]), member == "Activated", time.monotonic())


def _trigger(chord: Chord) -> str:
    return "+".join([*map(_MODIFIERS.__getitem__, chord.modifiers), chord.keysym_name])


def _from_portal(shortcut: Shortcut, trigger: str) -> Binding:
    missing = f"The desktop has given Sayso no key for “{shortcut.purpose}”."
    return Binding(True, trigger) if trigger else Binding(False, missing, _ASSIGN)


def _without_portal(chords: Chords) -> dict[Shortcut, Binding]:
    message = "This desktop does not let an app take a hotkey."
    if not gnome.is_gnome():
        commands = ", ".join(f"{chord} to `{shlex.join(own_command(name.command))}`" for name, chord in chords.items())
        return dict.fromkeys(chords, Binding(False, message, f"In its keyboard settings, bind {commands}."))
    registered = gnome.registered_shortcuts()
    unset = Binding(False, message, "In Sayso's Settings, register them as GNOME shortcuts.")
    return {
        name: Binding(True, f"{registered[name]}, as a GNOME shortcut") if name in registered else unset
        for name in chords
    }
