"""The clipboard through the system's own programs, for a terminal, which has no Qt to hold it."""

import subprocess
import sys
from collections.abc import Mapping

from sayso_agent.errors import ToolError

_POWERSHELL = ["powershell", "-NoProfile", "-Command"]
_UTF8 = "[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new();"
_PROGRAMS = {
    "win32": (
        [*_POWERSHELL, f"{_UTF8} [Console]::Write((Get-Clipboard -Raw))"],
        [*_POWERSHELL, f"{_UTF8} Set-Clipboard ([Console]::In.ReadToEnd())"],
    ),
    "darwin": (["pbpaste"], ["pbcopy"]),
    "wayland": (["wl-paste", "--no-newline", "--type", "text"], ["wl-copy"]),
    "x11": (["xclip", "-selection", "clipboard", "-out"], ["xclip", "-selection", "clipboard"]),
}


class SystemClipboard:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        linux = "wayland" if environment.get("WAYLAND_DISPLAY") else "x11"
        self._reader, self._writer = _PROGRAMS.get(sys.platform, _PROGRAMS[linux])

    def read(self) -> str:
        return self._run(self._reader, None).stdout.decode(errors="replace")

    def write(self, text: str) -> None:
        if self._run(self._writer, text.encode()).returncode:
            raise ToolError("The clipboard could not be reached.")

    def _run(self, command: list[str], given: bytes | None) -> subprocess.CompletedProcess[bytes]:
        # A writer stays behind to serve the clipboard, and would hold a pipe open.
        output = subprocess.PIPE if given is None else subprocess.DEVNULL
        try:
            return subprocess.run(
                command, input=given, stdout=output, stderr=subprocess.DEVNULL, env=self._environment, timeout=5
            )
        except FileNotFoundError:
            raise ToolError(f"In a terminal, the clipboard needs {command[0]}, which is not installed.") from None
