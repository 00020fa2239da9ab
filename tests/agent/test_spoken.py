import random
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sayso_agent.errors import ToolError
from sayso_agent.spoken.durations import duration_text, seconds_in
from sayso_agent.spoken.moments import clock_text, moment, period
from sayso_agent.spoken.repeats import next_after, repeat_rule, rule_text

LONDON = ZoneInfo("Europe/London")
NOW = datetime(2027, 3, 24, 15, tzinfo=LONDON)  # A Wednesday. The clocks go forward at 1:00 on Sunday the 28th.


@pytest.mark.parametrize(
    ("spoken", "seconds"),
    [
        ("an hour and a half", 5400),
        ("one and a half hours", 5400),
        ("half an hour", 1800),
        ("a quarter of an hour", 900),
        ("three quarters of an hour", 2700),
        ("Twenty-five minutes", 1500),
        ("twenty second", 20),
        ("a second", 1),
        ("10-minute", 600),
        ("3 hours, and 10 minutes.", 11_400),
        ("1h30m", 5400),
        ("a minute and 30 seconds", 90),
        ("a hundred and twenty seconds", 120),
        ("2.5 min", 150),
        (".5 hours", 1800),
        *(
            (text, None)
            for text in ["ten", "", "0 minutes", "-5 minutes", "ten minutes, five minutes", "a few minutes"]
        ),
        *((text, None) for text in ["ten minutes and pause", "five or ten minutes", "2 months", "1e9 hours"]),
    ],
)
def test_lengths_of_time(spoken, seconds):
    assert seconds_in(spoken) == seconds


@pytest.mark.parametrize(
    ("spoken", "expected"),
    [
        ("half past seven tomorrow", "03-25 07:30"),
        ("tomorrow at quarter to eight in the evening", "03-25 19:45"),
        ("in an hour and a half", "03-24 16:30"),
        ("20 minutes from now", "03-24 15:20"),
        ("next Friday at 3", "03-26 15:00"),
        ("Friday next week at 9", "04-02 09:00"),
        ("Wednesday at noon", "03-31 12:00"),
        ("at seven", "03-24 19:00"),
        ("at two", "03-25 14:00"),
        ("seven oh five a.m.", "03-25 07:05"),
        ("seven thirty tomorrow morning", "03-25 07:30"),
        ("7.30 P.M.", "03-24 19:30"),
        ("730pm", "03-24 19:30"),
        ("07:30", "03-25 07:30"),
        ("ten to one tomorrow", "03-25 12:50"),
        ("tonight at 9", "03-24 21:00"),
        ("tonight at one", "03-25 01:00"),
        ("12 am", "03-25 00:00"),
        ("Friday at midnight", "03-27 00:00"),
        ("this evening at six o'clock", "03-24 18:00"),
        ("on the third of April at 10", "04-03 10:00"),
        ("April 3 at 10:15", "04-03 10:15"),
        ("the twenty second of May at 9 am", "05-22 09:00"),
        ("March 24th at 6 pm", "03-24 18:00"),
        ("the 30th at 9", "03-30 09:00"),
        ("the day after tomorrow at 8", "03-26 08:00"),
        ("in 3 days at 9", "03-27 09:00"),
        ("2027-04-01 06:00", "04-01 06:00"),
        ("2027-04-01T06:00:00Z", "04-01 07:00"),
        ("in 96 hours", "03-28 16:00"),
        ("Sunday at 9", "03-28 09:00"),
    ],
)
def test_moments(spoken, expected):
    assert f"{moment(spoken, NOW):%Y-%m-%d %H:%M}" == f"2027-{expected}"


@pytest.mark.parametrize(
    "spoken",
    [
        "later",
        "tomorrow 2 to 4 pm",
        "99 past 7",
        "tomorrow",
        "tomorrow morning",
        "May at 9",
        "01/02/2028 at 9",
        "25:00",
        "7:75",
        "13 am",
        "yesterday at 9",
        "today at 9 am",
        "seven, no, eight",
        "at 7 or 8",
        "Sunday at 1:30 am",
        "February 30th at 9",
        "April 31 at 9",
        "Monday 3 April at 9",
        "at 7 pm in the morning",
        "at 9 in Tokyo",
        "every day at 9",
        "2027-13-01 09:00",
    ],
)
def test_what_cannot_be_resolved_is_an_error(spoken):
    with pytest.raises(ToolError):
        moment(spoken, NOW)


@pytest.mark.parametrize(
    ("spoken", "start", "end"),
    [
        ("today", "03-24 00", "03-25 00"),
        ("next Friday", "03-26 00", "03-27 00"),
        ("tomorrow afternoon", "03-25 12", "03-25 18"),
        ("tonight", "03-24 18", "03-25 00"),
        ("this weekend", "03-27 00", "03-29 00"),
        ("next week", "03-29 00", "04-05 00"),
        ("the next three days", "03-24 15", "03-27 15"),
        ("Friday at 3", "03-26 15", "03-26 16"),
        ("tomorrow 2 to 4", "03-25 14", "03-25 16"),
        ("on Friday from nine to five", "03-26 09", "03-26 17"),
        ("between 10 and 1 tomorrow", "03-25 10", "03-25 13"),
        ("tomorrow 8 to 10 pm", "03-25 20", "03-25 22"),
    ],
)
def test_periods(spoken, start, end):
    assert [f"{each:%m-%d %H}" for each in period(spoken, NOW)] == [start, end]


@pytest.mark.parametrize(
    ("spoken", "words", "start", "following"),
    [
        ("daily", "every day", "2027-03-27 07:00", "2027-03-28 07:00"),
        ("on weekdays", "every weekday", "2027-03-26 07:00", "2027-03-29 07:00"),
        ("every Monday and Thursday", "every Monday, Thursday", "2027-03-25 07:00", "2027-03-29 07:00"),
        ("every other week", "every 2 weeks", "2027-03-25 07:00", "2027-04-08 07:00"),
        ("every two hours", "every 2 hours", "2027-03-28 00:30", "2027-03-28 03:30"),
        ("monthly", "every month", "2027-03-31 09:00", "2027-04-30 09:00"),
    ],
)
def test_repetition_keeps_to_the_clock_across_a_change(spoken, words, start, following):
    rule, first = repeat_rule(spoken), datetime.fromisoformat(start).replace(tzinfo=LONDON)
    assert (rule_text(rule), f"{next_after(rule, first, first):%Y-%m-%d %H:%M}") == (words, following)


def test_what_a_reply_states_reads_back_the_same():
    chance = random.Random(5)
    for _ in range(300):
        seconds = chance.randrange(1, 10**6)
        assert seconds_in(duration_text(seconds)) == seconds
        when = NOW + timedelta(days=7, minutes=chance.randrange(200 * 24 * 60))
        assert moment(f"{when:%A} {when.day} {when:%B} at {clock_text(when)}", NOW) == when


def test_just_after_midnight_tonight_is_now_and_tomorrow_is_in_doubt():
    now = NOW.replace(hour=0, minute=30)
    assert [moment(spoken, now) for spoken in ("tonight at 1", "at 7")] == [NOW.replace(hour=1), NOW.replace(hour=7)]
    with pytest.raises(ToolError, match="Wednesday or Thursday"):
        moment("tomorrow at 7", now)
