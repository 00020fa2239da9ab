"""The one error that leaves this package."""


class SpeechError(Exception):
    """`code` is stable for programs; `message` gives a person the cause, and `remedy` the cure."""

    sound_kept = False  # Whether `Listener.retry` has something to work on.

    def __init__(self, code: str, message: str, remedy: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.code, self.message, self.remedy, self.retryable = code, message, remedy, retryable


def no_speech() -> SpeechError:
    return SpeechError(
        "no_speech",
        "No speech was heard.",
        "Speak closer to the microphone, and check that it is the right one and not muted.",
        retryable=True,
    )
