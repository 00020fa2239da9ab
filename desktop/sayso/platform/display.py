"""Whether there is a screen to show windows on."""

import os
import sys
from collections.abc import Mapping

from sayso.errors import SaysoError
from sayso.platform.libraries import DESKTOP, missing_packages


def has_display() -> bool:
    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return True
    return _x11_answers() if os.environ.get("DISPLAY") else bool(os.environ.get("WAYLAND_DISPLAY"))


def session_kind(environment: Mapping[str, str]) -> str:
    """`win32`, `darwin`, `wayland` or `x11`, or empty where there is no desktop."""
    if sys.platform != "linux":
        return sys.platform
    if environment.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "x11" if environment.get("DISPLAY") else ""


def qt_arguments() -> list[str]:
    if missing := missing_packages(DESKTOP):
        message = f"The desktop needs system libraries that are not installed: {', '.join(missing)}."
        raise SaysoError("missing_libraries", message, f"On Debian or Ubuntu: sudo apt install {' '.join(missing)}")
    # A native Wayland popup takes the focus and cannot place itself, so XWayland is used where there is one.
    wants_x11 = (
        sys.platform == "linux" and os.environ.get("DISPLAY") and os.environ.get("QT_QPA_PLATFORM") != "offscreen"
    )
    return ["sayso", "-platform", "xcb"] if wants_x11 else ["sayso"]


def _x11_answers() -> bool:
    from sayso.platform.x11 import connection

    try:
        with connection():
            return True
    except SaysoError:
        return False
