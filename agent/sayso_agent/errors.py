"""The errors of this package."""


class AgentError(Exception):
    """Ends a turn. `code` is stable for programs; `message` gives a person the cause, and `remedy` the cure."""

    def __init__(self, code: str, message: str, remedy: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.code, self.message, self.remedy, self.retryable = code, message, remedy, retryable


class ToolError(Exception):
    """Fails one call. Its text is the call's result, so that the model or the user can mend the request."""
