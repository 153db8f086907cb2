"""Scattered reads of a file, with the GIL released once for them all."""

import numba
import numpy as np

from pipeline.kernels.arrays import Array
from pipeline.kernels.jit import kernel

_pread = numba.types.ExternalFunction("pread", numba.intp(numba.intc, numba.uintp, numba.uintp, numba.int64))


@kernel
def read_spans(descriptor: int, starts: Array, sizes: Array) -> Array:
    """The bytes of each span in turn, with zeros for any that cannot be read."""
    found, at = np.zeros(sizes.sum(), np.uint8), 0
    for span in range(len(starts)):
        _pread(descriptor, found.ctypes.data + np.uint64(at), sizes[span], starts[span])
        at += sizes[span]
    return found
