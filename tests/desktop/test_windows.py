"""The typed window, Settings and the first run, with the real app behind them and no screen."""

import asyncio
import json
import sys
import threading
import tomllib
from base64 import b64decode
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from sayso import first_run
from sayso.ui import theme
from sayso.ui.settings.window import PAGES
from sayso.ui.text_block import TextBlock
from sayso.ui.turn_view import TurnView
from sayso_agent import trust
from sayso_agent.conversation import Conversation
from sayso_agent.history import Asked, Prose, Replied
from sayso_speech import capture
from tests.desktop.office import spawn
from tests.desktop.sitting import (
    Sitting,
    answer,
    control,
    controls,
    enter,
    name_of,
    pick,
    press,
    shows,
    text_of,
    wait,
)
from tests.servers.claude import call
from tests.servers.team import TeamServer

Key = Qt.Key
MCP_SERVER = Path(__file__).parents[1] / "servers/mcp_server.py"


@pytest.fixture
def sit(transcriber, monkeypatch, tmp_path):
    """Speech goes to a loopback service, so that no model is loaded."""
    monkeypatch.setenv("SAYSO_WHISPER_URL", transcriber.url)
    monkeypatch.setenv("SAYSO_WHISPER_MODEL", str(tmp_path))
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    # PortAudio would start with no sound server, and stay so for the tests that have one.
    monkeypatch.setattr(capture, "microphones", lambda: asyncio.sleep(0, []))
    with ExitStack() as sittings:
        yield lambda: sittings.enter_context(closing(Sitting()))


def saved(home):
    return tomllib.loads((home / "settings.toml").read_text())


def test_the_arrows_recall_requests_and_keep_the_draft_and_commands_are_completed(sit):
    app = sit()
    app.ask("add tea to my shopping list", "Added tea")
    editor = control(app.window, "Request")
    QTest.keyClicks(editor, "one")
    QTest.keyClick(editor, Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyClicks(editor, "two")

    def after(key):
        QTest.keyClick(editor, key)
        return editor.toPlainText()

    assert [after(Key.Key_Up), after(Key.Key_Up)] == ["one\ntwo", "add tea to my shopping list"]
    assert after(Key.Key_Down) == "one\ntwo"
    editor.clear()
    QTest.keyClicks(editor, "/sta")
    assert after(Key.Key_Tab) == "/status "
    assert after(Key.Key_Return) == ""
    shows(app.window, "Workspace:")


def test_dropped_files_and_a_pasted_picture_reach_the_model_and_a_bad_file_is_explained(claude, sit, tmp_path):
    (tmp_path / "notes <b>.txt").write_bytes("\ufeffZoë\r\nsecond".encode())
    (tmp_path / "report.pdf").write_bytes(b"%PDF\xff\0")
    window = sit().open_window()
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("notes <b>.txt", "report.pdf")])
    how = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(99, 99), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(99, 99), *how))
    shows(window, "report.pdf is neither a picture nor UTF-8 text")
    picture = QImage(9000, 90, QImage.Format.Format_RGB32)
    picture.fill(0)
    QApplication.clipboard().setImage(picture)
    control(window, "Request").paste()
    QApplication.clipboard().clear()
    claude.will("Seen.")
    enter(window, "Request", "Look")
    shows(window, "notes <b>.txt\nPasted picture\nSeen.")
    blocks = claude.requests[0]["messages"][0]["content"]
    assert any("Zoë\nsecond" in block.get("text", "") for block in blocks)
    [image] = [block["source"] for block in blocks if block["type"] == "image"]
    assert QImage.fromData(b64decode(image["data"])).width() == 2000


def test_a_past_conversation_is_found_reopened_whole_and_continued(claude, sit, store):
    long = Conversation(store, "terminal")
    for number in range(45):
        long.append(str(number), Asked(f"Question {number}.", ""), Replied([Prose(f"Lisbon {number}.")]))
    app = sit()
    app.ask("add tea to my shopping list", "Added tea")
    press(app.window, "Past conversations (Ctrl+F)")
    QTest.keyClicks(control(app.window, "Search conversations"), 'lisb "quest')
    found = control(app.window, "Conversations")
    wait(lambda: found.count() == 1 and found.item(0).text() == "Question 0.")
    QTest.keyClick(control(app.window, "Search conversations"), Key.Key_Return)
    shows(app.window, "Lisbon 44.")
    for oldest in (5, 0):
        press(app.window, "Show earlier requests")
        shows(app.window, f"Question {oldest}.")
    assert text_of(app.window).count("Lisbon") == 45
    assert not controls(app.window, "Show earlier requests")
    claude.will("Yes.")
    app.ask("And then?", "Yes.")
    assert "Lisbon 44." in json.dumps(claude.requests[0])


def test_a_deleted_conversation_leaves_no_word_in_any_file(claude, sit, home, tmp_path):
    app = sit()
    app.ask("add tea to my shopping list", "Added tea")
    press(app.window, "New conversation (Ctrl+N)")
    claude.will(call("write_file", "no", path="a.txt", content="xylophone"))
    claude.will("The xylophone is noted.")
    app.ask("My xylophone is a secret", "is noted")
    claude.will("A xylophone has wooden bars.", call("keep_answer"))
    app.ask("What is a xylophone?", "wooden bars")
    claude.will(call("timer_show"))
    app.ask("How long until the xylophone lesson", "No timer")
    press(app.window, "Past conversations (Ctrl+F)")
    press(app.window, "Delete conversation")
    answer("Delete")
    found = control(app.window, "Conversations")
    wait(lambda: found.count() == 1)
    wait(lambda: not any(b"xylophon" in file.read_bytes() for file in home.iterdir() if file.is_file()))
    assert found.item(0).text() == "add tea to my shopping list"
    assert "xylophone" not in text_of(app.window)
    QTest.keyClick(editor := control(app.window, "Request"), Key.Key_Up)
    assert editor.toPlainText() == "add tea to my shopping list"


def test_a_conversation_that_is_still_running_is_not_deleted(claude, sit):
    app = sit()
    claude.will("Thinking it over", gate=threading.Event())
    enter(app.open_window(), "Request", "Ponder")
    shows(app.window, "Thinking it over")
    id = app.window.turns.conversation
    assert app.run(lambda app: app.conversations.delete(id)).code == "conversation_busy"


def test_a_request_is_corrected_by_keyboard_and_the_draft_comes_back(sit):
    app = sit()
    app.ask("add tee to my shopping list", "Added tee")
    QTest.keyClicks(editor := control(app.window, "Request"), "draft")
    press(app.window, "add tee to my shopping list")
    enter(app.window, "Request", "add tea to my shopping list")
    shows(app.window, "Added tea")
    assert editor.toPlainText() == "draft"
    app.ask("show my shopping list", "Your shopping list\n1\ntea\n")
    assert "\ntee\n" not in text_of(app.window)


def test_a_teammates_question_and_its_report_come_up_in_the_popup_in_their_turn(sit, monkeypatch, tmp_path):
    with TeamServer() as claude:
        monkeypatch.setenv("ANTHROPIC_API_KEY", claude.key)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", claude.url)
        claude.will(spawn("scout"))
        claude.has("scout", call("bash", command="touch by-scout"))
        claude.has("scout", "I was not allowed.", gate=(gate := threading.Event()))
        app = sit()
        app.run(lambda app: app.ask("Start the job"))
        shows(app.popup, "scout asks")
        press(app.popup, "Deny")
        wait(lambda: len(claude.sent_by("scout")) == 2)
        app.run(lambda app: app.ask("/nonsense"))
        shows(app.popup, "There is no command")
        gate.set()
        wait(lambda: any(each.text.startswith("I was not") for each in app.popup.findChildren(TextBlock)))
        assert "There is no command" in text_of(app.popup)
        press(app.popup, "Close")
        shows(app.popup, "scout has finished\nI was not allowed.")
        shows(app.open_window(), "scout has finished")
        assert [each.title for each in app.run(lambda app: app.conversations.search(""))] == ["Start the job"]


def test_the_tray_shows_who_is_at_work_and_stops_one(sit, monkeypatch):
    with TeamServer() as claude:
        monkeypatch.setenv("ANTHROPIC_API_KEY", claude.key)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", claude.url)
        claude.will(spawn("scout"), spawn("scribe"))
        claude.has("scout", "Looking", gate=threading.Event())
        claude.has("scribe", "Written.", gate=(gate := threading.Event()))
        app = sit()
        tray, team = app.windows.tray, app.windows.menu.team
        assert not team.menuAction().isVisible()
        app.run(lambda app: app.ask("Start the job"))
        wait(lambda: tray.toolTip().endswith("scout is working\nscribe is working"))
        assert team.menuAction().isVisible()
        team.actions()[0].trigger()
        shows(app.window, "Teammates:")
        {action.text(): action for action in team.actions()}["Stop scout (working)"].trigger()
        wait(lambda: tray.toolTip().splitlines()[1:] == ["scribe is working"])
        gate.set()
        wait(lambda: "scribe" not in tray.toolTip())
        assert not team.menuAction().isVisible()


def test_stop_ends_its_own_request_and_no_other(claude, sit):
    app = sit()
    claude.will("A long job", gate=(gate := threading.Event()))
    claude.will("Never wanted")
    for request in ("Ponder", "And another thing"):
        enter(app.open_window(), "Request", request)
        shows(app.window, "A long job")
    wait(lambda: len(controls(app.window, "Stop")) == 2)
    press(app.window, "Stop")
    shows(app.window, "Cancelled")
    gate.set()
    shows(app.window, "tokens")


def test_calling_a_hit_wrong_never_undoes_another_request(sit):
    app = sit()
    app.ask("add tea to my shopping list", "Added tea")
    [tea] = {each.turn for each in app.window.findChildren(TurnView)}
    first = app.window.turns.conversation
    press(app.window, "New conversation (Ctrl+N)")
    app.window.close()
    app.run(lambda app: app.ask("add rice to my shopping list"))
    control(app.popup, "That’s wrong")
    app.run(lambda app: app.dispute(tea))
    shows(app.popup, "no longer the latest request")
    app.run(lambda app: app.ask("show my shopping list"))
    shows(app.popup, "1\ntea\n2\nrice")
    control(app.popup, "That’s wrong")
    app.run(lambda app: app.conversations.open(first))
    assert not controls(app.popup, "That’s wrong")


def test_calling_a_hit_wrong_is_refused_once_the_model_has_answered_a_yes(claude, sit):
    app = sit()
    app.ask("add tea to my shopping list", "Added tea")
    [tea] = {each.turn for each in app.window.findChildren(TurnView)}
    claude.will("Noted, whatever it was.")
    app.ask("yes", "whatever it was")
    app.run(lambda app: app.dispute(tea))
    shows(app.window, "no longer the latest request")
    assert len(claude.requests) == 1


def test_an_answer_that_ends_behind_a_closed_window_is_whole_when_that_opens(claude, sit):
    app = sit()
    claude.will("The start.", call("timer_show", "no"), gate=(gate := threading.Event()))
    claude.will("More of it. " * 400 + "The end.")
    enter(app.open_window(), "Request", "Go on")
    shows(app.window, "The start.")
    app.window.close()
    gate.set()
    wait(lambda: len(claude.requests) == 2)
    app.run(lambda app: app.ask("show my shopping list"))
    shows(app.popup, "is empty")
    shows(app.open_window(), "The end.")
    shows(app.window, "tokens")
    assert text_of(app.window).count("More of it.") == 400


def test_a_streamed_answer_is_whole_in_the_popup(claude, sit):
    claude.will(
        "Use **slicing**:\n\n```python\nitems = [1, 2, 3]\nprint(items[::-1])\n```\n\n- It copies\n- It is short"
    )
    app = sit()
    app.run(lambda app: app.ask("How do I reverse a list?"))
    shows(app.popup, "tokens")
    wait(lambda: not app.popup.findChild(QScrollArea).verticalScrollBar().maximum())


def test_settings_apply_at_once_keep_comments_and_refuse_what_is_wrong(claude, sit, home, tmp_path):
    written = '# Mine\nvocabulary = [\n  "Zoë", # my sister\n  "Bob",\n]\nModel = "sonnet" # cheap enough\n'
    (home / "settings.toml").write_text(written)
    app = sit()
    settings = app.settings("Assistant")
    pick(settings, "Model", "Claude Haiku")
    enter(settings, "Workspace", str(tmp_path / "work"))
    enter(app.settings("Speech"), "Vocabulary", "Zoë, Kubernetes")
    enter(settings, "Languages", "en, French")
    shows(settings, "“en, French” cannot be used. It takes language codes")
    assert control(settings, "Languages").text() == "en, French"
    pick(app.settings("General"), "Appearance", "Dark")
    press(settings, "Cue sounds")
    wait(lambda: theme.current() is theme.DARK and "cue_sounds" in saved(home))
    assert saved(home) == {
        "vocabulary": ["Zoë", "Kubernetes"],
        "Model": "haiku",
        "workspace": str(tmp_path / "work"),
        "theme": "dark",
        "cue_sounds": False,
    }
    assert all(f"# {words}" in (home / "settings.toml").read_text() for words in ("Mine", "my sister", "cheap enough"))
    claude.will(call("write_file", path="a.txt", content="A"))
    app.ask("Write it", "Created")
    assert "haiku" in claude.requests[0]["model"]
    assert (tmp_path / "work/a.txt").exists()


def test_a_settings_file_that_is_broken_is_reported_and_left_alone(sit, home):
    app = sit()
    settings = app.settings("General")
    (home / "settings.toml").write_text("theme = dark")
    press(settings, "Cue sounds")
    shows(settings, "cannot be read")
    assert (home / "settings.toml").read_text() == "theme = dark"


def test_a_missing_key_is_mended_from_its_error_and_can_be_removed(claude, sit, home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    app = sit()
    app.ask("Why is the sky blue?", "needs Claude")
    press(app.window, "Add a key…")
    settings = app.windows.settings
    QTest.keyClicks(control(settings, "Claude key"), "wrong")
    press(settings, "Test: Claude key")
    shows(settings, "rejected")
    enter(settings, "Claude key", claude.key)
    shows(settings, "is in the system keyring")
    assert (home / "keyring.sayso.ANTHROPIC_API_KEY").read_text() == claude.key
    assert claude.key not in (home / "settings.toml").read_text()
    claude.will("Scattering.")
    press(app.window, "Try again")
    shows(app.window, "Scattering.")
    press(settings, "Remove: Claude key")
    shows(settings, "removed")
    app.ask("And the sea?", "And the sea?\nThat request needs Claude")


def test_a_speech_key_changes_where_the_sound_is_said_to_go(sit, transcriber):
    app = sit()
    shows(app.settings("Speech"), "Your voice is sent to 127.0.0.1, to be")
    enter(app.settings("Keys"), "Address", transcriber.url.replace("127.0.0.1", "localhost"))
    shows(settings := app.settings("Speech"), "sent to localhost, or if that fails, to 127.0.0.1")
    pick(settings, "Speech provider", "local Whisper")
    shows(settings, "never leaves it")


def test_mcp_servers_are_added_shown_and_removed_and_rules_revoked(sit, home, store):
    app = sit()
    settings = app.settings("MCP servers")
    for name, line in (("good", f'MODE=a "{sys.executable}" "{MCP_SERVER}"'), ("bad", "no-such-program")):
        QTest.keyClicks(control(settings, "Server name"), name)
        enter(settings, "Command or address", line)
        shows(settings, name)
    shows(settings, "Running, with")
    shows(settings, "no-such-program is not installed")
    press(settings, "good")
    shows(settings, "good\nOff")
    press(settings, "Remove: bad")
    answer("Remove")
    wait(lambda: "bad" not in text_of(settings))
    entry = {"command": sys.executable, "args": [str(MCP_SERVER)], "env": {"MODE": "a"}, "disabled": True}
    assert json.loads((home / "mcp.json").read_text()) == {"mcpServers": {"good": entry}}

    trust.keep_rule(store, trust.Rule("bash ls", "<b>ls</b>"))
    shows(app.settings("Approvals"), "Always allow <b>ls</b>")
    press(settings, "Revoke: <b>ls</b>")
    shows(settings, "Nothing is always allowed")
    assert not trust.standing_rules(store)


def test_what_was_learned_is_listed_with_its_hits_and_can_be_disputed_asked_again_and_forgotten(claude, sit):
    app = sit()
    claude.will(call("list_add", list="shopping", items=["tea"]))
    claude.will("JavaScript with types.", call("keep_answer"))
    app.ask("Tea needs to go on the shopping list", "Added tea")
    app.ask("What is TypeScript?", "with types")
    app.ask("What is TypeScript?", "cached answer")
    claude.will("A typed JavaScript.", call("keep_answer"))
    press(app.window, "Ask again")
    shows(app.window, "A typed JavaScript.")
    app.ask("Tea needs to go on the shopping list", "already has tea")
    shows(settings := app.settings("Learned commands"), "1 hit · saved")
    press(settings, "Forget: What is TypeScript?")
    wait(lambda: "TypeScript" not in text_of(settings))
    claude.will("What did you mean, then")
    press(app.open_window(), "That’s wrong")
    shows(app.window, "What did you mean")
    shows(app.settings(""), "It was wrong")
    press(settings, "Clear…: all learned commands")
    answer("Clear")
    shows(settings, "Nothing has been learned yet")


def test_the_first_run_changes_nothing_unasked_and_keeps_a_found_key_with_its_address(claude, sit, home, tmp_path):
    app = sit()
    welcome = wait(lambda: app.windows.welcome)
    for _ in range(2):
        press(welcome, "Continue")
    enter(welcome, "Say a command", "add tea to my shopping list")
    shows(welcome, "Added tea")
    press(welcome, "Continue")
    shows(welcome, "ANTHROPIC_API_KEY")
    assert not [*tmp_path.rglob("*.desktop")]
    assert not (home / "settings.toml").exists()
    for name in ("Add: launcher entry", "Start at login", "Save: the keys that were found"):
        press(welcome, name)
    shows(welcome, "is in the system keyring")
    assert saved(home) == {"anthropic_base_url": claude.url, "keys_in_keyring": ["ANTHROPIC_API_KEY"]}
    assert {path.parent.name for path in (tmp_path / "user").rglob("*.desktop")} == {"applications", "autostart"}
    press(welcome, "Done")
    assert not app.run(lambda app: first_run.is_due(app.store))


def test_every_control_has_a_name_and_is_reached_by_tab(claude, sit):
    def check(window):
        window.activateWindow()
        wait(window.isActiveWindow)
        stops = {each for each in window.findChildren(QWidget) if each.isVisible() and each.isEnabled()}
        stops = {
            each for each in stops if each.inherits("QAbstractButton") or each.focusPolicy() & Qt.FocusPolicy.TabFocus
        }
        assert all(map(name_of, stops))
        reached = set()
        for _ in range(2 * len(stops)):
            QTest.keyClick(QApplication.focusWidget() or window, Key.Key_Tab)
            reached.add(QApplication.focusWidget())
        assert {name_of(each) for each in stops - reached} <= set(PAGES)  # The arrows go through those.

    app = sit()
    welcome = wait(lambda: app.windows.welcome)
    for step in ("Continue", "Continue", "Continue", "Done"):
        check(welcome)
        press(welcome, step)
    check(app.open_window())
    app.ask("add tea to my shopping list", "Added tea")
    claude.will("See [this](https://example.com).", call("bash", command="ls"))
    enter(app.window, "Request", "List the files")
    press(app.window, "Past conversations (Ctrl+F)")
    control(app.window, "Deny")
    check(app.window)
    settings = app.settings("General")
    for page in PAGES:
        shows(settings, page)
        check(settings)
        control(settings, page).setFocus()
        QTest.keyClick(control(settings, page), Key.Key_Down)
