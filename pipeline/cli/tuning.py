"""Process-wide settings that make a pass quicker. Only a program that owns its process may change them."""

import gc
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3


def tune_process(*, is_brief: bool) -> None:
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
        # Left alone, it hands each page's arrays back to the system, and faults them in again for the next page.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 16 << 20)
        mallopt(M_TRIM_THRESHOLD, 128 << 20)
    sys.setswitchinterval(0.001)  # A thread that talks to MySQL needs the GIL often, and only for a moment.
    if is_brief:
        gc.disable()  # A pass makes a great many tuples and next to no cycles.
