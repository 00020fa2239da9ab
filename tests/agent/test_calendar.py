import subprocess
import sys

import pytest
from caldav.davclient import DAVClient

from sayso_agent.events import Approval
from sayso_agent.surroundings import CalDavAccount
from sayso_agent.trust import Verdict
from tests.program import free_port, is_listening, until
from tests.servers.loopback import LoopbackServer

ICS = """BEGIN:VCALENDAR
VERSION:2.0
PRODID:-//Test//EN
BEGIN:VEVENT
UID:standup
SUMMARY:Café stand-up
DTSTART;TZID=America/New_York:20270301T090000
DURATION:PT30M
RRULE:FREQ=WEEKLY;BYDAY=TH
END:VEVENT
BEGIN:VEVENT
UID:birthday
SUMMARY:Birthday
DTSTART;VALUE=DATE:20270326
END:VEVENT
BEGIN:VEVENT
UID:off
SUMMARY:Called off
STATUS:CANCELLED
DTSTART:20270325T100000Z
END:VEVENT
END:VCALENDAR
"""
TOMORROW = "Your calendar tomorrow:\n1. 1:00 PM to 1:30 PM: Café stand-up"


async def shown(user, when):
    return (await user.calls("calendar_show", when=when)).text.split("\n")[1:]


def save(user, name, data):
    (user.home / "calendars").mkdir(exist_ok=True)
    (user.home / "calendars" / name).write_bytes(data)


async def test_the_local_calendar_needs_no_set_up_and_asks_nothing(user):
    added = await user.calls("calendar_add", title="Dentist; check-up", when="next Friday at 3", place="High St")
    assert added.text == "Added to your calendar: Friday 26 March, 3:00 PM to 4:00 PM: Dentist; check-up (High St)."
    assert (await user.says("Am I free Friday at half past three?")).startswith("You have plans")
    assert await user.says("am I free on Friday at 4") == "You are free on Friday 26 March from 4:00 PM to 5:00 PM."
    assert (
        "Monday 29 March, 3:00 PM to 4:00 PM" in (await user.calls("calendar_move", title="dentist", to="Monday")).text
    )
    assert "Monday 29 March, 10:00 AM" in (await user.calls("calendar_move", title="dentist", to="ten")).text
    await user.calls("calendar_delete", title="dentist")
    assert await shown(user, "next week") == []
    await user.ask("undo that")
    assert await shown(user, "Monday") == ["1. 10:00 AM to 11:00 AM: Dentist; check-up (High St)"]
    assert not user.seen(Approval)


async def test_an_all_day_event(user):
    await user.calls("calendar_add", title="Trip", when="April 3rd", duration="3 days")
    await user.calls("calendar_move", title="Trip", to="April 10th")
    assert await shown(user, "April 12") == ["1. Saturday 10 April, all day until Monday 12 April: Trip"]


async def change_a_series(user, **calendar):
    await user.calls("calendar_add", title="Yoga", when="Thursday at 6 pm", repeat="weekly", **calendar)
    assert not (await user.calls("calendar_delete", title="yoga")).ok
    await user.calls("calendar_move", title="yoga", when="April 1", to="7 pm")
    await user.calls("calendar_move", title="yoga", when="April 1", to="April 2")
    await user.calls("calendar_delete", title="yoga", when="April 8")
    assert await shown(user, "next 23 days") == [
        "1. Thursday 25 March, 6:00 PM to 7:00 PM: Yoga",
        "2. Friday 2 April, 7:00 PM to 8:00 PM: Yoga",
        "3. Thursday 15 April, 6:00 PM to 7:00 PM: Yoga",
    ]
    await user.calls("calendar_delete", title="yoga", when="April 2")
    assert len(await shown(user, "next 23 days")) == 2
    await user.calls("calendar_delete", title="yoga", series=True)
    assert await shown(user, "next 23 days") == []


async def test_one_occurrence_changes_without_the_rest(user):
    await change_a_series(user)


@pytest.mark.parametrize("text", [ICS, "\ufeff" + ICS.replace("\n", "\r\n") + "\r\n\r\n", ICS.replace("\n", "  \n")])
async def test_a_file_is_read_in_the_users_zone_and_never_changed(user, text):
    save(user, "Work.ICS", text.encode())
    assert await user.says("What's on my calendar tomorrow?") == TOMORROW
    assert await shown(user, "April 1") == ["1. 2:00 PM to 2:30 PM: Café stand-up"]
    assert (
        await user.says("am I free on Friday") == "You are free on Friday 26 March, apart from:\n1. all day: Birthday"
    )
    assert "only read" in (await user.calls("calendar_delete", title="birthday")).text


async def test_a_calendar_that_cannot_be_read_is_named_and_the_user_is_not_called_free(user):
    save(user, "good.ics", ICS.encode())
    save(user, "bad.ics", b"<html>")
    text = (await user.calls("calendar_show", when="tomorrow")).text
    assert "bad.ics could not be read" in text
    assert text.endswith(TOMORROW)
    assert not (await user.calls("calendar_free", when="Saturday")).ok


async def test_a_subscription_is_read_and_its_address_kept_secret(user):
    class Publisher(LoopbackServer):
        def answer(self, exchange):
            exchange.reply(200 if "good" in exchange.path else 404, ICS.encode())

    with Publisher() as server:
        user.equip(places={"calendar_urls": [f"{server.url}/good.ics", f"{server.url}/secret.ics"]})
        text = (await user.calls("calendar_show", when="tomorrow")).text
    assert text == f"The calendar 127.0.0.1 could not be read: the server answered 404.\n{TOMORROW}"


@pytest.fixture
def radicale(tmp_path):
    port = free_port()
    (tmp_path / "users").write_text("me:dummy\n")
    options = ["--config", "", "--hosts", f"127.0.0.1:{port}", "--storage-filesystem-folder", tmp_path / "dav"]
    options += ["--auth-type", "htpasswd", "--auth-htpasswd-filename", tmp_path / "users", "--auth-delay", "0"]
    with subprocess.Popen([sys.executable, "-m", "radicale", *options], stderr=subprocess.DEVNULL) as server:
        url = f"http://127.0.0.1:{port}/"
        try:
            until(lambda: is_listening(port))
            DAVClient(url, username="me", password="dummy").principal().make_calendar(name="Family")
            yield url
        finally:
            server.terminate()


async def test_a_caldav_account_is_changed_only_when_the_user_allows_it(user, radicale):
    user.equip(places={"caldav_accounts": [CalDavAccount(radicale, "me", lambda: "dummy")]})
    assert not (await user.calls("calendar_add", title="Yoga", when="tomorrow at 6 pm", calendar="family")).ok
    assert await shown(user, "tomorrow") == []
    user.answers(True)
    await change_a_series(user, calendar="family")
    assert len(user.seen(Approval)) == 7
    assert "cannot be undone" in (await user.calls("undo")).text

    user.equip(places={"caldav_accounts": [CalDavAccount(radicale, "me", lambda: "wrong")]})
    assert "password was refused" in (await user.calls("calendar_show")).text


def family(url):
    return DAVClient(url, username="me", password="dummy").principal().calendars()[0]


@pytest.mark.parametrize(("tool", "arguments"), [("calendar_delete", {}), ("calendar_move", {"to": "8 pm"})])
async def test_an_event_that_was_changed_while_the_user_was_asked_is_left_alone(user, radicale, tool, arguments):
    async def slow_yes(_):
        [event] = family(radicale).events()
        event.data = event.data.replace("Yoga", "Yoga, bring a mat")
        event.save()
        return Verdict(True)

    user.equip(places={"caldav_accounts": [CalDavAccount(radicale, "me", lambda: "dummy")]})
    user.answers(True)
    await user.calls("calendar_add", title="Yoga", when="tomorrow at 6 pm", calendar="family")
    user.approve = slow_yes
    refusal = await user.calls(tool, title="yoga", **arguments)
    assert refusal.text == "The calendar server failed: somebody has changed the event meanwhile."
    assert await shown(user, "tomorrow") == ["1. 6:00 PM to 7:00 PM: Yoga, bring a mat"]


class Untidy(LoopbackServer):
    """A calendar with no name and a broken event, and another that may not be read."""

    def answer(self, exchange):
        def response(href, properties):
            found = f"<propstat><prop>{properties}</prop><status>HTTP/1.1 200 OK</status></propstat>"
            return f"<response><href>{href}</href>{found}</response>"

        def event(uid, start):
            lines = f"UID:{uid}\nSUMMARY:Secret {uid}\nDTSTART:{start}\nCREATED:00001231T000000Z"
            text = f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{lines}\nEND:VEVENT\nEND:VCALENDAR\n"
            return response(f"/own/{uid}.ics", f"<C:calendar-data>{text}</C:calendar-data>")

        kind = "<resourcetype><collection/><C:calendar/></resourcetype>"
        if exchange.command == "DELETE":
            return exchange.drop()
        if exchange.command == "REPORT" and exchange.path == "/boss/":
            return exchange.reply(403)
        if exchange.command == "REPORT":
            body = event("bad", "soon") + event("lunch", "20270325T120000Z")
        elif exchange.headers["Depth"] == "1":
            body = response("/boss/", kind + "<displayname>Boss</displayname>") + response("/own/", kind)
        else:
            homes = ("current-user-principal", "C:calendar-home-set")
            body = response(exchange.path, "".join(f"<{tag}><href>/</href></{tag}>" for tag in homes))
        text = f'<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">{body}</multistatus>'
        return exchange.reply(207, text.encode(), {"Content-Type": "text/xml"})


async def test_an_untidy_server_hides_no_event_skips_no_question_and_leaves_no_words_in_the_log(user, caplog):
    with Untidy() as server:
        user.equip(places={"caldav_accounts": [CalDavAccount(f"{server.url}/", "me", lambda: "dummy")]})
        assert (await user.calls("calendar_show", when="tomorrow")).text.splitlines() == [
            "The calendar Boss could not be read: the account is not allowed that.",
            "An event in the calendar own could not be read: its DTSTART is not understood.",
            "Your calendar tomorrow:",
            "1. 12:00 PM: Secret lunch",
        ]
        user.answers(True)
        assert "may have been made" in (await user.calls("calendar_delete", title="lunch")).text
    assert [approval.name for approval in user.seen(Approval)] == ["calendar_delete"]
    assert "Secret" not in caplog.text
