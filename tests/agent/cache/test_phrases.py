from datetime import datetime
from zoneinfo import ZoneInfo

from sayso.tools import media
from sayso.tools.music import music_tools
from sayso_agent.cache.action import calls_text
from sayso_agent.cache.phrasebook import Phrasebook
from sayso_agent.cache.words import Words
from sayso_agent.surroundings import Surroundings
from sayso_agent.toolbox import BUILT_IN
from sayso_agent.tools.tool import Scene, tools_in

EXPECTED = {
    "Set an alarm for 7:30 p.m.": 'reminder_set(when="7:30 p.m", alarm=true)',
    "Hey, could you wake me up at 6, please?": None,
    "Wake me up, at 6 a.m. tomorrow.": 'reminder_set(when="6 a.m. tomorrow", alarm=true)',
    "I need a 6:15 alarm for Friday": 'reminder_set(when="6:15 Friday", alarm=true)',
    "Set an alarm for 7 am on weekdays.": 'reminder_set(when="7 am", repeat="on weekdays", alarm=true)',
    "Set an alarm for 7 am on Monday.": 'reminder_set(when="7 am on Monday", alarm=true)',
    "Wake me every morning at seven": 'reminder_set(when="seven in the morning", repeat="every day", alarm=true)',
    "set an alarm for twenty minutes": 'reminder_set(when="in twenty minutes", alarm=true)',
    "Remind me to stretch every day at 9 am": 'reminder_set(when="at 9 am", repeat="every day", text="stretch")',
    "In 5 minutes, remind me to stir": 'reminder_set(when="In 5 minutes", text="stir")',
    "Set a 5-minute timer.": 'timer_set(duration="5-minute")',
    "Set a pasta timer for five minutes.": 'timer_set(label="pasta", duration="five minutes")',
    "Set a sleep timer for five minutes.": None,
    "What's on my to-do list?": 'list_show(list="to-do")',
    "Turn the volume up by 20%.": "media_volume(change=20)",
    "Volume, 40.": "media_volume(level=40)",
    "Start a second timer": None,
    "Set a timer for 1 second": 'timer_set(duration="1 second")',
    "Remind me to pay rent in June at 9 am": None,
    "Remind me to ring Bob on my birthday at 5 pm": None,
    "Remind me to take pills nightly at 9": None,
    "Remind me to turn the oven on at 5": None,
    "Add milk, 2 litres, to my shopping list": None,
    "Add red and green peppers to my shopping list": None,
    "Add milk, eggs, oh and bread to my shopping list": None,
    "Volume five.": None,
    "Play my Focus playlist.": 'media_play(name="Focus", kind="playlist")',
    "Play my running playlist.": None,
    "Play thank you": None,
    "What's tomorrow's agenda?": 'calendar_show(when="tomorrow")',
    "What time is it in Tokyo?": 'time_show(zone="Asia/Tokyo")',
    "What's 1,200 times 3?": 'calculate(expression="1200 * 3")',
}


def test_phrases_take_requests_as_they_are_spoken_and_transcribed(store, tmp_path):
    (tmp_path / "focus.m3u").touch()
    now = datetime(2027, 3, 24, 15, tzinfo=ZoneInfo("Europe/London"))
    tools = [*BUILT_IN, *tools_in(media), *music_tools(tmp_path, "spotify")]
    phrasebook = Phrasebook(Scene(store, Surroundings(tmp_path, now=lambda: now)), tools)
    assert {
        text: (hit := phrasebook.lookup(Words.bare(text))) and calls_text(hit.calls) for text in EXPECTED
    } == EXPECTED
