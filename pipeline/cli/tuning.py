"""Process-wide settings that make a pass quicker. Only a program that owns its process may change them."""

import gc
import sys


def tune_process(*, is_brief: bool) -> None:
    from pipeline.kernels.memory import keep_freed_memory

    keep_freed_memory()
    sys.setswitchinterval(0.001)  # A thread that talks to MySQL needs the GIL often, and only for a moment.
    if is_brief:
        gc.disable()  # A pass makes a great many tuples and next to no cycles.
