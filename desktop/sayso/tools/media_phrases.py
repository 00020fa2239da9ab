"""How people ask for playback and the volume."""

from sayso_agent.spoken.numbers import with_digits
from sayso_agent.tools.tool import Arguments, Phrases, Scene

_STEP = 10
_MUSIC = "[the|this|my] [current] (music|song|track|playback|podcast|video|player)"
_SONG = "(song|track)"
_SOURCE = "(music|music player|media|speaker|speakers|computer|system)"
_VOLUME = f"[the|my|your] [current] [{_SOURCE}] volume [level] [(of|on) [the|my] {_SOURCE}]"
_SOUND = f"[the|my] (sound|audio|music|speaker|speakers) [(of|on|from) [the|my] {_SOURCE}]"
_A_BIT = "[a (bit|little|little bit|notch|tad)|slightly]"
_LEVELS = {"max": 100, "maximum": 100, "full": 100, "half": 50}

PAUSE = Phrases(
    [f"pause [{_MUSIC}]", f"stop {_MUSIC}", "stop playing [[the] music]", "turn (off the music|the music off)"]
)
RESUME = Phrases(
    [f"(resume|unpause|continue) [playing] {_MUSIC}", "(resume|continue) playing", "unpause", "play the music"]
)
NEXT = Phrases([f"[play|skip to|go to|move to|jump to] [the] next {_SONG}", f"skip [the|this] [current] {_SONG}"])
PREVIOUS = Phrases([f"[play|go to|go back to|skip to|back to] [the] previous {_SONG}", f"go back (a|one) {_SONG}"])
STATUS = Phrases(
    [
        f"(what|which) [{_SONG}|music] is [currently] playing [now|right now]",
        f"(what|which) {_SONG} is this",
        f"what is (this|the current|the name of this) {_SONG} [called]",
        "what am i listening to",
    ]
)


def _percent(spoken: str) -> int | None:
    said = with_digits(spoken)
    number = said.removesuffix("%").removesuffix("percent").removesuffix("per cent").strip()
    if not (number.isascii() and number.isdecimal() and int(number) <= 100):
        return None
    # "Volume five" is as likely out of ten.
    return int(number) if number != said or not 0 < int(number) <= 10 else None


def _level(_: Scene, slots: dict[str, str]) -> Arguments | None:
    level = _LEVELS.get(slots["level"].casefold().removeprefix("the ")) or _percent(slots["level"])
    return None if level is None else {"level": level}


def _turning(way: str, verbs: str, how: str, sign: int) -> list[Phrases]:
    def by(_: Scene, slots: dict[str, str]) -> Arguments | None:
        return {"change": sign * points} if (points := _percent(slots["points"]) if slots else _STEP) else None

    orders = [
        f"[turn|put|move|bring|adjust] ({_VOLUME}|{_SOUND}) {way}",
        f"(turn {way}|bring {way}|put {way}|{verbs}) ({_VOLUME}|[the] (sound|audio))",
        f"turn {way} {_SOUND}",
    ]
    comparing = [
        f"[make|turn|set] ({_VOLUME}|{_SOUND}) {_A_BIT} ({how})",
        f"[speak|talk] {_A_BIT} ({how.partition('|')[2]})",
    ]
    return [
        Phrases([*(f"{order} ({_A_BIT}|[by] {{points}})" for order in orders), *comparing], by),
        Phrases([f"{order} to {{level}}" for order in orders], _level),
    ]


VOLUME = [
    Phrases([f"[set|turn|change|put|adjust|make] {_VOLUME} [to|at|on] {{level}}", "{level} volume"], _level),
    *_turning("up", "raise|rise|up|increase|boost|pump up|crank up|bump up", "higher|louder|more loudly", 1),
    *_turning(
        "down", "lower|decrease|reduce|lessen|drop|cut down", "lower|quieter|softer|more quietly|more softly", -1
    ),
    Phrases(
        [f"[i can't hear [you]] (speak up|speak loud|speak loudly) {_A_BIT}", "more volume"],
        lambda *_: {"change": _STEP},
    ),
    Phrases([f"[it is|that is|{_VOLUME} is|{_SOUND} is] too loud", "less volume"], lambda *_: {"change": -_STEP}),
    Phrases(
        [
            f"mute [all] [{_VOLUME}|{_SOUND}|the computer|yourself] [now]",
            "(silence|[turn on|go into|enable] silent mode|silent mode on|[be|go] (silent|mute)|[be|keep] quiet)",
            f"(silence|turn off|switch off|shut off|shut down|cut|kill|disable)"
            f" ({_VOLUME}|[the|my] (sound|audio|speaker|speakers))",
            f"[turn] ({_VOLUME}|[the|my] (sound|audio|speakers)) off",
            f"(set|put) ({_VOLUME}|{_SOUND}) (to|on) mute",
        ],
        lambda *_: {"mute": True},
    ),
    Phrases(
        [f"unmute [{_VOLUME}|{_SOUND}|the computer|yourself]", "turn (on the sound|the sound [back] on)"],
        lambda *_: {"mute": False},
    ),
    Phrases(["(what is|tell me) the [current] volume [level]"]),
]
