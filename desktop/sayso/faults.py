"""What a program needs to know of an error, given its code: where the fault lies, and how grave it is."""

from fnmatch import fnmatchcase
from typing import Literal

Classification = Literal[
    "request", "configuration", "authentication", "service", "timeout", "tool", "audio", "storage", "internal"
]
# A warning concerns this request alone. An error lasts until its cause is mended. After a fatal one, nothing works.
Severity = Literal["warning", "error", "fatal"]

_KINDS: list[tuple[str, Classification, Severity]] = [
    ("internal", "internal", "error"),
    ("store_damaged export_failed", "storage", "warning"),
    ("store_*", "storage", "fatal"),
    ("bad_settings unknown_tool missing_*", "configuration", "fatal"),
    ("*_key *_key_rejected keyring_*", "authentication", "error"),
    ("unknown_* *_not_set_up bad_speech_model model_missing not_running port_unavailable", "configuration", "error"),
    ("no_hotkey no_display no_permission cannot_type launcher_failed", "configuration", "error"),
    ("timeout", "timeout", "warning"),
    ("tool_* mcp_* vscode_*", "tool", "warning"),
    ("no_microphone", "audio", "error"),
    ("no_speech bad_audio", "audio", "warning"),
    ("model_refused", "request", "warning"),
    ("model_* speech_* empty_reply bad_summary", "service", "error"),
]


def classify(code: str) -> tuple[Classification, Severity]:
    for patterns, classification, severity in _KINDS:
        if any(fnmatchcase(code, pattern) for pattern in patterns.split()):
            return classification, severity
    return "request", "warning"
