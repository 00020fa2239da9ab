"""What only a real desktop shows of the windows: the focus, the hotkeys, the microphone, the tray and the screens."""

import tomllib

import pytest

from sayso.platform.launcher import APP_ID
from tests.e2e.desk import DESK, HEADSET
from tests.program import sayso, until
from tests.servers.claude import call

POPUP, WELCOME, SETTINGS = "Sayso popup", "Welcome to Sayso", "Sayso Settings"


def saved(home):
    return tomllib.loads((home / "settings.toml").read_text()) if (home / "settings.toml").exists() else {}


def test_the_first_run_waits_to_be_asked_and_is_shown_until_it_is_closed(desk, editor, start, say, home, tmp_path):
    app = start(XDG_DATA_HOME=str(tmp_path / "data"))
    welcome = until(lambda: desk.window(WELCOME))
    assert not desk.is_recording()
    say(app, "Add tea to my shopping list.")
    assert "Added tea" in app.end_of_turn()["text"]
    assert desk.focus() == "Editor"
    assert not [*tmp_path.rglob("*.desktop"), *desk.folder.rglob("*.desktop"), *saved(home)]

    desk.x("windowactivate", "--sync", welcome)
    desk.keys("Tab", "Down")
    until(lambda: saved(home) == {"audio_device": DESK})
    desk.keys("Tab", "space")
    until(desk.is_recording)
    desk.keys("Tab", "Tab", "Return")
    until(lambda: not desk.is_recording())
    desk.keys("Return", "Return", "Tab", "Tab", "space")
    until((desk.folder / f"config/autostart/{APP_ID}.desktop").exists)
    desk.keys("Escape")
    until(lambda: not desk.window(WELCOME))
    app.close()
    app = start()
    say(app, "Show my shopping list.")
    app.end_of_turn()
    assert not desk.window(WELCOME)


def test_a_misheard_request_is_corrected_from_the_popup_and_an_answer_is_inserted(
    desk, editor, claude, start, say, home
):
    app = start()
    desk.x("mousemove", 640, 735)  # Where the popup comes up, which holds it however slow this machine is.
    say(app, "Add keen wa to my shopping list")
    app.end_of_turn()
    desk.click(POPUP, 100, 28)
    desk.await_focus("Sayso correction")
    desk.keys("ctrl+a")
    desk.x("type", "Add quinoa to my shopping list")
    desk.keys("Return")
    assert app.end_of_turn()["text"] == "Added quinoa to your shopping list."
    assert sayso("ask", "show my shopping list").out == "Your shopping list:\n1. quinoa\n"
    assert saved(home) == {"vocabulary": ["quinoa"]}
    desk.await_focus("Editor")

    claude.will("Dear all")
    say(app, "Begin a letter")
    app.end_of_turn()
    desk.click(POPUP, -70, -20)
    until(lambda: editor.read_text() == "Dear all")


def test_a_hotkey_is_recorded_by_pressing_it_and_one_that_is_unfit_is_refused(desk, start, home):
    app = start()
    app.choose_from_menu("e")
    desk.await_focus(SETTINGS)
    desk.keys("Tab", "Tab")
    for chord in ("alt+shift+t", "k", "ctrl+shift+k"):  # Sayso's own, one that would take typing, and a good one.
        assert not saved(home)
        desk.keys("space", chord)
    until(lambda: saved(home) == {"talk_key": "Ctrl+Shift+K"})
    assert not desk.window("Sayso")
    until(lambda: (home / "hotkeys.json").exists() and "Ctrl+Shift+K" in (home / "hotkeys.json").read_text())
    desk.keys("alt+m", "ctrl+shift+k")
    app.next("listening")
    desk.keys("Escape")
    assert app.end_of_turn()["type"] == "cancelled"
    assert [event["type"] for event in app.events].count("listening") == 1


def test_a_picture_is_pasted_and_a_question_answered_without_a_pointer(desk, claude, start, tmp_path):
    app = start(SAYSO_WORKSPACE=str(tmp_path))
    desk.screenshot(tmp_path / "shot.png")
    desk.spawn("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png", tmp_path / "shot.png")
    until(lambda: "image/png" in desk.run("xclip", "-o", "-selection", "clipboard", "-t", "TARGETS"))
    claude.will(call("bash", command="touch seen"))
    desk.keys("alt+shift+t")
    desk.await_focus("Sayso")
    desk.keys("ctrl+v", "Return")
    app.next("approval")
    assert "image" in [block["type"] for block in claude.requests[0]["messages"][0]["content"]]
    until(lambda: desk.keys("alt+a") or (tmp_path / "seen").exists())


@pytest.mark.parametrize("desk", [{"tray": False}], indirect=True)
def test_with_no_tray_the_window_has_the_menu_and_a_late_tray_gets_the_icon(desk, editor, start, transcriber, home):
    app = start()
    window = until(lambda: desk.window("Sayso"))
    assert desk.focus() == "Editor"
    desk.x("windowactivate", "--sync", window)
    desk.keys("F10", "d")
    until(lambda: desk.window("Sayso Doctor") and transcriber.uploads)
    desk.start_tray()
    app.choose_from_menu("m", "Down", "Down", "Return")
    assert until(lambda: saved(home)) == {"audio_device": HEADSET}


@pytest.mark.parametrize("desk", [{"size": "2400x800"}], indirect=True)
def test_the_popup_is_whole_on_the_monitor_in_use_at_175_percent(desk, claude, start, say):
    monitors = {"left": (0, 0, 1400, 800), "right": (1400, 150, 1000, 600)}
    for name, (x, y, width, height) in monitors.items():
        desk.run("xrandr", "--setmonitor", name, f"{width}/300x{height}/200+{x}+{y}", "screen" if x == 0 else "none")
    app = start(QT_SCALE_FACTOR="1.75")
    for x, y, width, height in reversed(monitors.values()):
        desk.x("mousemove", x + 20, y + 200)
        claude.will("A line.\n\n" * 60)
        say(app, "Tell me a story")
        app.end_of_turn()
        until(lambda height=height: desk.geometry(desk.window(POPUP))[3] > height / 2)
        left, top, across, down = desk.geometry(desk.window(POPUP))
        assert x <= left < left + across <= x + width
        assert y <= top < top + down <= y + height
        assert abs(left + across / 2 - (x + width / 2)) < 3
