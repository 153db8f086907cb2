"""Steers glibc's allocator. With any other, these do nothing."""

import ctypes
import gc
import platform
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune_process() -> None:
    """For a program that owns its process.

    Left alone, glibc hands each page's arrays back to the system, and faults them in again for the next page.
    """
    sys.setswitchinterval(0.001)  # A thread that talks to MySQL needs the GIL often, and only for a moment.
    gc.set_threshold(100_000)  # Rows come by the thousand and form no cycles.
    if _glibc:
        _glibc.mallopt(M_MMAP_THRESHOLD, 16 << 20)
        _glibc.mallopt(M_TRIM_THRESHOLD, 128 << 20)


def return_freed_memory() -> None:
    """Between the stages of a large pass, as what one thread has freed is of no use to another."""
    if _glibc:
        _glibc.malloc_trim(0)
