"""Runs the `sayso` command as a user would."""

import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass

COMMAND = [sys.executable, "-m", "sayso"]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def events(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def types(self):
        return [event["type"] for event in self.events]


def sayso(*arguments, stdin="", env=None, timeout=120):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=os.environ | (env or {}), timeout=timeout
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Run(done.returncode, done.stdout, done.stderr)


def until(condition, timeout_s=20):
    """Waits for something true, and gives it."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
