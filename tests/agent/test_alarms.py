import asyncio
from datetime import timedelta

import pytest

from sayso_agent.alarms import keep_watch, take_due
from sayso_agent.store import Store


@pytest.fixture
async def watch(user):
    """A tray app that is running, but looks away."""
    task = asyncio.create_task(keep_watch(user.store, "tray", lambda start=user.now: start, print))
    await asyncio.sleep(0)
    yield
    task.cancel()


def wait(user, **time):
    user.now += timedelta(**time)
    return [rang.text for rang in take_due(user.store, user.now)]


async def test_a_timer_pauses_resumes_rings_once_and_snoozes(user, watch):
    assert await user.says("Set a timer for ten minutes.") == "Started a timer for 10 minutes."
    assert wait(user, minutes=4) == []
    assert await user.says("pause the timer") == "Paused the timer for 10 minutes."
    assert wait(user, hours=1) == []
    assert "6 minutes left, paused" in await user.says("how long is left on my timer")
    await user.ask("resume the timer")
    assert [wait(user, minutes=6), wait(user, seconds=1)] == [["Your timer for 10 minutes is done"], []]
    assert await user.says("snooze for 2 minutes") == "Snoozed for 2 minutes."
    assert len(wait(user, minutes=2)) == 1


async def test_the_reply_says_when_nothing_is_running_to_ring(user):
    assert "will not ring until" in await user.says("set a 5 minute timer")


async def test_one_of_two_timers_is_never_guessed(user):
    await user.calls("timer_set", duration="8 minutes", label="pasta")
    await user.ask("set a timer for an hour")
    assert user.hit("cancel the timer") is None
    assert not (await user.calls("timer_cancel")).ok
    assert (await user.calls("timer_cancel", which="the pasta timer")).text == "Cancelled the pasta timer."
    await user.ask("undo")
    assert (await user.calls("timer_cancel", which="60 minutes")).text == "Cancelled the timer for 1 hour."


async def test_what_fell_due_during_sleep_or_a_restart_rings_once_and_a_series_goes_on(user, watch):
    reply = await user.calls("reminder_set", when="half past six", repeat="weekdays", alarm=True)
    assert reply.text == "Alarm set for tomorrow at 6:30 AM, then every weekday."
    assert (
        await user.says("Remind me to call the bank tomorrow at 9.")
        == "Reminder set for tomorrow at 9:00 AM: call the bank."
    )
    user.now += timedelta(days=3)
    assert [rang.text for rang in take_due(Store(user.store.path), user.now)] == [
        "Alarm (due on Thursday 25 March at 6:30 AM)",
        "Reminder: call the bank (due on Thursday 25 March at 9:00 AM)",
    ]
    assert wait(user, seconds=1) == []
    assert await user.says("show my alarms") == "Your alarms:\n1. Alarm, on Monday 29 March at 6:30 AM, every weekday"


async def test_a_reminder_is_cancelled_by_its_words_or_its_time(user):
    for text, when in (("call Mum", "5 pm"), ("call the bank", "Friday at 9"), ("stretch", "6 pm")):
        await user.calls("reminder_set", text=text, when=when)
    assert not (await user.calls("reminder_cancel", which="call")).ok
    assert "bank" in (await user.calls("reminder_cancel", which="nine o'clock")).text
    assert "Mum" in (await user.calls("reminder_cancel", which="call")).text


async def test_a_terminal_rings_only_while_no_tray_app_does(user):
    rung = []

    def start(ringer):
        return asyncio.create_task(
            keep_watch(Store(user.store.path), ringer, lambda: user.now, lambda _: rung.append(ringer))
        )

    async def ring():
        assert (await user.says("set a timer for 2 seconds")).startswith("Started")
        user.now, count = user.now + timedelta(seconds=2), len(rung)
        while len(rung) == count:
            await asyncio.sleep(0.02)

    terminal, tray = start("terminal"), start("tray")
    await asyncio.sleep(0)
    await ring()
    tray.cancel()
    await ring()
    terminal.cancel()
    assert rung == ["tray", "terminal"]


@pytest.mark.parametrize(
    "text",
    [
        "don't set a timer for ten minutes",
        "set a timer for ten minutes and pause the music",
        "set a timer for",
        "set a timer for ten",
        "how do I set a timer",
        "I set an alarm for seven",
        "set an alarm for seven, no, eight",
        "set an alarm for seven every other full moon",
        "wake me up at seven",
        "remind me to water the plants twice weekly",
        "remind me to water the plants every so often at 9",
        "remind me to do that at five",
        "remind me to take bus 7",
        "remind me to check in for the flight at six at five",
        "turn on all of my alarms",
        "cancel the timer in ten minutes",
        "what is 24/7",
        "what is 2 + 2 times 3",
        "what time is it in Springfield",
        "remember that song",
        "remember that my name is Sam and set a timer",
        "am I free to go",
    ],
)
async def test_doubtful_requests_miss(user, text):
    assert user.hit(text) is None


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("0.1 + 0.2", "0.3"),
        ("2^64", "18,446,744,073,709,551,616"),
        ("1/3", "0.333333333333333"),
        ("sqrt(16) * 25", "100"),
        ("round(2.5)", "3"),
        ("-7 % 3", "2"),
        ("sin(pi)", "0"),
        ("1/0", None),
        ("round(1e70, 10**999990)", None),
        ("9**9**9", None),
        ("open('x')", None),
        ("(1).__class__", None),
        ("'a' * 9", None),
        ("sqrt(-1)", None),
        ("1,000 + 1", None),
        ("1; 2", None),
    ],
)
async def test_the_calculator(user, expression, answer):
    result = await user.calls("calculate", expression=expression)
    assert (result.text if result.ok else None) == (answer and f"{expression} = {answer}")


async def test_sums_and_the_time_need_no_model(user):
    assert await user.says("What's fifteen percent of 80?") == "15 / 100 * 80 = 12"
    assert await user.says("What time is it?") == "It is 3:00 PM on Wednesday 24 March 2027."
    assert (await user.calls("time_show", zone="Tokyo")).text == "It is 12:00 AM on Thursday 25 March 2027 in Tokyo."


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Set an alarm for 7 a.m.", "Alarm set for tomorrow at 7:00 AM."),
        ("set an alarm for half past seven tomorrow", "Alarm set for tomorrow at 7:30 AM."),
        ("remind me to call the dentist at 2", "Reminder set for tomorrow at 2:00 PM: call the dentist."),
        ("set a timer for .5 hours", "Started a timer for 30 minutes."),
        ("what is .5 times 4", "0.5 * 4 = 2"),
        ("what's on my calendar for today", "Nothing is on your calendar today."),
    ],
)
async def test_common_requests_hit_rightly(user, watch, text, reply):
    assert await user.says(text) == reply
