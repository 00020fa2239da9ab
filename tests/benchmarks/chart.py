"""Draws the manual's chart from its first table, so that the two never differ.

python -m tests.benchmarks.chart
"""

import re
from html import escape

from tests.manual import DOCS

WIDTH, LABELS, ROW = 760, 320, 30
TITLE = "Milliseconds to text, median of 31 spoken commands. Shorter is better."


def medians():
    table = re.search(r"^\|---.*\n((?:\|.*\n)+)", (DOCS / "performance.md").read_text(encoding="utf-8"), re.MULTILINE)
    rows = (line.replace("*", "").split("|")[1:3] for line in table[1].splitlines())
    return {name.strip(): int(cell.split("/")[0].replace(",", "")) for name, cell in rows}


def drawn(waits):
    scale = (WIDTH - LABELS - 70) / max(waits.values())
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {ROW * (len(waits) + 2)}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#222">'
    )
    yield f'<rect width="100%" height="100%" rx="8" fill="#fff"/><text x="16" y="26" font-weight="bold">{TITLE}</text>'
    for row, (name, ms) in enumerate(waits.items()):
        y, length, colour = 46 + ROW * row, round(ms * scale), "#6552e8" if "Sayso" in name else "#b4b4be"
        yield f'<text x="{LABELS - 10}" y="{y + 14}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{LABELS}" y="{y}" width="{length}" height="20" rx="3" fill="{colour}"/>'
        yield f'<text x="{LABELS + length + 8}" y="{y + 14}">{ms:,}</text>'
    yield "</svg>\n"


if __name__ == "__main__":
    (DOCS / "latency.svg").write_text("\n".join(drawn(medians())), encoding="utf-8")
