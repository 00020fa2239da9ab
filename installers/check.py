"""Tries an installed Sayso in a scratch home: the sample, and each part that packaging could have left out."""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

_INHERITED = ("ANTHROPIC_", "OPENAI_", "AZURE_", "SPEECH_", "OTEL_", "PYTHON")
_PATIENCE_S = 900
_CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:rehearsal
SUMMARY:Rehearsal
DTSTART;TZID=Europe/Paris:20200101T120000
RRULE:FREQ=DAILY
END:VEVENT
END:VCALENDAR
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the `sayso` command")
    parser.add_argument("--app", metavar="PROGRAM", help="also start the tray app with this, which needs a display")
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(SAYSO_HOME=home, PYTHON_KEYRING_BACKEND="keyring.backends.null.Keyring")
        _check_commands(arguments.program, Path(home))
        _check_clients(arguments.program)
        if arguments.app:
            _check_app(arguments.program, arguments.app, Path(home))


def _check_commands(program: str, home: Path) -> None:
    _expect("the sample", _run(program, "ask", "--audio", "sample"), "Added oat milk to your shopping list.")
    _expect("the store", _run(program, "ask", "what is on my shopping list"), "oat milk")
    _expect("dates", _run(program, "ask", "remind me to pay the rent on the third of March at noon"), "March")
    (home / "calendars").mkdir(exist_ok=True)
    (home / "calendars/daily.ics").write_text(_CALENDAR)
    _expect("calendars and time zones", _run(program, "ask", "what is on my calendar tomorrow"), "Rehearsal")
    _run(program, "mcp", "add", "itself", "--", program, "mcp", "serve")
    _expect("MCP, as client and server", _run(program, "mcp", "list"), " tools\n")
    _run(program, "mcp", "remove", "itself")


def _check_clients(program: str) -> None:
    """Each SDK is loaded, and sent to a port that refuses it."""
    with closing(socket.socket()) as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{refusing.getsockname()[1]}"
        question, sample = ["ask", "--json", "why is the sky blue"], ["transcribe", "--json", "sample"]
        for name, command, variables in [
            ("anthropic", question, {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": f"http://{address}"}),
            ("openai", sample, {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": f"http://{address}"}),
            ("azure-speech", sample, {"SPEECH_SDK_KEY": "none", "SPEECH_SDK_ENDPOINT": f"ws://{address}"}),
        ]:
            provider = {"SAYSO_SPEECH_PROVIDER": name} if command is sample else {}
            _expect(f"the {name} client", _run(program, *command, env=os.environ | variables | provider), "unreachable")


def _check_app(program: str, app: str, home: Path) -> None:
    with subprocess.Popen([app], stdin=subprocess.DEVNULL) as running:
        try:
            deadline = time.monotonic() + _PATIENCE_S
            while not (home / "app.json").exists() and running.poll() is None and time.monotonic() < deadline:
                time.sleep(0.1)
            with subprocess.Popen([program, "watch"], stdout=subprocess.PIPE, encoding="utf-8") as watch:
                first = watch.stdout.readline() if watch.stdout else ""
                _run(program, "show")
                _run(program, "quit")
                watch.communicate(timeout=60)
            _expect("the tray app", first, '"ready"')
            _expect("its end", json.dumps({"status": running.wait(60)}), '"status": 0}')
        finally:
            running.kill()


def _run(*command: str, **options: Any) -> str:
    done = subprocess.run(
        command, input="", capture_output=True, encoding="utf-8", errors="replace", timeout=_PATIENCE_S, **options
    )
    return str(done.stdout + done.stderr)


def _expect(part: str, output: str, wanted: str) -> None:
    if wanted.lower() not in output.lower() or "Traceback" in output:
        sys.exit(f"FAILED {part}: expected {wanted!a} in {output!a}")
    print(f"ok     {part}", flush=True)


if __name__ == "__main__":
    main()
