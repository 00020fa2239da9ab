"""The trials at full size. The suite runs small ones. Each exits with 1 if it finds a fault.

python -m tests.benchmarks.faults kills    200 kills, with the app's pipeline and two terminals writing at once
python -m tests.benchmarks.faults disk     a 64 MB disk that fills 100 times (Linux, with `unshare`)
python -m tests.benchmarks.faults storm    1,000 turns with failing providers
"""

import argparse
import asyncio
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tests.conftest import ROOT  # Importing it drops every inherited key.
from tests.trials import crashes, storm
from tests.trials.writers import Ledger, ObedientServer


def with_writers(home, workspace, trial):
    with ObedientServer() as server:
        trial(ledger := Ledger(home, workspace, server))
    print(f"Acknowledged: {dict(Counter(ledger.acknowledged.values()))}. Errors: {dict(ledger.errors)}.")
    return ledger.faults() + server.rejected + ["an internal error"] * ledger.errors["internal"]


def kills(home, workspace, arguments):
    return with_writers(home, workspace, lambda ledger: crashes.kill(ledger, arguments.size or 200, arguments.seed))


def disk(home, workspace, arguments):
    @contextmanager
    def full_disk(_, spare):
        with closing(sqlite3.connect(home / "sayso.db")) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # Or the log would have megabytes of room inside it.
        room = os.statvfs(home)
        with suppress(OSError):  # A teammate has just taken some of the room.
            (home / "ballast").write_bytes(bytes(max(0, room.f_bavail * room.f_frsize - spare)))
        yield
        (home / "ballast").unlink()

    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "none", home], check=True)
    try:
        size, seed = arguments.size or 100, arguments.seed
        return with_writers(home, workspace, lambda ledger: crashes.run_out_of_room(ledger, size, seed, full_disk))
    finally:
        subprocess.run(["umount", "--lazy", home], check=True)


def in_a_storm(home, workspace, arguments):
    os.environ["SAYSO_HOME"] = str(home)
    endings, faults = asyncio.run(storm.weather(arguments.size or 1000, arguments.seed, workspace, silences=0.005))
    print(f"{endings.total():,} turns ended: {dict(endings.most_common())}.")
    return faults


def main():
    trials = {"kills": kills, "disk": disk, "storm": in_a_storm}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--size", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--unshared", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.trial == "disk" and not arguments.unshared:  # So that the small disk is this process's alone.
        return subprocess.run(["unshare", "-rm", *sys.orig_argv, "--unshared"], cwd=ROOT).returncode
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as workspace:
        faults = trials[arguments.trial](Path(home), Path(workspace), arguments)
    print("\n".join(faults[:50]) or "No faults.")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
