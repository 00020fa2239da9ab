"""The main job, with real keys, microphones, Whisper and SDK."""

import json
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.e2e.desk import DESK, HEADSET
from tests.program import COMMAND, sayso, until
from tests.servers.claude import call
from tests.servers.hub import HubServer
from tests.voice import script

ADD = "Add oat milk to my shopping list."
POPUP = "Sayso popup"


def test_hold_and_speak_with_no_key_while_the_focus_stays(desk, editor, launch):
    app = launch()
    assert not desk.is_recording()
    desk.x("keydown", "alt+m")
    assert app.next("listening")["device"] == DESK
    until(lambda: desk.window(POPUP))
    desk.speak(script(ADD, 1.5))  # Long enough for auto-repeat, and for silence to have ended a tap.
    assert [event["type"] for event in app.events if event["type"] != "transcript"] == ["ready", "listening"]
    desk.x("keyup", "alt+m")
    assert app.next("transcript", final=True)["provider"] == "local"
    result = app.end_of_turn()
    assert (result["text"], result["route"]) == ("Added oat milk to your shopping list.", "cache")
    assert desk.focus() == "Editor"
    until(lambda: not desk.is_recording())
    desk.x("key", "x", "Escape")
    assert until(lambda: editor.read_text()[1:] and editor.read_text()) == "x\x1b"
    until(lambda: not desk.window(POPUP))

    app.hold_and_say(script("Why is the sky blue?", 0.3))
    assert app.end_of_turn()["code"] == "no_model_key"


def test_an_ordinary_window_does_take_the_focus(desk, editor):
    code = "from PySide6.QtWidgets import *; a = QApplication([]); w = QWidget(windowTitle='Thief'); w.show(); a.exec()"
    desk.spawn(sys.executable, "-c", code)
    desk.await_focus("Thief")


def test_a_tap_asks_claude_and_a_follow_up_continues_until_told_to_stop(desk, editor, claude, launch):
    app, question = launch(), script(0.3, "Why is the sky blue?")  # After a tap, Sayso would not wait for it.
    claude.will("Air scatters **blue** light most.")
    desk.x("key", "alt+m")
    app.next("listening")
    desk.speak(question)
    assert app.next("text")["delta"] == "Air"
    assert app.end_of_turn()["route"] == "model"
    assert "sky blue" in claude.requests[0]["messages"][0]["content"][-1]["text"]
    assert (desk.focus(), editor.read_text()) == ("Editor", "")

    claude.will("Let me think", gate=threading.Event())
    app.hold_and_say(script("And why is the sunset red?", 0.3))
    long_job = app.next("text")["turn"]
    assert len(claude.requests[1]["messages"]) == 3
    app.hold_and_say(script("Never mind.", 0.3))
    assert app.next("cancelled")["turn"] == long_job


def test_the_second_microphone_is_chosen_from_the_tray_and_remembered(desk, start, home):
    app = start()
    app.choose_from_menu("m", "Down", "Down", "Return")
    until((home / "settings.toml").exists)
    app.close()
    app = start()
    assert app.hold_and_say(script(ADD, 0.3), HEADSET)["device"] == HEADSET
    assert "oat milk" in app.end_of_turn()["text"]
    assert desk.run(*COMMAND, "devices").splitlines() == [f"0  {DESK} (system default)", f"* 1  {HEADSET}"]


def test_an_unplugged_microphone_loses_nothing_and_comes_back(desk, launch):
    app = launch(AUDIO_DEVICE="headset")
    desk.x("keydown", "alt+m")
    app.next("listening", device=HEADSET)
    desk.speak(script("Put some bread", 0.3), HEADSET)
    desk.unplug(HEADSET)
    assert "disconnected" in app.next("notice")["message"]
    app.next("listening", device=DESK)
    desk.speak(script("on my shopping list.", 0.3))
    desk.x("keyup", "alt+m")
    heard = app.next("transcript", final=True)["text"].lower()
    assert "bread" in heard
    assert "shopping list" in heard
    app.end_of_turn()
    desk.plug(HEADSET)
    app.command("start")
    assert app.next("listening")["device"] == HEADSET


def test_typing_in_the_window_and_one_instance(desk, claude, start):
    app = start()
    claude.will(call("list_add", list="shopping", items=["tea"]))
    desk.x("key", "alt+shift+t")
    desk.await_focus("Sayso")
    desk.x("type", "We are out of tea")
    desk.x("key", "Return")
    assert app.end_of_turn()["text"] == "Added tea to your shopping list."
    assert not desk.window(POPUP)
    assert "1. tea" in sayso("ask", "show my shopping list").out

    desk.x("key", "Escape")
    until(lambda: not desk.window("Sayso"))
    assert desk.spawn(*COMMAND).wait(20) == 0
    until(lambda: desk.window("Sayso"))
    app.command("quit")
    assert app.process.wait(10) == 0


def test_commands_and_escape_control_listening(desk, editor, start, transcriber):
    app, words = start(), script("Go on.")
    transcriber.text = "What is on my shopping list?"
    app.command("start")
    app.next("listening")
    app.command("stop")
    assert app.end_of_turn()["code"] == "no_speech"
    for cancel in (lambda: app.command("cancel"), lambda: desk.x("key", "Escape")):
        app.command("start")
        app.next("listening")
        desk.speak(words)
        cancel()
        assert app.end_of_turn()["type"] == "cancelled"
    app.command("toggle")
    app.next("listening")
    desk.speak(words)
    assert app.end_of_turn().get("text") == "Your shopping list is empty.", app.events[-3:]
    assert editor.read_text() == ""
    until(lambda: not desk.is_recording())


def test_the_hotkey_survives_lock_keys_layouts_and_sleep(desk, editor, start):
    app = start()

    def answers():
        desk.x("keydown", 64, "key", 58, "keyup", 64)  # Alt and the M of a US keyboard.
        app.next("listening")
        app.command("cancel")
        return app.end_of_turn()["type"] == "cancelled"

    desk.run("setxkbmap", "de")
    desk.x("keydown", 108, "key", 24, 58, "keyup", 108)  # AltGr with Q and M.
    assert until(lambda: editor.read_text()[1:] and editor.read_text()) == "@µ"
    assert len(app.events) == 1
    desk.x("key", "Caps_Lock", "Num_Lock")
    assert answers()
    desk.run("setxkbmap", "ru")
    assert answers()
    app.process.send_signal(signal.SIGSTOP)
    time.sleep(1)
    app.process.send_signal(signal.SIGCONT)
    assert answers()


@pytest.mark.parametrize("desk", [{"tray": False}], indirect=True)
def test_with_no_tray_the_window_opens_and_no_microphone_is_explained(desk, start):
    for microphone in (DESK, HEADSET):
        desk.unplug(microphone)
    app = start()
    until(lambda: desk.window("Sayso"))
    desk.x("key", "alt+m")
    assert app.end_of_turn()["code"] == "no_microphone"


def test_a_cloud_user_holds_no_local_model_until_it_is_needed_and_can_pin_it(desk, launch, transcriber):
    app = launch(OPENAI_API_KEY="dummy", OPENAI_BASE_URL=transcriber.url)

    def provider():
        app.hold_and_say(script(ADD, 0.3))
        return app.next("transcript", final=True)["provider"]

    assert provider() == "openai"
    with open(f"/proc/{app.process.pid}/maps") as maps:  # noqa: PTH123
        assert "ctranslate2" not in maps.read()
    app.choose_from_menu("p", "Down", "Down", "Return")
    uploads = len(transcriber.uploads)
    assert (provider(), len(transcriber.uploads)) == ("local", uploads)


def test_retry_has_the_sound_when_every_provider_failed(desk, start, transcriber):
    app = start()
    transcriber.fault = 500
    app.hold_and_say(script(ADD, 0.3))
    assert app.end_of_turn()["sound_kept"]
    transcriber.fault = None
    until(lambda: desk.geometry(desk.window(POPUP))[3] > 100)
    desk.click(POPUP, 60, -70)
    assert "Added oat milk" in app.end_of_turn()["text"]


def test_the_terminal_can_listen_too(desk, whisper):
    words = script(0.2, ADD)
    ask = desk.spawn(*COMMAND, "ask", "--mic", "--json", env={"AUDIO_DEVICE": "1"}, stdout=subprocess.PIPE)
    assert json.loads(ask.stdout.readline())["device"] == HEADSET
    desk.speak(words, HEADSET)
    assert "Added oat milk" in json.loads(ask.stdout.readlines()[-1])["text"]


def test_with_no_sound_server_a_device_is_recorded_at_its_own_rate(desk, whisper):
    code = "import sayso_speech.devices as d; d.server_sources = lambda: None; import sayso.__main__"
    words = script(0.2, ADD)
    ask = desk.spawn(sys.executable, "-c", code, "ask", "--mic", "--json", stdout=subprocess.PIPE)
    assert json.loads(ask.stdout.readline())["device"] in ("default", "pulse")
    desk.speak(words)
    assert "Added oat milk" in json.loads(ask.stdout.readlines()[-1])["text"]


def test_typing_works_while_the_model_downloads(desk, tmp_path):
    with HubServer({"model.bin": b"x" * 1000}) as hub:
        hub.stalls = True
        env = {"HF_ENDPOINT": hub.url, "SAYSO_WHISPER_MODEL": "test/model", "XDG_CACHE_HOME": str(tmp_path)}
        desk.spawn(*COMMAND, env=env)
        until(lambda: hub.starts and desk.window(POPUP))
        desk.x("key", "alt+shift+t")
        desk.await_focus("Sayso")
        desk.x("type", "add tea to my shopping list")
        desk.x("key", "Return")
        until(lambda: "tea" in sayso("ask", "show my shopping list").out)
