"""Kills and a full disk, while several processes write."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.trials.writers import REQUESTS, Writer

KINDS = [kind for kind in REQUESTS if kind != "teammate"]


def kill(ledger, kills, seed, at_once=3):
    """Each writer is killed at a random moment: as it starts, or once it is busy with requests of every kind."""

    def live(number):
        chance, writer = random.Random(f"{seed} {number}"), Writer(ledger, as_app=number % at_once == 0)
        try:
            span_s = 0.4
            if chance.random() > 0.15:
                writer.request("note")  # The first is slow, and would take most of the kills.
                started = time.monotonic()
                writer.request("command")
                span_s = 3 * (time.monotonic() - started)  # However busy the machine is, a few requests fit.
            killer = threading.Timer(chance.uniform(0, span_s), writer.process.kill)
            killer.start()
            while writer.request(chance.choice(KINDS)):
                pass
            writer.process.join()
            assert writer.process.exitcode == -9, "it ended by itself"
        finally:
            writer.close()

    with ThreadPoolExecutor(at_once) as pool:
        list(pool.map(live, range(kills)))


def run_out_of_room(ledger, rounds, seed, full_disk):
    """Within `full_disk(pid, spare_bytes)`, writes fail. After it, the same process must work again."""
    chance, writer = random.Random(seed), Writer(ledger)
    try:
        writer.request("note")
        for _ in range(rounds):
            with full_disk(writer.process.pid, chance.randrange(200_000)):
                finals = (writer.request(chance.choice(KINDS)) for _ in range(2000))
                assert any(final["type"] == "error" for final in finals), "the disk never filled"
                assert writer.request(chance.choice(KINDS))
            assert (final := writer.request(chance.choice(KINDS)))["type"] == "result", final
    finally:
        writer.close()
