"""A small app bundle that starts this installation, and a launch agent that opens it. A package is its own bundle."""

import plistlib
import shlex
from pathlib import Path

from sayso.errors import SaysoError
from sayso.platform.launcher import APP_ID, is_packaged, own_command, own_program

_FACTS = {
    "CFBundleName": "Sayso",
    "CFBundleIdentifier": APP_ID,
    "CFBundleExecutable": "Sayso",
    "CFBundlePackageType": "APPL",
    "LSUIElement": True,
    "NSMicrophoneUsageDescription": "Sayso listens while you hold or tap its key.",
    "NSAppleEventsUsageDescription": "Sayso controls your music player.",
}


class MacLauncher:
    def __init__(self) -> None:
        self._bundle = Path.home() / "Applications/Sayso.app"
        self._agent = Path.home() / f"Library/LaunchAgents/{APP_ID}.plist"

    def exists(self) -> bool:
        return is_packaged() or self._bundle.is_dir()

    def add(self) -> None:
        if is_packaged():
            return
        if (self._bundle / "Contents/Frameworks").exists():  # The script would take the place of its program.
            message = f"Another installation of Sayso is in {self._bundle}."
            raise SaysoError("launcher_failed", message, "Use that one, or remove it first.")
        script = self._bundle / "Contents/MacOS/Sayso"
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(f"#!/bin/sh\nexec {shlex.join(own_command())}\n", encoding="utf-8")
        script.chmod(0o755)
        (self._bundle / "Contents/Info.plist").write_bytes(plistlib.dumps(_FACTS))

    def starts_at_login(self) -> bool:
        return self._agent.exists()

    def start_at_login(self, on: bool) -> None:
        if not on:
            self._agent.unlink(missing_ok=True)
            return
        agent = {"Label": APP_ID, "ProgramArguments": self._login_command(), "RunAtLoad": True}
        self._agent.parent.mkdir(parents=True, exist_ok=True)
        self._agent.write_bytes(plistlib.dumps(agent))

    def _login_command(self) -> list[str]:
        """Through a bundle, since that is what macOS gives its permissions to."""
        if not is_packaged():
            self.add()
            return ["/usr/bin/open", str(self._bundle)]
        if "AppTranslocation" in own_program().parts or own_program().is_relative_to("/Volumes/Sayso"):
            message = "Sayso is running from a place that will be gone at the next login."
            raise SaysoError("launcher_failed", message, "Drag it to Applications, and open it from there.")
        return own_command()
