"""The hotkeys on X11: grabbed, and through the child process that Windows and macOS use."""

import asyncio
import os
import sys
from contextlib import closing

import psutil
from Xlib import X

from sayso.hotkeys import hooked
from sayso.hotkeys.chords import chords_of
from sayso.hotkeys.holding import Hotkeys, state_of_hotkeys
from sayso.platform.x11 import Xkb, connection
from sayso.settings import Settings, Sources
from tests.e2e.seating import eventually, sit_at

ALT, SHIFT, ALT_GR, M, T, X_KEY, ESCAPE = 64, 50, 108, 58, 28, 53, 9
# An app opens its menu bar when Alt comes up with no key between.
WATCHES_ALT = """
import sys
from PySide6.QtWidgets import *
class Text(QWidget):
    def keyPressEvent(self, event): print(event.text(), end="", flush=True)
    def keyReleaseEvent(self, event): event.nativeScanCode() == 64 and print("[Alt up]", end="", flush=True)
app = QApplication([]); text = Text(windowTitle="Menus"); text.show(); app.exec()
"""


class Presses(list):
    def __call__(self, shortcut, is_down, _):
        self.append(f"{shortcut.removesuffix('_key')} {'down' if is_down else 'up'}")

    async def after(self, *moves, count=2):
        """A keycode goes down, its negative comes up, and a fraction is a wait. xdotool would reset the layout."""
        self.clear()
        with connection() as display:
            for move in moves:
                if isinstance(move, float):
                    await asyncio.sleep(move)
                else:
                    display.xtest_fake_input(X.KeyPress if move > 0 else X.KeyRelease, abs(move))
                    display.sync()
        await eventually(lambda: len(self) >= count)
        return list(self)


def chord(*keys, hold_s=0.05):
    """Pressed one after another at a person's pace, and let go in the opposite order."""
    return [*(move for key in keys for move in (0.05, key)), hold_s, *(-key for key in reversed(keys)), 0.05]


async def test_auto_repeat_is_one_press_and_the_app_never_sees_alt_pressed_alone(desk, monkeypatch, tmp_path):
    sit_at(desk, monkeypatch)
    with (seen := tmp_path / "seen").open("w") as output:
        desk.spawn(sys.executable, "-c", WATCHES_ALT, stdout=output)
    desk.await_focus("Menus")
    desk.run("xset", "r", "rate", 150, 50)
    with closing(Hotkeys(Sources({}, None))) as hotkeys:
        await hotkeys.bind(presses := Presses())
        assert await presses.after(*chord(ALT, M, hold_s=0.4)) == ["talk down", "talk up"]
        await presses.after(*chord(X_KEY), *chord(ALT), count=0)
        assert await eventually(lambda: "]" in seen.read_text() and seen.read_text()) == "x[Alt up]"


async def test_a_chord_with_alt_and_shift_works_and_keeps_the_layout_that_those_keys_switch(desk, monkeypatch):
    sit_at(desk, monkeypatch)
    desk.run("setxkbmap", "us,ru", "-option", "grp:alt_shift_toggle")
    with closing(Hotkeys(Sources({}, None))) as hotkeys, connection() as display:
        await hotkeys.bind(presses := Presses())
        for group in (0, 1):
            assert await presses.after(*chord(ALT, SHIFT, M)) == ["dictation down", "dictation up"]
            assert await presses.after(*chord(SHIFT, ALT, T)) == ["window down", "window up"]
            assert await presses.after(*chord(ALT, M)) == ["talk down", "talk up"]
            assert Xkb(display).state().locked_group == group
            await presses.after(*chord(ALT, SHIFT), count=0)  # Alone, they still switch it.


async def test_a_chord_that_is_taken_or_wrong_is_named_and_holds_no_other_up(desk, monkeypatch):
    sit_at(desk, monkeypatch)
    sources = Sources({"window_key": "Alt+Banana"}, None)
    with connection() as rival, closing(Hotkeys(sources)) as hotkeys:
        rival.screen().root.grab_key(M, X.Mod1Mask, False, X.GrabModeAsync, X.GrabModeAsync)
        rival.sync()
        bindings = await hotkeys.bind(presses := Presses())
        assert {name: binding.text for name, binding in bindings.items()} == {
            "talk_key": "Another program already uses Alt+M.",
            "dictation_key": "Alt+Shift+M",
            "window_key": "“Alt+Banana” cannot be used as a hotkey.",
        }
        assert await state_of_hotkeys(sources) == bindings
        assert await presses.after(*chord(ALT, SHIFT, M)) == ["dictation down", "dictation up"]
    # Both have let go, so a trial finds every chord free.
    assert all(binding.ok for binding in (await state_of_hotkeys(Sources({}, None))).values())


async def test_through_pynput_a_release_is_matched_altgr_starts_nothing_and_a_dead_child_is_replaced(desk, monkeypatch):
    sit_at(desk, monkeypatch)
    monkeypatch.setattr(hooked, "_STEADY_S", 0)
    desk.run("setxkbmap", "de")
    desk.run("xset", "r", "rate", 150, 50)

    def children():
        return [
            c for c in psutil.Process().children() if c.status() != "zombie" and "sayso.hotkeys.hook" in c.cmdline()
        ]

    async def until_it_hears(presses):
        presses.clear()
        while not presses:  # pynput says that it is ready a moment before it is.
            await presses.after(*chord(ALT, M), count=0)
        await eventually(lambda: presses[-1] == "talk up")

    with closing(hooked.HookedKeyboard(os.environ)) as keyboard:
        bindings = await keyboard.bind(chords_of(Settings())[0], presses := Presses())
        assert all(binding.ok for binding in bindings.values())
        await until_it_hears(presses)
        assert await presses.after(*chord(ALT_GR, M), *chord(ALT, M, hold_s=0.3)) == ["talk down", "talk up"]
        shift_first = [ALT, SHIFT, M, -SHIFT, -M, -ALT]  # It goes down as M, and comes up as m.
        assert await presses.after(*shift_first) == ["dictation down", "dictation up"]
        keyboard.on_escape(lambda: presses.append("escape"))
        assert await presses.after(0.1, *chord(ESCAPE), count=1) == ["escape"]

        assert await presses.after(ALT, M, count=1) == ["talk down"]
        children()[0].kill()
        await eventually(lambda: presses[1:] == ["talk up"])
        desk.x("keyup", M, ALT)
        await until_it_hears(presses)
    await eventually(lambda: not children())
