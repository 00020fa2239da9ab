"""Keeps full garbage collections short. One that goes through the SDKs' classes stops both threads for 0.2 s."""

import ctypes
import gc
import sys

_USUAL = gc.get_threshold()


def hold() -> None:
    """While the SDKs are imported, only young objects are collected."""
    gc.set_threshold(*_USUAL[:2], 1_000_000)


def resume() -> None:
    """What is there by now is there for good, and is not gone through again."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc would keep what the imports have freed.
