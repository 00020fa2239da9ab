"""Text to the HTML that Qt draws. Nothing in the text is ever taken as HTML, and no image is named."""

import html
import re
from functools import cache
from typing import TYPE_CHECKING

from sayso.ui import theme

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def plain(text: str) -> str:
    return f'<div style="white-space: pre-wrap">{html.escape(text)}</div>'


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
    title, *lines = text.split("\n")
    rows = [re.fullmatch(r"(?:(\d+)\. |(?=…))(.*)", line) for line in lines]
    if not rows or not all(rows):
        return plain(text)
    quiet = theme.current().quiet
    cells = (
        f'<tr><td align="right" style="color: {quiet}">{row[1] or ""}</td><td>{html.escape(row[2])}</td></tr>'
        for row in rows
        if row
    )
    return f'<b>{html.escape(title.rstrip(":"))}</b><table class="rows">{"".join(cells)}</table>'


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
        td.code {{ background-color: {colours.raised}; padding: 9px; }}
    """


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    options = {"html": False, "breaks": True, "highlight": _highlight}
    return MarkdownIt("commonmark", options).enable(["table", "strikethrough"]).disable("image")


def _highlight(code: str, language: str, _: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        formatter = HtmlFormatter(nowrap=True, noclasses=True, style=theme.current().code_style)
        return highlight(code, get_lexer_by_name(language), formatter) if language else ""
    except ClassNotFound:
        return ""


def paragraph_break(text: str, after: int) -> int | None:
    """The first place past `after` where Markdown can be split in two and read the same."""
    for found in re.finditer(r"\n\n(?=\S)", text[after:]):
        if len(re.findall(r"^\s*(?:```|~~~)", text[: after + found.end()], re.MULTILINE)) % 2 == 0:
            return after + found.end()
    return None
