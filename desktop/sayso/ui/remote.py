"""How the views reach the app, which lives on another thread."""

import inspect
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar, overload

from PySide6.QtCore import QObject, Qt, Signal

from sayso.app import App
from sayso.events import Failed
from sayso.explaining import explain

T = TypeVar("T")
OnFailure = Callable[[Failed], object] | None


class Remote(QObject):
    page_wanted = Signal(str)  # A page of Settings, or "Doctor".
    changed = Signal(object)  # With the `Choices`, when they may have.
    _posted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.app: Future[App] = Future()
        self._actions: deque[Callable[[], object]] = deque()
        self._is_woken = False
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)

    def __call__(self, action: Callable[[App], object]) -> None:
        """`remote(lambda app: app.talking.cancel())` runs that on the app's thread, and returns at once."""

        def deliver(started: Future[App]) -> None:
            with suppress(RuntimeError):  # It has already ended.
                started.result().call(lambda: action(started.result()))

        self.app.add_done_callback(deliver)

    @overload
    def fetch(
        self, action: Callable[[App], Awaitable[T]], then: Callable[[T], object], failed: OnFailure = None
    ) -> None: ...
    @overload
    def fetch(self, action: Callable[[App], T], then: Callable[[T], object], failed: OnFailure = None) -> None: ...
    def fetch(self, action: Callable[[App], object], then: Callable[[Any], object], failed: OnFailure = None) -> None:
        """Hands what the action gives to `then`, on Qt's thread. With no `failed`, the popup tells of an error."""

        async def work(app: App) -> None:
            try:
                given = action(app)
                value = await given if inspect.isawaitable(given) else given
            except Exception as error:
                if failed is None:
                    raise
                failure = explain(error)
                self.post(lambda: failed(failure))
            else:
                self.post(lambda: then(value))

        self(lambda app: app.chores.start(work(app)))

    def post(self, action: Callable[[], object]) -> None:
        """Runs it on Qt's thread."""
        self._actions.append(action)
        self._wake()

    def _wake(self) -> None:
        """Once for all that waits. With a signal for each streamed word, Qt would wait for the interpreter at each."""
        if self._actions and not self._is_woken:
            self._is_woken = True
            self._posted.emit()

    def _run(self) -> None:
        try:
            for _ in range(len(self._actions)):  # What comes meanwhile waits behind the keyboard and the screen.
                self._actions.popleft()()
        finally:
            self._is_woken = False
            self._wake()
