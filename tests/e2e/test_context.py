"""The selection and the screen reach the model only when they are asked for, and visibly."""

import base64
import sys

import pytest
from PySide6.QtGui import QImage

from sayso.platform.x11_selection import read_highlighted
from sayso.tools.context import desktop_tools
from sayso_agent.events import Approval
from tests.e2e.seating import sit_at

SELECTS = """
import sys
from PySide6.QtWidgets import *
app = QApplication([])
text = QPlainTextEdit(sys.argv[2] * int(sys.argv[3]), windowTitle=sys.argv[1], styleSheet="background: #20c040")
text.showMaximized(); sys.argv[2] and app.clipboard().setText(text.toPlainText(), app.clipboard().Mode.Selection)
app.exec()
"""


@pytest.fixture
def open_app(desk, user, monkeypatch):
    sit_at(desk, monkeypatch)
    user.equip(*desktop_tools(None, desk.env))

    def open_app(title, selected="", times=1):
        desk.spawn(sys.executable, "-c", SELECTS, title, selected, str(times))
        desk.await_focus(title)

    return open_app


async def test_this_is_the_selection_in_the_focused_app_and_one_left_in_another_is_asked_about(user, open_app):
    assert "No text is selected" in (await user.calls("selection_read", "Explain this")).text
    open_app("Mail", "Send it now, Zoë!")
    sent = await user.calls("selection_read", "Make this more polite")
    assert (sent.summary, user.seen(Approval)) == ("Sent from the selection: Send it now, Zoë!", [])
    assert "Send it now" in str(user.server.requests[-1]["messages"][-1])
    assert not (await user.calls("selection_read", "What's on this week?")).ok

    open_app("Browser")
    assert not (await user.calls("selection_read", "Explain this")).ok
    assert [question.detail for question in user.seen(Approval)] == ["Send it now, Zoë!"] * 2
    assert "Send it now" not in str(user.server.requests[-1]["messages"][-1])
    assert (await user.calls("selection_read", "Explain what I selected")).ok

    open_app("Log", "A line é\n", 40_000)  # X11 hands this much over in parts.
    assert read_highlighted() == ("A line é\n" * 40_000, True)


async def test_the_screen_is_sent_when_the_user_points_at_it(user, open_app):
    open_app("Green")
    assert not (await user.calls("screen_read", "Lock the screen")).ok
    assert "image" not in str(user.server.requests[-1]["messages"])
    assert (await user.calls("screen_read", "What's on my screen?")).summary == "Sent a picture of your screen."
    parts = user.server.requests[-1]["messages"][-1]["content"][0]["content"]
    picture = QImage.fromData(base64.b64decode(next(part["source"]["data"] for part in parts if "source" in part)))
    assert picture.size().toTuple() == (1280, 800)
    assert picture.pixelColor(640, 400).getRgb()[:3] == pytest.approx((0x20, 0xC0, 0x40), abs=6)
