import re

import pytest
from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QApplication, QScrollArea

from sayso.events import Cancelled, Failed, Stamped, Started
from sayso.hotkeys.gesture import Gesture, Move
from sayso.replay import Typed
from sayso.ui import markup, pieces
from sayso.ui.popup import Popup, placed
from sayso.vocabulary import corrected_terms
from sayso_agent.events import Approval, Lookup, Result, Text, Thinking, ToolCall, ToolResult
from sayso_agent.trust import Verdict
from sayso_speech.events import Heard, Listening, Notice, Progress, Transcript
from tests.desktop.sitting import controls, press, shows, start_qt, text_of, wait

HOSTILE = '<h1>big</h1><img src="http://127.0.0.1:9/x.png">'


class Shown:
    """A popup, as the user sees it."""

    def __init__(self):
        self.asked, self.talking = [], self
        self.popup = Popup(lambda action: action(self))

    def __getattr__(self, name):
        return lambda *arguments: self.asked.append((name, *arguments))

    def play(self, *events, turn="1"):
        for event in events:
            if isinstance(event, Started):
                self.popup.follow(turn)
            self.popup.take(Stamped(event, turn))
            QApplication.processEvents()

    @property
    def text(self):
        return text_of(self.popup)

    def click(self, name):
        press(self.popup, name)


@pytest.fixture
def shown():
    start_qt()
    shown = Shown()
    yield shown
    shown.popup.dismiss()


def test_the_pill_says_listening_only_once_samples_arrive_and_grows_into_a_card(shown):
    shown.play(Started("", listening=True))
    assert shown.popup.isVisible()
    assert "Listening" not in shown.text
    shown.play(Listening("USB Headset"))
    assert shown.text.split("\n") == ["Listening…", "USB Headset"]
    shown.play(Transcript("Add tea", False, "local"))
    assert shown.text == "Add tea"
    pill = shown.popup.height()
    shown.play(Transcript("Add tea.", True, "local"), ToolResult("c1", "list_add", True, "Added tea.", True))
    shown.play(Result("Added tea.", "cache", 4))
    assert shown.text.count("Added tea.") == 1
    assert "cached · 4 ms" in shown.text
    assert shown.popup.height() > pill
    shown.click("Undo: Added tea.")
    assert shown.asked == [("undo", "c1")]


def test_the_pill_stops_saying_listening_when_the_microphone_closes(shown):
    shown.play(Started("", listening=True), Listening("USB Headset"), Heard())
    assert shown.text == "Transcribing…"


def test_nobodys_text_is_taken_for_html(shown):
    shown.play(Started(HOSTILE), Text(HOSTILE), ToolResult("1", "x", True, HOSTILE), Notice(HOSTILE))
    shown.play(ToolResult("2", "x", True, f"{HOSTILE}:\n1. {HOSTILE}"), Failed("x", HOSTILE, HOSTILE))
    assert shown.text.count(HOSTILE) == 8
    assert "<img" not in markup.markdown("![x](http://127.0.0.1:9/x.png)")


def test_a_long_answer_is_whole_and_its_code_is_not_split(shown):
    code = "```python\n" + "x = 1\n\n" * 400 + "```"
    answer = "\n\n".join([*(f"Paragraph {n} of it." for n in range(300)), code, "The end."])
    shown.play(
        Started("Go"), *(Text(answer[at : at + 500]) for at in range(0, len(answer), 500)), Result(answer, "model", 9)
    )
    shows(shown.popup, "The end.")
    assert (shown.text.count("Paragraph"), shown.text.count("x = 1"), shown.text.count("`")) == (300, 400, 0)


def test_the_card_is_as_tall_as_an_answer_that_came_in_parts(shown):
    shown.play(Started("Go"))
    for part in ("One.", "Two.", "Three."):
        shown.play(Text(f"\n\n{part}"))
        shows(shown.popup, part)
        wait(lambda: not shown.popup.findChild(QScrollArea).verticalScrollBar().maximum())


def test_a_long_job_comes_back_when_it_ends_behind_a_quick_one(shown):
    shown.play(Started("Write a poem"), Text("Roses"), turn="long")
    shown.play(Started("Add tea"), Result("Added tea.", "cache", 1), turn="quick")
    assert "Roses" not in shown.text
    shown.play(Text(" are red"), Result("Roses are red", "model", 1), turn="long")
    assert "Roses are red" in shown.text


def test_a_request_that_is_abandoned_leaves_nothing_on_screen(shown):
    shown.play(Started("", listening=True), Cancelled())
    assert not shown.popup.isVisible()


def test_sound_that_was_kept_can_be_retried(shown):
    shown.play(Started("", listening=True), Failed("timeout", "No answer.", "Try again.", True, True, "1"))
    shown.click("Retry")
    assert shown.asked == [("retry", "1")]


def test_a_download_shows_its_size(shown):
    shown.play(Progress("download", "small", 200_000_000, 969_000_000), turn="")
    assert "200 of 969 MB" in shown.text
    shown.play(Started("", listening=True), Heard())
    shown.play(Progress("download", "small", 300_000_000, 969_000_000), turn="")
    assert "300 of 969 MB" in shown.text
    shown.click("Stop")
    assert shown.asked == [("stop", "1")]


@pytest.mark.parametrize("screen", [QRect(0, 0, 1920, 1080), QRect(-1097, -617, 1097, 617), QRect(0, 0, 480, 320)])
def test_the_popup_is_whole_on_any_screen(screen):
    assert screen.contains(placed(QSize(560, 5000), screen))


def test_auto_repeat_is_one_press_and_a_short_press_is_a_tap():
    gesture = Gesture()
    assert [gesture.press(at / 30) for at in range(30)] == [Move.PRESS] + [None] * 29
    assert [gesture.release(1), gesture.release(1.1)] == [Move.LET_GO, None]
    assert [gesture.press(2), gesture.release(2.1)] == [Move.PRESS, Move.TAP]


def test_a_question_comes_back_from_behind_a_later_request_and_closing_it_is_a_no(shown):
    shown.play(Started("Tidy up"), Approval("c1", "bash", {}, "Run this?", HOSTILE), turn="asking")
    shown.play(Started("", listening=True), Failed("question_waiting", "Wait.", ""), turn="later")
    assert HOSTILE in shown.text
    shown.click("Close")
    assert shown.asked == [("answer", "c1", Verdict(False))]


@pytest.mark.parametrize(
    "answer",
    [
        "A sentence of plain words. " * 1000,
        "x" * 20_000,
        "".join(f"{n}. Item\n   - within it\n" for n in range(1, 900)),
        "| a | b |\n|---|---|\n" + "| one | two |\n" * 900,
        "````md\n" + "```\n# no heading\n```\n" * 900 + "````\n\nThe end.",
    ],
    ids=["paragraph", "word", "list", "table", "code"],
)
def test_any_long_answer_is_drawn_in_small_pieces_that_read_the_same(answer):
    def read(*texts):
        html = "".join(map(markup.markdown, texts))
        return "".join(re.sub(r"<thead>.*?</thead>|<.*?>", "", html, flags=re.DOTALL).split()), html.count("<li>")

    cut, rest = [], answer
    while rest:
        piece, rest = pieces.cut(rest)
        cut.append(piece)
    assert max(map(len, cut)) < 1700
    assert read(*cut) == read(answer)


def test_an_agenda_is_rows_of_times_and_titles(shown):
    agenda = "Your calendar today:\n1. all day: Holiday\n2. 9:00 AM to 9:30 AM: Call at 10:00: notes"
    shown.play(Started("Agenda"), ToolResult("1", "calendar_show", True, agenda))
    assert "all day\nHoliday\n9:00 AM to 9:30 AM\nCall at 10:00: notes" in shown.text


def test_thinking_shows_until_the_answer_begins_and_is_not_copied(shown):
    shown.play(Started("Why?"), Thinking("Let me see."))
    assert "Let me see." in shown.text
    shown.play(Text("Because."), Result("Because.", "model", 9))
    assert "Let me see." not in shown.text
    shown.click("Copy")
    shown.click("Insert")
    assert (QApplication.clipboard().text(), shown.asked) == ("Because.", [("insert", "Because.")])


def test_only_the_latest_hit_can_be_called_wrong(shown):
    hit = ToolCall("1", "list_add", {}), ToolResult("1", "list_add", True, "Added."), Result("Added.", "cache", 1)
    shown.play(Typed("Add tea"), *hit)
    shown.click("That’s wrong")
    assert shown.asked == [("dispute", "1")]
    shown.popup.take(Stamped(Started("Typed in the window"), "2"))
    assert not controls(shown.popup, "That’s wrong")
    shown.play(Typed("A slow one"), turn="3")
    shown.popup.take(Stamped(Started("Typed meanwhile"), "4"))
    shown.play(*hit, turn="3")
    assert "Added." in shown.text
    assert not controls(shown.popup, "That’s wrong")


def test_a_click_neither_runs_dictated_words_nor_stops_a_job_that_is_acting(shown):
    shown.play(Started("", listening=True), Transcript("Delete it all.", True, "local"), Result("Typed.", "cache", 0))
    assert not controls(shown.popup, "Delete it all.")
    shown.click("Copy")
    assert QApplication.clipboard().text() == "Delete it all."
    shown.play(Started("", listening=True), Transcript("Add tea.", True, "local"), Lookup(True, 1), turn="2")
    assert controls(shown.popup, "Add tea.")
    shown.play(ToolCall("1", "bash", {}), turn="2")
    assert not controls(shown.popup, "Add tea.")


def test_a_request_that_has_acted_is_not_offered_again(shown):
    failed = Failed("model_unavailable", "Claude is unavailable.", "", retryable=True)
    shown.play(Typed("Tidy up"), failed)
    shown.click("Try again")
    assert shown.asked == [("ask", "Tidy up", ())]
    shown.play(Typed("Tidy up"), ToolCall("1", "bash", {}), failed, turn="2")
    assert not controls(shown.popup, "Try again")
    shown.popup.follow("3")  # As for a question, halfway through a request that was typed in the window.
    shown.play(failed, turn="3")
    assert "Nothing was done" not in shown.text


@pytest.mark.parametrize(
    ("heard", "meant", "terms"),
    [
        ("Remind me to call Shiv on.", "Remind me to call Siobhan", ["Siobhan"]),
        ("Add keen wa to my list", "Add quinoa to my list", ["quinoa"]),
        ("Play nina some own.", "Play Nina Simone.", ["Simone"]),
        ("Open see plus plus notes", "Open C++ notes", ["C++"]),
        ("Set a timer for 15 minutes", "Set a timer for fifty minutes", []),
        ("Add milk to my list", "Add milk and eggs to my list", []),
        ("Add milk to my list", "What is the weather in Oslo?", []),
        ("", "Typed, not heard", []),
    ],
)
def test_a_correction_teaches_only_the_misheard_words(heard, meant, terms):
    assert corrected_terms(heard, meant) == terms
