"""Somebody at the virtual desktop, who presses keys and watches its pixels with no program started in between."""

import time
from select import select

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import xtest
from Xlib.protocol.event import ClientMessage

_ICON = 1264, 16  # Within the first icon of the tray.
_PILL = 640, 800 - 56 - 6  # Within the popup, whatever its size, and on none of its words.
_SURFACE = b"\xff\xff\xff"


class Onlooker:
    def __init__(self, desk):
        self._display = Display(desk.env["DISPLAY"])
        self._root = self._display.screen().root
        self._root.change_attributes(event_mask=X.StructureNotifyMask)
        time.sleep(0.5)
        self._empty_tray = self._pixel(*_ICON)

    def press(self, *keys):
        """Gives when."""
        codes = [self._display.keysym_to_keycode(XK.string_to_keysym(key)) for key in keys]
        pressed = time.perf_counter()
        for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
            for code in order:
                xtest.fake_input(self._display, kind, code)
        self._display.sync()
        return pressed

    def sees_icon(self):
        return self._pixel(*_ICON) != self._empty_tray

    def sees_popup(self):
        return self._pixel(*_PILL) == _SURFACE

    def when(self, condition):
        deadline = time.perf_counter() + 20
        while not condition():
            assert time.perf_counter() < deadline, "it never happened"
            time.sleep(0.001)
        return time.perf_counter()

    def ping(self, window):
        """How long the window's event loop takes to answer, as a window manager finds out whether it hangs."""
        protocols, ping = map(self._display.get_atom, ("WM_PROTOCOLS", "_NET_WM_PING"))
        target = self._display.create_resource_object("window", window)
        sent = time.perf_counter()
        target.send_event(ClientMessage(window=target, client_type=protocols, data=(32, [ping, 0, window, 0, 0])))
        self._display.flush()
        while not ((event := self._next_event()).type == X.ClientMessage and event.data[1][0] == ping):
            pass
        return time.perf_counter() - sent

    def close(self):
        self._display.close()

    def _next_event(self):
        assert self._display.pending_events() or select([self._display], [], [], 20)[0], "the window never answered"
        return self._display.next_event()

    def _pixel(self, x, y):
        data = self._root.get_image(x, y, 1, 1, X.ZPixmap, 0xFFFFFF).data
        return (data.encode() if isinstance(data, str) else data)[:3]
