"""Short texts that the popup and the terminal share."""

import re

from sayso_agent.events import Result
from sayso_speech.events import Progress


def time_text(ms: float) -> str:
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:,.0f} min"


def footer(result: Result) -> str:
    took = time_text(max(result.ms, 1))
    if not result.ms:  # Nothing was looked up or run.
        return ""
    if result.route == "cache":
        return f"cached{' answer' * result.kept} · {took}"
    line = re.match(r"claude-([a-z]+)-", result.model)
    return f"{line[1].title() if line else result.model} · {took} · {result.usage.total:,} tokens"


def progress_text(progress: Progress) -> str:
    done, total, subject = progress.done, progress.total, progress.subject
    match progress.stage:
        case "download":
            return f"Downloading the speech model ({subject}): {done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
        case "convert":
            return f"Preparing the speech model ({subject})…"
        case "transcribe":
            return f"Transcribing {subject}: {done // 60}:{done % 60:02} of {total // 60}:{total % 60:02}"
