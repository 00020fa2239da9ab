"""Spotify, Music and the volume, through AppleScript."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from sayso.platform.player import Control, Playing
from sayso_agent.errors import ToolError

_COMMANDS = {"Play": "play", "Pause": "pause", "Next": "next track", "Previous": "previous track"}


class MacPlayer:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def control(self, control: Control) -> None:
        if not (states := self.states()):
            raise ToolError("Neither Spotify nor Music is running.")
        self._run(f'tell application "{states[0][0]}" to {_COMMANDS[control]}')

    def playing(self) -> Playing | None:
        for app, state in self.states():
            if state != "stopped":
                script = f'tell application "{app}" to name of current track & linefeed & artist of current track'
                title, _, artist = self._run(script).partition("\n")
                return Playing(title, artist, state != "playing")
        return None

    def open(self, file: Path) -> bool:
        return False  # The system itself hands a file to the running app.

    def volume(self) -> tuple[int, bool]:
        level = self._run("output volume of (get volume settings)")
        if not level.isdecimal():
            raise ToolError("This sound output has no volume control.")
        return int(level), self._run("output muted of (get volume settings)") == "true"

    def set_volume(self, percent: int, muted: bool) -> None:
        self._run(f"set volume output volume {percent} output muted {str(muted).lower()}")

    def volume_of(self, app: str) -> float:
        return int(self._run(f'tell application "{app}" to sound volume')) / 100

    def set_volume_of(self, app: str, level: float) -> None:
        self._run(f'tell application "{app}" to set sound volume to {round(level * 100)}')

    def states(self) -> list[tuple[str, str]]:
        import psutil

        # Not asked of AppleScript, which opens a dialog about an app that is not installed.
        running = {process.info["name"] for process in psutil.process_iter(["name"])}
        apps = [app for app in ("Spotify", "Music") if app in running]
        states = [(app, self._run(f'tell application "{app}" to player state as string')) for app in apps]
        return sorted(states, key=lambda pair: pair[1] != "playing")

    def _run(self, script: str) -> str:
        done = subprocess.run(
            ["osascript", "-e", script], capture_output=True, text=True, env=self._environment, timeout=30
        )
        if done.returncode:
            raise ToolError(f"macOS refused ({done.stderr.strip()}). Check Privacy & Security, under Automation.")
        return done.stdout.strip()
