"""Words go into another app, with real keys and a real X server."""

import asyncio
import os
import signal
import time

from sayso.inserting import TYPED, Inserter
from sayso.platform.x11 import Xkb, connection
from tests.e2e.seating import sit_at
from tests.program import sayso, until
from tests.voice import script

# More distinct characters than there are spare keys, so that the keys are lent several times over.
WORLD = "Zoë paid €5 (£4.20) — “ok”? Привет, мир! مرحبا नमस्ते 👍🏽 " + "".join(map(chr, range(0x4E00, 0x4E0C)))


def copy(desk, text):
    desk.spawn("sh", "-c", 'printf %s "$0" | xclip -quiet -selection clipboard', text)
    until(lambda: clipboard(desk) == text)


def clipboard(desk):
    return desk.run("xclip", "-selection", "clipboard", "-out")


def typed(editor, expected):
    until(lambda: len(editor.read_bytes()) >= len(expected.encode()))
    return editor.read_bytes().decode()


def test_dictation_waits_for_the_modifiers_and_touches_neither_clipboard_nor_agent(desk, editor, start, transcriber):
    app = start()
    copy(desk, "kept")
    transcriber.text = "Add oat milk to my\nshopping list, Zoë."
    desk.x("keydown", "alt+shift", "keydown", 58)
    app.next("listening")
    desk.speak(words := script("Take this down.", 0.2))
    desk.x("keyup", 58)
    app.next("transcript", final=True)
    time.sleep(0.3)
    assert editor.read_text() == ""
    desk.x("keyup", "alt+shift")
    assert app.end_of_turn()["text"] == TYPED
    expected = "Add oat milk to my shopping list, Zoë."
    assert typed(editor, expected) == expected
    assert clipboard(desk) == "kept"
    assert "empty" in sayso("ask", "show my shopping list").out

    transcriber.text = "Stop"
    app.command("dictate")
    app.next("listening")
    desk.speak(words)
    app.command("stop")  # Unlike a second `dictate`, it starts nothing if the pause has ended it first.
    assert app.end_of_turn()["text"] == TYPED
    assert typed(editor, f"{expected} Stop") == f"{expected} Stop"


async def test_any_unicode_arrives_whatever_the_layout_and_locks_which_stay_as_they_were(desk, editor, monkeypatch):
    sit_at(desk, monkeypatch)
    inserter, expected = Inserter(os.environ), ""
    for layout, locks in [("fr", {"caps": True}), ("us,ru", {"group": 1, "caps": False})]:
        desk.run("setxkbmap", layout)
        desk.x("key", "Shift_L")
        with connection() as display:
            Xkb(display).lock(**locks)
        before = desk.run("xkbcomp", desk.env["DISPLAY"], "-"), desk.run("xset", "q")
        assert await inserter.dictate(WORLD) == TYPED
        expected += WORLD
        assert typed(editor, expected) == expected
        assert (desk.run("xkbcomp", desk.env["DISPLAY"], "-"), desk.run("xset", "q")) == before


async def test_an_app_that_is_busy_for_a_moment_gets_the_same_characters(desk, editor, monkeypatch):
    sit_at(desk, monkeypatch)
    app = int(desk.x("getactivewindow", "getwindowpid"))
    os.kill(app, signal.SIGSTOP)
    asyncio.get_running_loop().call_later(0.4, os.kill, app, signal.SIGCONT)
    await Inserter(os.environ).dictate("Zoë→")
    assert typed(editor, "Zoë→") == "Zoë→"


async def test_several_lines_are_pasted_so_that_no_enter_is_pressed(desk, editor, monkeypatch):
    sit_at(desk, monkeypatch)
    assert "Pasted" in await Inserter(os.environ).insert("rm -rf notes\n\tdone\x1b é\n")
    assert typed(editor, "\x16") == "\x16"  # Ctrl+V, and nothing else.
    assert clipboard(desk) == "rm -rf notes\n\tdone é"


async def test_where_it_cannot_be_typed_it_is_copied_and_that_is_said(desk, editor, monkeypatch):
    sit_at(desk, monkeypatch)
    monkeypatch.setattr("sayso.platform.typist._KEYS_UP_S", 0.05)
    desk.x("keydown", "alt")
    report = await Inserter(os.environ).dictate("Hello")
    assert report.startswith("Copied, for you to paste. A key was still held down.")
    assert (clipboard(desk), editor.read_text()) == ("Hello", "")
