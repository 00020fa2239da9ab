"""How people ask for alarms and reminders, and when their words can be taken as they stand."""

import re
from contextlib import suppress

from sayso_agent.cache.free_text import is_plain
from sayso_agent.cache.shapes import MONTHS
from sayso_agent.errors import ToolError
from sayso_agent.spoken import moments
from sayso_agent.spoken.durations import seconds_in
from sayso_agent.spoken.moments import WAKING_FROM
from sayso_agent.spoken.numbers import with_digits
from sayso_agent.spoken.repeats import repeat_rule
from sayso_agent.tools.tool import Arguments, Phrases, Scene

# Part of the time may have been left in the task.
_HOLDS_A_TIME = re.compile(
    rf"\d|\b(morning|afternoon|evening|night|\w*days?|weeks|years?|\w*(night|week|year|annual|quarter)l?ly"
    rf"|mon|tues?|wed|thu|thurs?|fri|sat|christmas|easter|{'|'.join(MONTHS)})\b"
)
_MAY_HOLD_A_DATE = re.compile(r"\b(on|in|by|around|during|over)\b", re.IGNORECASE)
_OPENS_A_TIME = ("at ", "in ", "on ", "tomorrow", "tonight", "today", "this", "next")
_SWITCHES = re.compile(r"(turn|switch|put|try|leave) (?!on |off |out )", re.IGNORECASE)
_DAILY = re.compile(r"(?:every|each) morning|everyday", re.IGNORECASE)

_SET = (
    "(set|set up|create|make|add|put|put on|place|schedule|give|send|i need|i want|i'd like|i would like|turn on) [me]"
)
_ALARM = "[new] ([wake up|wake-up|wakeup|reminder] alarm [clock]|(wake up|wake-up|wakeup) (call|alert))"
_WAKE = "(wake me [up]|get me up|make me (wake|get) up|[i need to|i have to] (wake|get) up)"
_SEE = "(show|list|read|check|display|tell|give|review|let me see|see) [me] [out] [all] [of]"


def _is_open(scene: Scene, spoken: str) -> bool:
    clock = moments.understand(spoken, scene.now).clock
    return clock is not None and len(clock.readings) > 1


def _is_time(scene: Scene, spoken: str) -> bool:
    with suppress(ToolError):
        # A bare hour that comes out in the dead of night, or a bare stretch, is for the model to weigh.
        is_in_the_night = moments.moment(spoken, scene.now).hour < WAKING_FROM and _is_open(scene, spoken)
        return (
            not is_in_the_night and not moments.is_stretch(spoken) and with_digits(spoken) not in ("now", "right now")
        )
    return False


def is_clear(scene: Scene, arguments: Arguments) -> bool:
    text, repeat = arguments.get("text", ""), arguments.get("repeat", "")
    with suppress(ToolError):
        if text and (not is_plain(text) or _HOLDS_A_TIME.search(with_digits(text))):
            return False
        said = moments.understand(arguments.get("when", ""), scene.now)
        is_task = bool(said.day or said.exact or repeat) or not _MAY_HOLD_A_DATE.search(text)
        return is_task and bool(not repeat or repeat_rule(repeat)) and _is_time(scene, arguments.get("when", ""))
    return False


def _timing(slots: dict[str, str]) -> Arguments | None:
    if "length" in slots:
        return {"when": f"in {slots['length']}"} if seconds_in(slots["length"]) else None
    when, repeat = slots["when"], slots.get("repeat", "")
    if when.casefold().endswith((" on", " the")):
        return None
    if "day" in slots:
        when = f"{when} {slots['day']}"
    if repeat and not re.match(r"every|each|daily|(on )?\w+(days|ends)\b", repeat, re.IGNORECASE):
        return None  # "On Monday" is only once.
    if _DAILY.fullmatch(repeat):
        when, repeat = f"{when} in the morning" if "morning" in repeat.casefold() else when, "every day"
    return {"when": when} | ({"repeat": repeat} if repeat else {})


def _alarm(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    timing = _timing(slots)
    # "For" and "at" belong to the phrase, so that a request has one reading.
    is_bare = not slots.get("when", "").casefold().startswith(("at ", "for ", "on "))
    return timing | {"alarm": True} if timing and is_bare and is_clear(scene, timing) else None


def _waking(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    """At three in the afternoon, "wake me at seven" could be a nap or a night."""
    if not (arguments := _alarm(scene, slots)) or "repeat" in arguments:
        return arguments
    when = arguments["when"]
    return None if _is_open(scene, when) and moments.moment(when, scene.now, WAKING_FROM).hour >= 12 else arguments


def _reminder(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    # A bare number may belong to the task, as in "to take bus 7".
    when = slots["when"].casefold()
    # In "turn the oven on at five", so does the "on".
    is_particle = when.startswith("on ") and (re.match(r"on (at|in|to)", when) or _SWITCHES.match(slots["text"]))
    return _reminder_for(scene, slots) if when.startswith(_OPENS_A_TIME) and not is_particle else None


def _reminder_for(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    timing = _timing(slots)
    return arguments if timing and is_clear(scene, arguments := timing | {"text": slots["text"]}) else None


SET = [
    Phrases(
        [
            f"[{_SET} [an|a|the|my]] {_ALARM} [for me] [for|at|to|on|to go off at|to ring at] {{when}} [{{repeat}}]",
            f"{_SET} [an|a|the|my] {_ALARM} [for] {{repeat}} (at|for) {{when}}",
            f"{_SET} [an|a|the|my] {_ALARM} for {{length}}",
            "(alert|alarm) me [at] {when}",
            f"{_SET} (an|a) {{when}} {_ALARM} [for {{day}}]",
        ],
        _alarm,
    ),
    Phrases(
        [
            f"[{_SET} (an|a|the|my) alarm to] {_WAKE} [at|on|by] {{when}} [{{repeat}}]",
            f"{_WAKE} {{repeat}} at {{when}}",
        ],
        _waking,
    ),
    Phrases(
        [
            f"(remind me|{_SET} a reminder) to {{text}} {{when}} [{{repeat}}]",
            "remind me to {text} {repeat} {when}",
            "remind me [{repeat}] {when} to {text}",
            "{when} remind me to {text}",
        ],
        _reminder,
    ),
    Phrases([f"{_SET} a reminder ((for|at) {{when}}|for {{length}}) to {{text}}"], _reminder_for),
]


def _showing(plural: str, kind: str) -> Phrases:
    templates = [
        f"{_SEE} [the|my] [current|active|upcoming] {plural} [that are set|i have [set]]",
        f"[tell me] (what|which|how many) {plural} (do i have|have i|have i got|i have|are|are there|did i) [set|on]",
        f"(do i have|are there|have i got) any {plural} [set]",
        f"(what are [all] my|my) {plural}",
    ]
    if kind == "alarm":
        templates += ["(what time|when) is my [next] alarm [set] [for]", "(do i have|is there) an alarm set"]
    return Phrases(templates, lambda *_: {"kind": kind})


SHOW = [_showing("reminders", "reminder"), _showing("alarms", "alarm")]


def _cancelling(kind: str) -> list[Phrases]:
    verb = "(cancel|delete|remove|clear)"

    def only_one(scene: Scene, _: dict[str, str]) -> Arguments | None:
        rows = scene.store.rows("SELECT rule FROM alarms WHERE kind = ?", kind)
        # Of one that repeats, it may mean only the next time.
        return {"kind": kind} if len(rows) == 1 and not rows[0]["rule"] else None

    def at_a_time(scene: Scene, slots: dict[str, str]) -> Arguments | None:
        with suppress(ToolError):
            said = moments.understand(slots["which"], scene.now)
            return (
                slots | {"kind": kind} if said.clock and not said.day and not slots["which"].startswith("at ") else None
            )
        return None

    return [
        Phrases([f"{verb} [the|my] {kind}"], only_one),
        Phrases([f"{verb} all [of] [the|my] {kind}s"], lambda *_: {"which": "all", "kind": kind}),
        Phrases([f"{verb} (the|my) {{which}} {kind}", f"{verb} [the|my] {kind} [set] (for|at) {{which}}"], at_a_time),
    ]


CANCEL = [*_cancelling("alarm"), *_cancelling("reminder")]
SNOOZE = Phrases(
    ["snooze [it|that|[the] (alarm|reminder|timer)] [for {duration}]"],
    lambda _, slots: slots if not slots or seconds_in(slots["duration"]) else None,
)
