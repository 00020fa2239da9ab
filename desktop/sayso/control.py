"""The socket through which commands reach the one running app. Only its owner can open it."""

import json
import os
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener

from sayso import paths
from sayso.errors import SaysoError

_BACKLOG = 10_000  # Events that a watcher may fall behind before it is dropped.
_GONE = (OSError, EOFError, AuthenticationError)


def send(command: str) -> Iterator[bytes]:
    """Gives the app's replies: none for most commands, and its events for `watch`."""
    try:
        card = json.loads((paths.data_folder() / "app.json").read_bytes())
        connection = Client(card["address"], authkey=bytes.fromhex(card["secret"]))
        connection.send_bytes(command.encode())
    except (*_GONE, ValueError) as error:
        raise SaysoError("not_running", "Sayso is not running.", "Start it with `sayso`.") from error
    with connection, suppress(*_GONE):
        while True:
            yield connection.recv_bytes()


class ControlServer:
    def __init__(self, obey: Callable[[str], None]) -> None:
        """`obey` is called on another thread."""
        self._obey = obey
        self._secret = os.urandom(32)
        self._listener = Listener(backlog=16, authkey=self._secret)  # In a private folder of its own making.
        self._watchers: list[queue.Queue[bytes | None]] = []
        self._threads: list[threading.Thread] = []
        self._greeting: bytes | None = None
        self._joining = threading.Lock()
        self._card = paths.private(paths.data_folder() / "app.json")
        self._card.write_text(json.dumps({"address": self._listener.address, "secret": self._secret.hex()}))
        threading.Thread(target=self._accept, daemon=True).start()

    def broadcast(self, line: bytes, *, is_ready: bool = False) -> None:
        """A watcher's stream begins with `ready`, whenever it joined."""
        with self._joining:
            self._greeting = line if is_ready else self._greeting
            for watcher in list(self._watchers) if self._greeting else []:
                watcher.put(line)
                if watcher.qsize() > _BACKLOG:
                    self._watchers.remove(watcher)
                    watcher.put(None)

    def close(self) -> None:
        self._card.unlink(missing_ok=True)
        for watcher in self._watchers:
            watcher.put(None)
        for thread in self._threads:
            thread.join(0.2)

    def _accept(self) -> None:
        while True:
            with suppress(*_GONE):
                connection = self._listener.accept()
                command = connection.recv_bytes(100).decode()
                if command == "watch":
                    self._threads = [thread for thread in self._threads if thread.is_alive()]
                    self._threads.append(threading.Thread(target=self._feed, args=[connection], daemon=True))
                    self._threads[-1].start()
                    continue
                self._obey(command)
                if command == "quit":
                    threading.Event().wait()  # Its sender waits for the connection to drop, as the process ends.
                connection.close()

    def _feed(self, connection: Connection) -> None:
        lines: queue.Queue[bytes | None] = queue.Queue()
        with self._joining:
            if self._greeting:
                lines.put(self._greeting)
            self._watchers.append(lines)
        with connection, suppress(*_GONE):
            for line in iter(lines.get, None):
                connection.send_bytes(line)
        with self._joining, suppress(ValueError):
            self._watchers.remove(lines)
