"""How the views reach the app, which lives on another thread."""

import inspect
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
    _posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.app: Future[App] = Future()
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
        self._posted.emit(action)

    def _run(self, action: Callable[[], object]) -> None:
        action()
