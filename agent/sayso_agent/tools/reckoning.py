"""The calculator and the clock."""

import ast
import math
import re
from decimal import Decimal, localcontext
from typing import Any

from sayso_agent.cache.words import word_set
from sayso_agent.errors import ToolError
from sayso_agent.spoken.moments import clock_text, date_text
from sayso_agent.spoken.numbers import with_digits
from sayso_agent.tools.naming import name_words, the_one
from sayso_agent.tools.tool import Arguments, Context, Filled, Outcome, Phrases, Scene, tool

_OPERATORS = {
    "plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "×": "*", "x": "*", "divided by": "/", "÷": "/",
    "percent of": "/ 100 *", "% of": "/ 100 *", "to the power of": "**",
}  # fmt: skip
_NUMBER = r"\d+(?:\.\d+)?"
_DIGITS = 15


def _sum(_: Scene, slots: dict[str, str]) -> Arguments | None:
    """One operation only: speech does not say where the brackets go. "24/7" and "9-5" are not sums."""
    said = re.sub(r"(?<=\d),(?=\d{3}\b)", "", with_digits(slots["sum"]))
    if root := re.fullmatch(rf"(?:the )?square root of ({_NUMBER})", said):
        return {"expression": f"sqrt({root[1]})"}
    said = re.sub(r" squared$", " to the power of 2", said)
    found = re.fullmatch(rf"({_NUMBER}) ?({'|'.join(_OPERATORS)}|\+|\*| [-/] ) ?({_NUMBER})", said)
    return {"expression": f"{found[1]} {_OPERATORS.get(found[2], found[2].strip())} {found[3]}"} if found else None


@tool(
    phrases=[
        Phrases(
            ["(what is|how much is|calculate|compute|work out|tell me) {sum}", "what does {sum} (equal|make)"], _sum
        )
    ],
    reads_only=True,
)
def calculate(_: Context, expression: Filled) -> Outcome:
    """Work out arithmetic in Python's notation, with sqrt, ln, log10, exp, sin, cos, tan, round, abs, pi and e."""
    from simpleeval import InvalidExpression, SimpleEval

    # Decimal throughout, so that 0.1 + 0.2 is 0.3 and a huge power overflows at once.
    functions: dict[str, Any] = {name: getattr(Decimal, name) for name in ("sqrt", "ln", "log10", "exp")}
    functions |= {f.__name__: lambda x, f=f: round(Decimal(f(x)), 14) for f in (math.sin, math.cos, math.tan)}
    functions |= {
        "abs": abs,
        "min": min,
        "max": max,
        "round": lambda x, places=0: round(x, int(max(-60, min(places, 60)))),
    }
    calculator = SimpleEval(functions=functions, names={"pi": Decimal(math.pi), "e": Decimal(math.e)})
    kept = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name)
    calculator.nodes = {kind: calculator.nodes[kind] for kind in kept}
    calculator.nodes[ast.Constant] = lambda node: Decimal(repr(node.value))
    calculator.operators |= {
        ast.FloorDiv: lambda a, b: (a / b).to_integral_value("ROUND_FLOOR"),
        ast.Mod: lambda a, b: a - b * (a / b).to_integral_value("ROUND_FLOOR"),
    }
    try:
        with localcontext(prec=60, rounding="ROUND_HALF_UP"):
            tree = ast.parse(expression.strip().replace("^", "**"), mode="eval")
            value = calculator.eval(expression, tree.body)
            if value != value.to_integral_value():
                with localcontext(prec=max(_DIGITS, value.adjusted() + 3)):
                    value = (+value).normalize()
            shown = f"{value:,f}" if abs(value.adjusted()) < 60 else f"{value:.{_DIGITS - 1}e}"
    except ZeroDivisionError:
        raise ToolError("That divides by zero.") from None
    except (InvalidExpression, ArithmeticError, SyntaxError, TypeError, ValueError, AttributeError):
        raise ToolError(f"“{expression}” cannot be worked out.") from None
    return Outcome(
        f"{expression.strip()} = {shown.rstrip('0').rstrip('.') if re.fullmatch(r'[^e]*[.][0-9]*', shown) else shown}"
    )


_CLOCK = [
    "(what time is it|what is the [current] time|(tell|give|show) me the [current] time|current time) [now|right now]",
    "(tell me|do you know) what (time|day|date) it is [today|now]",
    "(what is|tell me|give me|show me) (the [current] date|today's date|the date and time|the time and date) [today]",
    "what (day|date|day of the week) is (it [today]|today)",
]


def _city(_: Scene, slots: dict[str, str]) -> Arguments | None:
    """Only the best known: many a zone's city has a namesake."""
    zones = [zone for zone in _CITIES if name_words(zone.rpartition("/")[2]) == name_words(slots["city"])]
    return {"zone": zones[0]} if zones else None


_ELSEWHERE = ["(what time is it|what is the [current] time|tell me the time) [now|right now] in {city} [now|right now]"]
_CITIES = word_set(
    """Europe/London Europe/Paris Europe/Berlin Europe/Madrid Europe/Rome Europe/Amsterdam Europe/Lisbon Europe/Dublin
    Europe/Moscow Europe/Istanbul Europe/Stockholm Europe/Warsaw Asia/Tokyo Asia/Seoul Asia/Shanghai Asia/Hong_Kong
    Asia/Singapore Asia/Bangkok Asia/Dubai Asia/Kolkata Asia/Jakarta Asia/Manila Australia/Sydney Pacific/Auckland
    Pacific/Honolulu Africa/Cairo Africa/Lagos Africa/Nairobi Africa/Johannesburg America/New_York America/Chicago
    America/Denver America/Los_Angeles America/Toronto America/Mexico_City America/Sao_Paulo"""
)


@tool(phrases=[Phrases(_CLOCK), Phrases(_ELSEWHERE, _city)], reads_only=True)
def time_show(context: Context, zone: str = "") -> Outcome:
    """Tell the time and date: here, or in an IANA `zone` such as Asia/Tokyo."""
    now, place = context.now, ""
    if zone.strip():
        import zoneinfo

        name = the_one(zone, sorted(zoneinfo.available_timezones()), str, "time zone")
        now, place = now.astimezone(zoneinfo.ZoneInfo(name)), f" in {name.rpartition('/')[2].replace('_', ' ')}"
    return Outcome(f"It is {clock_text(now)} on {date_text(now.date(), now)} {now.year}{place}.")
