"""The languages that the user speaks."""

import locale
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from functools import cache


def user_languages(chosen: Sequence[str]) -> tuple[str, ...]:
    """As tags such as `pt-BR`. By default, the system's language and English."""
    found = (
        re.match(r"([a-z]{2,3})(?:[-_]([a-z]{2}))?(?![a-z])", name.lower()) for name in chosen or [_system(), "en"]
    )
    return tuple(f"{match[1]}-{match[2].upper()}" if match[2] else match[1] for match in found if match)


@cache
def _system() -> str:
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    named = next(filter(None, map(os.environ.get, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if sys.platform == "darwin" and not named:  # An app started from the Finder has none of those.
        command = ["/usr/bin/defaults", "read", "-g", "AppleLocale"]
        return subprocess.run(command, capture_output=True, text=True, env={}).stdout
    return named
