"""X11's selections: reading what is highlighted, and holding text on the clipboard."""

import threading
from contextlib import closing, suppress
from typing import Any

from Xlib import X, Xatom
from Xlib.error import CatchError, ConnectionClosedError
from Xlib.protocol.event import SelectionNotify

from sayso.platform.x11 import active_window, connection, next_event, open_display

_ANSWER_S = 2
_AT_ONCE = 200_000  # Bytes, to fit one request.


def read_highlighted() -> tuple[str, bool]:
    """And whether it is in the focused app: a selection lingers long after its window has been left."""
    with connection() as display:
        owner, focused = display.get_selection_owner(Xatom.PRIMARY), active_window(display)
        if not owner:
            return "", False
        client = ~display.display.info.resource_id_mask
        return _fetch(display).decode(errors="replace"), bool(focused) and not (owner.id ^ focused.id) & client


def hold_on_clipboard(text: str) -> None:
    """For as long as Sayso runs, or until something else is copied."""
    display = open_display()
    _window(display).set_selection_owner(display.get_atom("CLIPBOARD"), X.CurrentTime)
    display.sync()
    threading.Thread(target=_serve, args=[display, text.encode()], daemon=True).start()


def _window(display: Any) -> Any:
    return display.screen().root.create_window(0, 0, 1, 1, 0, X.CopyFromParent, event_mask=X.PropertyChangeMask)


def _fetch(display: Any) -> bytes:
    window, place = _window(display), display.get_atom("SAYSO_SELECTION")
    window.convert_selection(Xatom.PRIMARY, display.get_atom("UTF8_STRING"), place, X.CurrentTime)
    next_event(display, lambda event: event.type == X.SelectionNotify, _ANSWER_S)
    given = window.get_full_property(place, X.AnyPropertyType)
    if not given or given.property_type != display.get_atom("INCR"):
        return bytes(given.value) if given else b""
    parts: list[bytes] = []
    while not parts or parts[-1]:  # A long text comes in parts, each when the last has been taken.
        window.delete_property(place)
        came = next_event(display, lambda e: e.type == X.PropertyNotify and e.state == X.PropertyNewValue, _ANSWER_S)
        parts.append(bytes(window.get_full_property(place, X.AnyPropertyType).value) if came else b"")
    return b"".join(parts)


def _serve(display: Any, data: bytes) -> None:
    with suppress(ConnectionClosedError), closing(display):
        display.set_error_handler(CatchError())  # Whoever asked may have gone.
        targets, kinds = (
            display.get_atom("TARGETS"),
            [*map(display.get_atom, ("UTF8_STRING", "text/plain;charset=utf-8"))],
        )
        while (asked := display.next_event()).type != X.SelectionClear:
            if asked.type != X.SelectionRequest:
                continue
            place = asked.property or asked.target
            if asked.target == targets:
                asked.requestor.change_property(place, Xatom.ATOM, 32, [targets, *kinds])
            elif asked.target in kinds:
                for start in range(0, len(data), _AT_ONCE):
                    mode = X.PropModeAppend if start else X.PropModeReplace
                    asked.requestor.change_property(place, asked.target, 8, data[start : start + _AT_ONCE], mode)
            else:
                place = X.NONE
            about = {name: getattr(asked, name) for name in ("time", "requestor", "selection", "target")}
            asked.requestor.send_event(SelectionNotify(**about, property=place))
            display.flush()
