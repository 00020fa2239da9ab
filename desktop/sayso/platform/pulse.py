"""The sound server of a Linux desktop: PulseAudio, or PipeWire in its guise."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sayso_agent.errors import ToolError

_UNREACHABLE = "The volume cannot be reached: neither PulseAudio nor PipeWire answers."


@contextmanager
def sound_server() -> Iterator[Any]:
    try:
        import pulsectl
    except OSError:  # No libpulse.
        raise ToolError(_UNREACHABLE) from None
    try:
        with pulsectl.Pulse("sayso", connect=False) as pulse:
            pulse.connect(autospawn=False)
            yield pulse
    except pulsectl.PulseError:
        raise ToolError(_UNREACHABLE) from None


def is_muted(microphone: str) -> bool:
    """False where that cannot be known."""
    if sys.platform == "linux":
        with suppress(ToolError), sound_server() as pulse:
            return any(source.mute for source in pulse.source_list() if source.description == microphone)
    return False
