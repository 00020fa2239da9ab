"""How people ask for the list tools, and when their words can be taken as they stand."""

import re
from itertools import pairwise

from sayso_agent.cache.free_text import COMMANDS, is_plain
from sayso_agent.cache.words import Words, fold, word_set
from sayso_agent.spoken.numbers import with_digits
from sayso_agent.tools.list_names import USUAL, find_item, list_name, list_names
from sayso_agent.tools.tool import Arguments, Phrases, Scene

# Only "my" list can be a new one: "the guest list" may be anybody's.
_LIST = "((my|our) {own} list|[the] {list} list|(my|our|the) list)"

_NOT_NAMES = word_set(
    "new old play contact contacts block blocked mailing email friends friend call waiting song music"
)
_NOT_ITEMS = word_set(
    """list lists item items thing things stuff ingredients supplies recipe one ones entry task reminder
    song track album artist"""
)
_GOODS = word_set("shopping grocery packing")
# One thing each, although they have an "and" in them.
_PAIRS = re.compile(
    r"\b(?:mac(?:aroni)? and cheese|half and half|salt and vinegar|cheese and onion|sweet and sour|fish and chips"
    r"|cookies and cream|sour cream and (?:onion|chive)|pork and beans|ben and jerry's|head and shoulders"
    r"|arm and hammer|gin and tonic|fruit and nut|black and white|m and m'?s)\b",
    re.IGNORECASE,
)
# Nobody buys these alone, so a comma after one is the transcriber's.
_MODIFIERS = (
    "oat|almond|soy|soya|peanut|olive|toilet|kitchen|dish|laundry|baking|sour|whole|brown|white|red|green|black"
    "|yellow|blue|small|large|big|fresh|frozen|dried|sweet|plain|salted|unsalted|still|sparkling"
)
_STRAY_COMMA = re.compile(rf"\b({_MODIFIERS}), ", re.IGNORECASE)
_HALF_AN_ITEM = re.compile(
    rf"{_MODIFIERS}|(\d\S*|an?) ?(litres?|liters?|l|ml|kg|g|grams?|kilos?|pints?|pounds?|lbs?|gallons?|packs?|packets?"
    r"|bottles?|cans?|tins?|boxes|box|bags?|dozen|loaf|loaves|%)?"
)
_LONGEST_AMONG_SEVERAL = 4


def _list(scene: Scene, slots: dict[str, str], *, may_be_new: bool = False) -> str | None:
    names = list_names(scene.store)
    spoken = slots.get("own") or slots.get("list")
    if spoken is None:
        return names[0] if len(names) == 1 else None
    name = list_name(spoken)
    if name in names or name in USUAL:
        return name
    words = Words.of(name).folded
    is_name = len(words) == 1 and name.isalpha() and is_plain(name) and _NOT_NAMES.isdisjoint(words)
    return name if may_be_new and "own" in slots and is_name else None


def _split(spoken: str) -> list[str]:
    joined = _PAIRS.sub(lambda pair: pair[0].replace(" ", "\0"), _STRAY_COMMA.sub(r"\1 ", spoken))
    return [part.replace("\0", " ") for part in re.split(r",? and |, ", joined, flags=re.IGNORECASE)]


def are_new_items(_: Scene, arguments: Arguments) -> bool:
    items = arguments.get("items", [])
    words = [Words.of(item).folded for item in items]
    if not all(map(is_plain, items)) or any(_NOT_ITEMS.intersection(each) for each in words):
        return False
    # Only goods are safely told apart by "and": "call Mum and Dad" is one thing to do.
    return len(items) == 1 or (
        list_name(arguments.get("list", "")) in _GOODS
        and all(len(each) <= _LONGEST_AMONG_SEVERAL and each[0] not in COMMANDS for each in words)
        and not any(_HALF_AN_ITEM.fullmatch(with_digits(item)) for item in items)
        and not any(_PAIRS.fullmatch(f"{first} and {second}") for first, second in pairwise(items))
    )


def are_listed(scene: Scene, arguments: Arguments) -> bool:
    name, items = list_name(arguments.get("list", "")), arguments.get("items", [])
    return all(find_item(scene.store, name, item) and fold(item) not in ("everything", "all") for item in items)


def _new_items(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    items = [re.sub(r"^some ", "", item, flags=re.IGNORECASE) for item in _split(slots["items"])]
    arguments = {"list": _list(scene, slots, may_be_new=True), "items": items}
    return arguments if arguments["list"] and are_new_items(scene, arguments) else None


def _listed_items(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    """With no list named, they must be on just one."""
    names = [_list(scene, slots)] if slots.keys() & {"own", "list"} else list_names(scene.store)
    for items in ([slots["items"]], _split(slots["items"])):
        readings: list[Arguments] = [{"list": name, "items": items} for name in names if name]
        if found := [arguments for arguments in readings if are_listed(scene, arguments)]:
            return found[0] if len(found) == 1 else None
    return None


def _whole_list(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    name = _list(scene, slots)
    return None if name is None else {"list": name}


def _list_or_all(scene: Scene, slots: dict[str, str]) -> Arguments | None:
    return _whole_list(scene, slots) if slots or len(list_names(scene.store)) == 1 else {}


ADD = Phrases(
    [
        f"(add|put|stick|write|write down|include) {{items}} (to|on|onto|in|into|on to) {_LIST}",
        f"(add|put) (to|on) {_LIST} [:] {{items}}",
        f"(to|on) {_LIST} (add|put) {{items}}",
    ],
    _new_items,
)
_SEE = """(show|read|give|tell|list|name|open|display|check|check out|view|find|get|recite|provide|describe
    |pull up|bring up|see|hear|let me (see|hear|know)|can i (see|have|hear)) [me] [out|back|up]"""
_THINGS = "[all] [of] [the] (items|things|contents|entries) (on|in|of|from)"
_NOW = "[now|right now|[for] today]"
_LISTS = "[all] [of] [my|the] [available|current|saved] lists"
_HAD = "[that] i (have|have got|made|created|have made|have created|have saved) [available]"
SHOW = [
    Phrases(
        [
            f"{_SEE} [what is (on|in)|what i have (on|in)|{_THINGS}|about] {_LIST} {_NOW} [[back] to me|out|aloud]",
            f"""(what|what else|what items|what things) (is|are|do i have|have i got|did i put|have i put)
                [left|still|there|currently|next] (on|in) {_LIST} {_NOW}""",
            f"(what are {_THINGS}|what is|how many (items|things) [are] (on|in)) {_LIST} {_NOW}",
            f"what does {_LIST} (contain|have|say)",
            f"[is there|do i have] anything [else] [left] (on|in) {_LIST} {_NOW}",
            f"((my|our) {{own}}|{{list}}) list {_NOW}",
            f"{_SEE} list",
        ],
        _list_or_all,
    ),
    Phrases(
        [
            f"({_SEE}|what are) [the names of] {_LISTS} [{_HAD}|available|to me|so far]",
            f"({_SEE}|what are) (my|the) list names",
            f"""[{_SEE}] (what|what all|which|how many|what kind of|what kinds of) (list|lists)
                (do i have [saved|available]|have i (got|made|created)|did i (make|create)
                |do you have|are there|[are] available|{_HAD})""",
            "(do i have|are there) any lists",
            "my lists",
        ]
    ),
]
REMOVE = Phrases(
    [
        f"(remove|delete|erase|drop) {{items}} (from|off|off of) {_LIST}",
        f"take {{items}} (off|off of|out of|from) {_LIST}",
        f"take off {{items}} from {_LIST}",
    ],
    _listed_items,
)
TICK = Phrases(
    [
        f"(tick|check|cross) {{items}} off [of|on] {_LIST}",
        f"(tick|check|cross) off {{items}} (on|from) {_LIST}",
        f"mark {{items}} [as] (done|bought|complete) on {_LIST}",
        "(tick|check|cross) (off {items}|{items} off)",
    ],
    _listed_items,
)
CLEAR = Phrases(
    [f"(clear|empty) [out] {_LIST}", f"(remove|delete|clear) (everything|all [the] items) (from|on) {_LIST}"],
    _whole_list,
)
