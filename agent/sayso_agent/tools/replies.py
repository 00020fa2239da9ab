"""The shapes of tools' replies."""

from collections.abc import Sequence

ROWS = 200
LONGEST_OUTPUT = 30_000


def series(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def numbered(title: str, lines: Sequence[str], total: int = 0) -> str:
    """Given their `total`, it needs only the lines that are shown."""
    total = total or len(lines)
    more = [f"… and {total - ROWS:,} more."] if total > ROWS else []
    rows = (f"{number}. {' '.join(line.split())}" for number, line in enumerate(lines[:ROWS], 1))
    return "\n".join([title, *rows, *more])


def clipped(text: str, limit: int = LONGEST_OUTPUT) -> str:
    """Keeps both ends, since the cause of a failure is often last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit:,} characters left out …]\n{text[-(limit // 2) :]}"
