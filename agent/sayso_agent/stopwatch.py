"""Elapsed time, as events report it."""

import time


def ms_since(started: float) -> float:
    return round((time.perf_counter() - started) * 1000, 2)
