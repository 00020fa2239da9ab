"""The examples in the manual."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def examples(page, language):
    """Each with the output that the page shows for it, if any."""
    pattern = rf"^```{language}\n(.*?)^```\n(?:```text\n(.*?)^```)?"
    return re.findall(pattern, (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
