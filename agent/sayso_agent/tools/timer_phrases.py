"""How people ask for the timer tools."""

from sayso_agent.cache.free_text import is_plain
from sayso_agent.cache.shapes import is_typed
from sayso_agent.cache.words import Words, fold, word_set
from sayso_agent.spoken.durations import seconds_in
from sayso_agent.tools.tool import Arguments, Phrases, Scene

_START = "(set|set up|start|create|make|put on|begin|give|i need|i want) [me]"
_TIMER = "(timer|countdown)"
_NOT_LABELS = word_set("new sleep shutdown repeating recurring silent quick stop pause cancel")


def is_clear(_: Scene, arguments: Arguments) -> bool:
    label = arguments.get("label", "")
    words = Words.of(label).folded
    is_label = is_plain(label) and len(words) <= 2 and _NOT_LABELS.isdisjoint(words) and not any(map(is_typed, words))
    duration = arguments.get("duration", "")
    is_duration = bool(seconds_in(duration)) and fold(duration) not in ("a second", "second")  # That is another timer.
    return is_duration and (not label or (is_label and "," not in label))


def _chosen(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    timers = scene.store.rows("SELECT label, length FROM alarms WHERE kind = 'timer'")
    if not slots:
        return {} if len(timers) <= 1 else None
    which = slots["which"]
    found = [timer for timer in timers if fold(timer["label"]) == fold(which) or timer["length"] == seconds_in(which)]
    return slots if len(found) == 1 else None


def _acting(verbs: str) -> list[Phrases]:
    return [
        Phrases(
            [f"({verbs}) [the|my] [{{which}}] {_TIMER}", f"({verbs}) [the|my] timer (for|called|named) {{which}}"],
            _chosen,
        ),
        Phrases([f"({verbs}) all [of] [the|my] timers"], lambda *_: {"which": "all"}),
    ]


SET = Phrases(
    [
        f"[{_START} [a|the|my]] [new] {_TIMER} [for me] [for|of|to] {{duration}} [(called|named|for the) {{label}}]",
        f"{_START} (a|an|the) {{label}} timer (for|of) {{duration}}",
        f"{_START} a timer (called|named) {{label}} for {{duration}}",
        f"[{_START} [a|an]] {{duration}} {_TIMER} [(called|named|for the) {{label}}]",
        "count down {duration}",
    ],
    lambda scene, slots: slots if is_clear(scene, slots) else None,
)
SHOW = Phrases(
    [
        "(show|list|check|check on) [me] [all] [the|my] (timer|timers)",
        "how (much time|long|much longer) [is left|is there left|do i have [left]|left|[is] remaining]"
        " on [the|my] (timer|timers)",
        "[what is the] (time left|time remaining|status) (on|of) [the|my] (timer|timers)",
        "(what|which|how many) timers (are running|do i have [running])",
        "(are there|do i have) any timers [running]",
        "timer status",
    ]
)
CANCEL = _acting("cancel|delete|stop|clear|remove|turn off")
PAUSE = _acting("pause")
RESUME = _acting("resume|continue|unpause")
