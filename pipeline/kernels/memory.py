"""Steers glibc's allocator. With any other, these do nothing."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_freed_memory() -> None:
    """Left alone, it hands each page's arrays back to the system, and faults them in again for the next page."""
    if _glibc:
        _glibc.mallopt(M_MMAP_THRESHOLD, 16 << 20)
        _glibc.mallopt(M_TRIM_THRESHOLD, 128 << 20)


def return_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
