"""What the tools may know of the machine. The program fills it in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path


def local_now() -> datetime:
    from tzlocal import get_localzone

    return datetime.now(get_localzone())


@dataclass(frozen=True)
class CalDavAccount:
    url: str
    username: str
    password: Callable[[], str] = field(repr=False)


@dataclass(frozen=True)
class Surroundings:
    workspace: Path
    own_paths: Sequence[Path] = ()  # Sayso's settings, keys and rules.
    environment: Mapping[str, str] = field(default_factory=dict)  # What child processes may see.
    calendar_folder: Path | None = None
    calendar_urls: Sequence[str] = ()
    caldav_accounts: Sequence[CalDavAccount] = ()
    now: Callable[[], datetime] = local_now
