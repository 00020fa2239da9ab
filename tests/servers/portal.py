"""Stands in for xdg-desktop-portal, on a real bus. It refuses a call whose signature the real one would."""

import queue
import threading
from contextlib import suppress

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_error, new_method_return, new_signal
from jeepney.io.blocking import open_dbus_connection

PATH, PREFIX = "/org/freedesktop/portal/desktop", "org.freedesktop.portal."
_SIGNATURES = {
    "Get": "ss",
    "Register": "sa{sv}",
    "CreateSession": "a{sv}",
    "BindShortcuts": "oa(sa{sv})sa{sv}",
    "SelectDevices": "oa{sv}",
    "Start": "osa{sv}",
    "NotifyKeyboardKeysym": "oa{sv}iu",
    "Screenshot": "sa{sv}",
}


class PortalServer:
    def __init__(self, address, *portals):
        self.calls, self.declines, self.picture, self.session = [], False, None, None
        self._portals = [PREFIX + name for name in portals]
        self._bus = open_dbus_connection(address)
        self._bus.send_and_get_reply(message_bus.RequestName(f"{PREFIX}Desktop"))
        self._outbox, self._closing = queue.Queue(), threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._thread.join()
        self._bus.close()

    def made(self, member):
        return [body for name, body in self.calls if name == member]

    def key(self, shortcut, is_down):
        source = DBusAddress(PATH, interface=f"{PREFIX}GlobalShortcuts")
        member = "Activated" if is_down else "Deactivated"
        self._outbox.put(new_signal(source, member, "osta{sv}", (self.session, shortcut, 0, {})))

    def _serve(self):
        while not self._closing.is_set():
            while not self._outbox.empty():
                self._bus.send(self._outbox.get())
            with suppress(TimeoutError):
                if (message := self._bus.receive(timeout=0.01)).header.message_type is MessageType.method_call:
                    self._answer(message)

    def _answer(self, call):
        fields = call.header.fields
        member = fields[HeaderFields.member]
        interface = call.body[0] if member == "Get" else fields[HeaderFields.interface]
        is_known = member == "Register" or interface in self._portals
        if not is_known or fields.get(HeaderFields.signature) != _SIGNATURES.get(member):
            return self._bus.send(new_error(call, "org.freedesktop.DBus.Error.InvalidArgs"))
        self.calls.append((member, call.body))
        if member == "Get":
            return self._bus.send(new_method_return(call, "v", (("u", 1),)))
        if member in ("Register", "NotifyKeyboardKeysym"):
            return self._bus.send(new_method_return(call))
        caller = fields[HeaderFields.sender][1:].replace(".", "_")
        request = f"{PATH}/request/{caller}/{call.body[-1]['handle_token'][1]}"
        is_declined = self.declines and member in ("BindShortcuts", "Start", "Screenshot")
        response = (1, {}) if is_declined else (0, self._results(member, call.body, caller))
        # The response comes first, as the real one may.
        self._bus.send(new_signal(DBusAddress(request, interface=f"{PREFIX}Request"), "Response", "ua{sv}", response))
        return self._bus.send(new_method_return(call, "o", (request,)))

    def _results(self, member, body, caller):
        match member:
            case "CreateSession":
                self.session = f"{PATH}/session/{caller}/{body[0]['session_handle_token'][1]}"
                return {"session_handle": ("s", self.session)}
            case "BindShortcuts":
                given = [(name, {"trigger_description": facts["preferred_trigger"]}) for name, facts in body[1]]
                return {"shortcuts": ("a(sa{sv})", given)}
            case "Start":
                return {"devices": ("u", 1), "restore_token": ("s", f"token {len(self.made('Start'))}")}
            case "Screenshot":
                return {"uri": ("s", self.picture.as_uri())}
        return {}
