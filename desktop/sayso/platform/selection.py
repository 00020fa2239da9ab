"""The text that is selected. It is never got by pressing Ctrl+C, which would stop a program in a terminal."""

import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from sayso.errors import SaysoError
from sayso.platform.display import session_kind

_TEXT_PATTERN = 10014


@dataclass(frozen=True)
class Selection:
    text: str
    is_at_hand: bool = True  # It is known to be in the focused app, and not left over from another.


def read_selection(environment: Mapping[str, str]) -> Selection:
    """It may block."""
    kind = session_kind(environment)
    if kind in ("win32", "darwin"):
        return Selection(_on_windows() if kind == "win32" else _on_macos())
    if kind == "wayland" and shutil.which("wl-paste", path=environment.get("PATH")):
        command = ["wl-paste", "--primary", "--no-newline", "--type", "text"]
        done = subprocess.run(command, capture_output=True, env=environment, timeout=5)
        return Selection(done.stdout.decode(errors="replace"), is_at_hand=False)
    if not environment.get("DISPLAY"):
        remedy = "Install wl-clipboard." if kind else "Paste the text into the request."
        raise SaysoError("no_display", "The selection cannot be reached from here.", remedy)
    from sayso.platform.x11_selection import read_highlighted

    text, is_in_focused_app = read_highlighted()
    return Selection(text, is_in_focused_app and kind == "x11")


def _on_windows() -> str:
    import comtypes
    import comtypes.client

    comtypes.CoInitialize()  # Each thread must.
    with suppress(comtypes.COMError, OSError, ValueError):  # A null pointer is a ValueError.
        types = comtypes.client.GetModule("UIAutomationCore.dll")
        automation = comtypes.client.CreateObject(types.CUIAutomation, interface=types.IUIAutomation)
        element = automation.GetFocusedElement()
        while not (pattern := element.GetCurrentPattern(_TEXT_PATTERN)):  # In a page, the text is the document's.
            element = automation.ControlViewWalker.GetParentElement(element)
        ranges = pattern.QueryInterface(types.IUIAutomationTextPattern).GetSelection()
        return "\n".join(ranges.GetElement(index).GetText(-1) for index in range(ranges.Length))
    return ""


def _on_macos() -> str:
    from sayso.platform.macos import Services
    from sayso.platform.permissions import has_accessibility, no_accessibility

    if not has_accessibility():
        raise no_accessibility("read the selection")
    found = Services.AXUIElementCreateSystemWide()
    for attribute in ("AXFocusedUIElement", "AXSelectedText"):
        failed, found = Services.AXUIElementCopyAttributeValue(found, attribute, None)
        if failed or found is None:
            return ""
    return str(found)
