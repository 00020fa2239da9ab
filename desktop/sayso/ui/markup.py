"""Text to the HTML that Qt draws. Nothing in the text is ever taken as HTML, and no image is named."""

import html
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from sayso.ui import theme

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


_EVENT = re.compile(r"(.{0,60}?(?:\d:\d\d(?: ?[AaPp]\.?[Mm]\.?)?|all day(?: until [^:]+)?)): (.*)")


def plain(text: str) -> str:
    return f'<div style="white-space: pre-wrap">{html.escape(text)}</div>'


def strong(text: str) -> str:
    return f'<div style="white-space: pre-wrap; font-weight: 600">{html.escape(text)}</div>'


def advice(text: str) -> str:
    """Sayso's own words, in which commands stand between backticks."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", plain(text))


def verbatim(text: str) -> str:
    """Every character as it is. In a diff, what is added and removed is coloured."""
    colours = {"+": theme.current().good, "-": theme.current().bad}
    lines = (
        f'<span style="color: {colours[line[0]]}">{html.escape(line)}</span>'
        if line[:1] in colours
        else html.escape(line)
        for line in text.split("\n")
    )
    return "<pre>{}</pre>".format("\n".join(lines))


def receipt(text: str) -> str:
    """A tool's words. Numbered lines under a title become rows."""
    lines = text.split("\n")
    start = next((index for index, line in enumerate(lines) if line.startswith("1. ")), 0)
    rows = [found for line in lines[start:] if (found := re.fullmatch(r"(?:(\d+)\. |(?=…))(.*)", line))]
    if not start or len(rows) < len(lines) - start:
        return plain(text)
    events = [found for row in rows if (found := _EVENT.fullmatch(row[2]))]
    if len(events) == len(rows):
        cells = [
            f'<td class="lead">{html.escape(event[1])}</td><td width="100%">{html.escape(event[2])}' for event in events
        ]
    else:
        cells = [f'<td class="lead" align="right">{row[1] or ""}</td><td width="100%">{_item(row[2])}' for row in rows]
    title = strong("\n".join(lines[:start]).rstrip(":"))
    return f'{title}<table class="rows" width="100%">{"".join(f"<tr>{cell}</td></tr>" for cell in cells)}</table>'


def _item(text: str) -> str:
    return f'<s class="ticked">{html.escape(text[:-2])}</s> ✓' if text.endswith(" ✓") else html.escape(text)


def markdown(text: str) -> str:
    rendered = str(_parser().render(text)).replace("\n</code></pre>", "</code></pre>")
    # Qt pads only table cells.
    block = '<table width="100%" class="code"><tr><td class="code">'
    return rendered.replace("<pre>", f"{block}<pre>").replace("</pre>", "</pre></td></tr></table>")


def stylesheet() -> str:
    colours = theme.current()
    return f"""
        a {{ color: {colours.accent}; text-decoration: none; }}
        p, ul, ol, table {{ margin-top: 7px; margin-bottom: 0; }}
        p, li {{ line-height: 112%; }}
        h1, h2, h3, h4 {{ font-size: medium; margin-top: 10px; margin-bottom: 0; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        pre, code {{ font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: 9.5pt; }}
        blockquote {{ color: {colours.quiet}; margin-left: 14px; }}
        th {{ text-align: left; }}
        td, th {{ padding: 2px 12px 2px 0; }}
        table.rows {{ border-collapse: collapse; margin-top: 8px; }}
        table.rows td {{ border-top: 1px solid {colours.line}; padding: 6px 14px 6px 0; }}
        td.lead {{ color: {colours.quiet}; white-space: nowrap; }}
        .ticked {{ color: {colours.quiet}; }}
        td.code {{ background-color: {colours.raised}; padding: 11px; }}
    """


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": False, "breaks": True, "highlight": _highlight}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("image")


def _highlight(code: str, language: str, _: str) -> str:
    return _highlighter(language, theme.current().code_style)(code) if language else ""


@lru_cache(32)
def _highlighter(language: str, style: str) -> Callable[[str], str]:
    """Kept, since a new formatter works out its whole style."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer, formatter = get_lexer_by_name(language), HtmlFormatter(nowrap=True, noclasses=True, style=style)
    except ClassNotFound:
        return lambda _: ""
    return lambda code: highlight(code, lexer, formatter)


def warm_up() -> None:
    """The first answer would otherwise wait for these imports, on Qt's thread."""
    markdown("```python\npass\n```")
