"""Locks between processes."""

import subprocess
import sys

COUNTING = """
import sys
from pathlib import Path
from sayso_agent.locks import Locks

counter = Path(sys.argv[1])
locks = Locks(counter)
for _ in range(60):
    while not (release := locks.take("one")):
        pass
    counter.write_text(str(int(counter.read_text()) + 1))
    release()
"""


def test_a_lock_has_one_holder_although_its_file_is_removed(tmp_path):
    (counter := tmp_path / "count").write_text("0")
    processes = [subprocess.Popen([sys.executable, "-c", COUNTING, counter]) for _ in range(3)]
    assert [process.wait(60) for process in processes] == [0] * 3
    assert counter.read_text() == "180"
    assert [path.name for path in (tmp_path / "locks").iterdir()] == ["guard"]
