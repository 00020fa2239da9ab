"""A small app bundle that starts this installation, and a launch agent that opens it."""

import plistlib
import shlex
from pathlib import Path

from sayso.platform.launcher import APP_ID, own_command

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
        return self._bundle.is_dir()

    def add(self) -> None:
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
        # Through the bundle, since that is what macOS gives its permissions to.
        self.add()
        agent = {"Label": APP_ID, "ProgramArguments": ["/usr/bin/open", str(self._bundle)], "RunAtLoad": True}
        self._agent.parent.mkdir(parents=True, exist_ok=True)
        self._agent.write_bytes(plistlib.dumps(agent))
