"""Kernels are cached with less than numba would store, and must behave as if freshly compiled."""

import subprocess
import sys

import pytest
from numba.core.errors import TypingError

from pipeline.kernels.jit import kernel

PROGRAM = """
import numpy as np
from pipeline.kernels.jit import kernel, subroutine

@subroutine
def ones(count):
    values = np.empty(count)
    values[:3] = np.ones(3)
    return values[:3]

@kernel
def total(count):
    return {count: ones(count).sum()}[count]

for count in (3, 2, -1, 2**50):
    try:
        print(total(count))
    except (ValueError, MemoryError) as error:
        print(type(error).__name__)
print("cached" if total.func.stats.cache_hits else "compiled")
"""


def test_a_cached_kernel_gives_the_same_results_and_errors(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    for how in ("compiled", "cached"):
        output = subprocess.run([sys.executable, program], capture_output=True, text=True, check=True).stdout
        assert output.split() == ["3.0", "ValueError", "ValueError", "MemoryError", how]


@kernel
def callee():
    return 1


def test_a_kernel_cannot_call_a_kernel():
    with pytest.raises(TypingError, match="callee"):
        kernel(lambda: callee() + 1)()
