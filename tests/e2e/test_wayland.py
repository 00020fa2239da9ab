"""Wayland's ways, over a real D-Bus: the portals, GNOME's shortcuts, and the commands to bind."""

import ast
import os
import shlex
import shutil
import subprocess
from contextlib import closing

import av
import numpy as np
import pytest
from PySide6.QtGui import QImage

from sayso.errors import SaysoError
from sayso.hotkeys import gnome
from sayso.hotkeys.holding import Hotkeys, state_of_hotkeys, worth_telling
from sayso.inserting import TYPED, Inserter
from sayso.platform import launcher
from sayso.platform.screenshot import take_screenshot
from sayso.settings import Settings, Sources
from tests.e2e.seating import eventually, sit_at
from tests.program import until
from tests.servers.portal import PortalServer
from tests.voice import script

KEYS = "org.gnome.settings-daemon.plugins.media-keys"


@pytest.fixture
def portal_of(desk, monkeypatch, tmp_path):
    """The desk passes for a Wayland one, whose X server is XWayland."""
    desk.env |= {"WAYLAND_DISPLAY": "nowhere", "XDG_DATA_HOME": str(tmp_path / "data"), "XDG_CURRENT_DESKTOP": "sway"}
    sit_at(desk, monkeypatch)
    monkeypatch.setattr("sayso.platform.typist_wayland._KEYS_UP_S", 0)
    return lambda *portals: PortalServer(desk.env["DBUS_SESSION_BUS_ADDRESS"], *portals)


def pressed(portal):
    return "".join(chr(keysym) for _, _, keysym, state in portal.made("NotifyKeyboardKeysym") if state)


def test_the_portals_keys_talk_and_dictate(desk, portal_of, start, transcriber, tmp_path):
    with portal_of("GlobalShortcuts", "RemoteDesktop") as portal:
        app = start()
        asked = until(lambda: portal.made("BindShortcuts"))[0][1]
        assert [facts["preferred_trigger"][1] for _, facts in asked] == ["ALT+m", "ALT+SHIFT+m", "ALT+SHIFT+t"]
        assert portal.calls[0] == ("Register", (launcher.APP_ID, {}))
        assert (tmp_path / f"data/applications/{launcher.APP_ID}.desktop").exists()
        assert not launcher.has_launcher()  # The user has asked for none.
        for shortcut, reply in [("talk_key", "Added oat milk to your shopping list."), ("dictation_key", TYPED)]:
            portal.key(shortcut, True)
            app.next("listening")
            desk.speak(script("Some words.", 0.1))
            portal.key(shortcut, False)
            assert app.end_of_turn()["text"] == reply
        assert pressed(portal) == transcriber.text


async def test_a_refusal_is_explained_and_a_restarted_portal_is_asked_again(portal_of):
    presses = []
    with closing(Hotkeys(Sources({}, None))) as hotkeys:
        with portal_of("GlobalShortcuts") as portal:
            assert all(binding.ok for binding in (await state_of_hotkeys(Sources({}, None))).values())
            assert not portal.made("CreateSession")  # The doctor opens no dialog.
            portal.declines = True
            bindings = await hotkeys.bind(lambda shortcut, *_: presses.append(shortcut))
            assert "no key for “Talk”" in bindings["talk_key"].text
        with portal_of("GlobalShortcuts") as portal:
            await eventually(lambda: portal.made("BindShortcuts"))
            portal.key("window_key", True)
            assert await eventually(lambda: presses) == ["window_key"]


async def test_typing_asks_once_and_what_the_layout_lacks_is_pasted_or_copied(desk, portal_of):
    inserter = Inserter(os.environ | {"PATH": "/nonexistent"})
    with portal_of("RemoteDesktop") as portal:
        assert await inserter.dictate("Hi;") == TYPED
        assert "Pasted" in await inserter.dictate("Привет")
        assert pressed(portal) == "Hi;\uffe3v"  # That is Ctrl.
        assert [options.get("restore_token") for _, options in portal.made("SelectDevices")] == [None, ("s", "token 1")]
        assert desk.run("xclip", "-selection", "clipboard", "-out") == "Привет"
        portal.declines = True
        assert "Copied, for you to paste. Typing was not allowed." in await inserter.dictate("No")
    assert "lets no app type" in await inserter.dictate("Gone")
    assert desk.run("xclip", "-selection", "clipboard", "-out") == "Gone"


async def test_the_portals_screenshot_is_shrunk_and_leaves_no_file(portal_of, tmp_path):
    with portal_of("Screenshot") as portal:
        portal.picture = tmp_path / "Screen shot é.png"
        red = QImage(3136, 200, QImage.Format.Format_ARGB32)
        red.fill(0xFFC81E1E)
        red.save(str(portal.picture))
        (taken := tmp_path / "taken.jpg").write_bytes(await take_screenshot(os.environ))
        with av.open(str(taken)) as picture:
            pixels = next(picture.decode(video=0)).to_ndarray(format="rgb24")
        assert pixels.shape == (100, 1568, 3)
        assert np.allclose(pixels[50, 50], [200, 30, 30], atol=6)
        assert not portal.picture.exists()
        portal.declines = True
        with pytest.raises(SaysoError, match="did not allow it"):
            await take_screenshot(os.environ)


async def test_with_no_portal_gnome_gets_shortcuts_and_other_desktops_get_the_commands(portal_of, monkeypatch, home):
    def gsettings(*arguments):
        return subprocess.run(["gsettings", *arguments], capture_output=True, text=True).stdout

    async def talk_key():
        return (await state_of_hotkeys(Sources({}, None)))["talk_key"]

    assert f"Alt+M to `{shlex.join(launcher.own_command('toggle'))}`" in (await talk_key()).remedy
    monkeypatch.setenv("XDG_DATA_DIRS", "/usr/share")
    monkeypatch.setenv("GSETTINGS_BACKEND", "keyfile")
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "ubuntu:GNOME")
    if not (shutil.which("gsettings") and KEYS in gsettings("list-schemas")):
        pytest.skip("GNOME's schemas are not installed; tests/run.sh installs them")
    bindings = await Hotkeys(Sources({}, None)).bind(lambda *_: None)  # As the running app has.
    assert (len(worth_telling(bindings)), worth_telling(bindings), (await talk_key()).ok) == (1, [], False)
    gsettings("set", KEYS, "custom-keybindings", "['/the/users/own/']")
    gnome.register_shortcuts(Settings())
    gnome.register_shortcuts(Settings(talk_key="Super+;", window_key="none"))
    own, talk, _ = ast.literal_eval(gsettings("get", KEYS, "custom-keybindings"))
    assert own == "/the/users/own/"
    assert gsettings("get", f"{KEYS}.custom-keybinding:{talk}", "binding") == "'<Super>semicolon'\n"
    assert (await talk_key()).ok
    command = ast.literal_eval(gsettings("get", f"{KEYS}.custom-keybinding:{talk}", "command"))
    assert str(home) in command
    assert "Sayso is not running" in subprocess.run(shlex.split(command), capture_output=True, text=True).stderr

    monkeypatch.setenv("GSETTINGS_BACKEND", "memory")
    with pytest.raises(SaysoError, match="did not keep them"):
        gnome.register_shortcuts(Settings())
