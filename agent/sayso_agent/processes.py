"""Runs a program to its end, with a time limit and bounded output, and ends all its children if that is cut short."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

# On Windows, a program that has no console would flash one up for each child.
_NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)

_KEPT = 15_000  # Bytes from each end of the output.
_DRAIN_S = 0.2


@dataclass(frozen=True)
class Finished:
    status: int | None  # None if it ran out of time.
    output: str


class _Output(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self._data, self._dropped = bytearray(), 0

    def pipe_data_received(self, _: int, data: bytes) -> None:
        self._data += data
        if (excess := len(self._data) - 2 * _KEPT) > 0:
            del self._data[_KEPT:-_KEPT]
            self._dropped += excess

    def pipe_connection_lost(self, *_: object) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()

    def text(self) -> str:
        gap = f"\n[… {self._dropped:,} bytes left out …]\n".encode() * bool(self._dropped)
        return (self._data[:_KEPT] + gap + self._data[_KEPT:]).decode(errors="replace")


async def run_program(
    command: Sequence[str], environment: Mapping[str, str], timeout_s: float, folder: Path | None = None
) -> Finished:
    start = asyncio.get_running_loop().subprocess_exec(
        _Output,
        *command,
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        env=environment,
        cwd=folder,
        start_new_session=True,
        creationflags=_NO_WINDOW,
    )
    starting, status = asyncio.create_task(start), None
    try:
        # If this were cancelled, asyncio would end the program alone, and leave its children.
        transport, output = await asyncio.shield(starting)
        with suppress(TimeoutError):
            await asyncio.wait_for(output.exited.wait(), timeout_s)
            status = transport.get_returncode()
            # What it left running in the background may hold the pipe open for ever.
            await asyncio.wait_for(output.drained.wait(), _DRAIN_S)
    finally:
        transport, output = await starting
        if not output.exited.is_set():
            _end_tree(transport.get_pid())
            await output.exited.wait()
        transport.close()
    return Finished(status, output.text())


def _end_tree(pid: int) -> None:
    """By descent and by process group: a child can leave either one."""
    import psutil

    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
