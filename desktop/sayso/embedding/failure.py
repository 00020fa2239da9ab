"""The one error that leaves the Python API."""

from collections.abc import Iterator
from contextlib import contextmanager

from sayso.errors import EXPLAINED
from sayso.events import Failed


class AssistantError(Exception):
    """It has the fields of the `Failed` event. `turn` is empty if no turn had begun."""

    def __init__(self, failed: Failed) -> None:
        super().__init__(failed)
        self.code, self.message, self.remedy, self.turn = failed.code, failed.message, failed.remedy, failed.turn
        self.classification, self.severity, self.retryable = failed.classification, failed.severity, failed.retryable

    def __str__(self) -> str:
        return f"{self.message} {self.remedy}".strip()


def misuse(message: str, remedy: str) -> AssistantError:
    return AssistantError(Failed("bad_settings", message, remedy))


@contextmanager
def wrapped() -> Iterator[None]:
    try:
        yield
    except EXPLAINED as error:
        raise AssistantError(Failed.of(error)) from error
