import random
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sayso_agent.calendars import entries
from sayso_agent.calendars.parsing import parse
from sayso_agent.calendars.sources import agenda
from sayso_agent.surroundings import Surroundings

START = datetime(2027, 1, 1, tzinfo=ZoneInfo("Pacific/Auckland"))
RULES = ["FREQ=YEARLY", "FREQ=MONTHLY", "FREQ=WEEKLY;BYDAY=MO,FR", "FREQ=DAILY;INTERVAL=9", "FREQ=MONTHLY;BYDAY=-1FR"]
RULES += ["FREQ=YEARLY;BYMONTH=3,11", "FREQ=YEARLY;BYMONTH=5;BYDAY=2SU", "FREQ=MONTHLY;BYMONTHDAY=-1", "", "", ""]


def event(chance, uid):
    def moment(name, when):
        return f"{name};VALUE=DATE:{when:%Y%m%d}" if is_all_day else f"{name};TZID={zone}:{when:%Y%m%dT%H%M%S}"

    start, is_all_day = START + timedelta(hours=chance.randrange(-12_000, 6000)), chance.random() < 0.3
    zone, days = chance.choice(["Pacific/Honolulu", "Pacific/Kiritimati"]), chance.choice([1, 1, 1, 20])
    lines = [f"UID:{uid}", f"SUMMARY:{uid}", moment("DTSTART", start)]
    lines += chance.choice([[], [f"DURATION:P{days}D"], [moment("DTEND", start + timedelta(days))]])
    if rule := chance.choice(RULES):
        end = chance.choice(["", ";COUNT=3", f";UNTIL={start + timedelta(200):%Y%m%d}{'T000000Z' * (not is_all_day)}"])
        lines += [f"RRULE:{rule[:7]}\r\n {rule[7:]}{end}"]
    lines += [moment("RDATE", start + timedelta(150))] * (chance.random() < 0.1)
    lines += ["BEGIN:VALARM", "TRIGGER:-PT5M", "DURATION:PT5M", "REPEAT:1", "END:VALARM"] * (chance.random() < 0.3)
    if rule and chance.random() < 0.4:
        lines += ["END:VEVENT", "BEGIN:VEVENT", f"UID:{uid}", "SUMMARY:moved", moment("RECURRENCE-ID", start)]
        lines += [moment("DTSTART", start + timedelta(chance.randint(-99, 300)))]
    return ["BEGIN:VEVENT", *lines, "END:VEVENT"]


async def found(store, folder, start, end):
    return await agenda(store, Surroundings(folder, [], {}, folder), start, end)


async def test_a_glance_at_the_text_misses_nothing_that_parsing_it_all_would_find(store, tmp_path):
    chance = random.Random(1)
    text = "\r\n".join(
        ["BEGIN:VCALENDAR", *(line for uid in range(80) for line in event(chance, uid)), "END:VCALENDAR"]
    )
    (tmp_path / "all.ics").write_text(text, newline="")
    everything = entries.occurrences(parse(text), START, START + timedelta(400))
    for day in range(0, 390, 5):
        start, end = START + timedelta(day), START + timedelta(day + 1)
        sifted = {
            (each.occurrence.title, each.occurrence.start) for each in (await found(store, tmp_path, start, end)).events
        }
        assert sifted == {
            (e.title, e.start) for e in everything if e.start < end and (e.end > start or e.start >= start)
        }


async def test_a_broken_event_is_named_by_its_line_and_hides_no_other(store, tmp_path):
    events = [f"BEGIN:VEVENT\nSUMMARY:Lunch\nDTSTART:{start}\nEND:VEVENT\n" for start in ("20270101T120000", "soon")]
    (tmp_path / "work.ics").write_text(f"BEGIN:VCALENDAR\n{''.join(events)}END:VCALENDAR\n")
    read = await found(store, tmp_path, START, START + timedelta(1))
    assert [each.occurrence.title for each in read.events] == ["Lunch"]
    assert "line 6 of the calendar work.ics" in read.faults[0]


OUTLOOK = """BEGIN:VCALENDAR
BEGIN:VTIMEZONE
TZID:Customized Time Zone
BEGIN:STANDARD
DTSTART:16010101T000000
TZOFFSETFROM:+1100
TZOFFSETTO:+1100
END:STANDARD
END:VTIMEZONE
BEGIN:VEVENT
UID:1
SUMMARY;LANGUAGE=fr:Café
DTSTART;TZID="Customized Time Zone":20261225T100000
RRULE:FREQ=WEEKLY;COUNT=3
END:VEVENT
END:VCALENDAR
""".encode()
SAVED = {
    "clean": OUTLOOK,
    "on Windows": b"\xef\xbb\xbf" + OUTLOOK.replace(b"\n", b"\r\n"),
    "with stray spaces": b"\n" + OUTLOOK.replace(b"\n", b"  \n"),
    "with blank lines": OUTLOOK.replace(b"\n", b"\n\n"),
    "in lower case": re.sub(rb"(?m)^(BEGIN:\w+|END:\w+|[A-Z]+)", lambda name: name[0].lower(), OUTLOOK),
    "folded inside a character": OUTLOOK.replace(b"\xa9", b"\r\n \xa9").replace(b":2026", b":20\n 26"),
}


@pytest.mark.parametrize("how", SAVED)
async def test_a_calendar_reads_the_same_however_it_was_saved(store, tmp_path, how):
    (tmp_path / "Work.ICS").write_bytes(SAVED[how])
    read = await found(store, tmp_path, START, START + timedelta(1))
    assert ([(each.occurrence.title, each.occurrence.start.hour) for each in read.events], read.faults) == (
        [("Café", 12)],
        [],
    )


async def test_events_that_share_a_uid_are_all_shown_and_a_padded_status_counts(store, tmp_path):
    event = "BEGIN: VEVENT\nUID:1\nSUMMARY:{}\nSUMMARY;LANGUAGE=fr:Autre\nDTSTART: 20270101T1{}0000\n{}END: VEVENT\n"
    events = [("Bins", 0, ""), ("Bins", 1, ""), ("Post", 2, ""), ("Off", 3, "STATUS: CANCELLED\n")]
    text = f"\ufeffBEGIN:VCALENDAR\n{''.join(event.format(*each) for each in events)}END:VCALENDAR\n"
    (tmp_path / "town.ics").write_text(text * 2, encoding="utf-8")
    read = await found(store, tmp_path, START, START + timedelta(1))
    assert ([each.occurrence.title for each in read.events], read.faults) == (["Bins", "Bins", "Post"], [])


@pytest.mark.parametrize(
    ("clean", "saved", "cause"),
    [
        (b'"Customized Time Zone"', b"America/New York", "time zone, America/New York, is neither known"),
        (b"COUNT=3", b"INTERVAL=0", "INTERVAL of 1 or more"),
        (b":20261225T100000", b":2026-12-25 10:00", "its DTSTART is not understood"),
        (b"BEGIN:VEVENT", b"  BEGIN:VEVENT", "is indented"),
        (b"UID:1", b"  UID:1", "is indented"),
    ],
)
async def test_an_event_that_would_be_misread_is_named_with_its_line(store, tmp_path, clean, saved, cause):
    (tmp_path / "work.ics").write_bytes(OUTLOOK.replace(clean, saved))
    read = await found(store, tmp_path, START, START + timedelta(1))
    assert read.events == []
    assert all(part in read.faults[0] for part in ("work.ics", "line 10", cause))
