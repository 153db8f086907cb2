"""Compiled kernels: free of the GIL, cached on disk, and announced the one time that they compile.

Hot loops index with unsigned integers, which spares numba's test for a negative index.
"""

import logging
import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

from pipeline.kernels.cache import compiled_folder, seal

Function = TypeVar("Function", bound=Callable[..., Any])

# Within a kernel, this is the type that `int` stands for.
signed = cast(Callable[[Any], int], np.int64)

_decorating = threading.Lock()
_HELPER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function for Python to call. Compiled code cannot call it."""
    with _decorating:  # numba reads this setting once, as it decorates.
        folder, usual = compiled_folder(function.__module__), numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            compiled = numba.njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)(function)
        finally:
            numba.config.CACHE_DIR = usual

    @wraps(function)
    def call(*arguments: Any) -> Any:
        known = len(compiled.overloads)
        result = compiled(*arguments)
        if len(compiled.overloads) > known and compiled.stats.cache_misses:
            seal(folder)
        return result

    return cast(Function, call)


def subroutine(function: Function) -> Function:
    """A helper that is compiled with the kernels that call it."""
    return cast(Function, numba.njit(_nrt=True, **_HELPER)(function))


def inline(function: Function) -> Function:
    """A helper that cannot make or return an array.

    In return it counts no references to the arrays that it is given, which can take longer than its work.
    """
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_HELPER)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """`prefetch(array, place)` starts to bring an element into the processor's cache, and does not wait for it."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        start, number = context.make_array(array)(context, builder, arguments[0]).data, ir.IntType(32)
        address = builder.bitcast(builder.gep(start, [arguments[1]]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        for_reading, to_keep, as_data = map(number, (0, 3, 1))
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        builder.call(function, [address, for_reading, to_keep, as_data])

    return numba.void(array, place), emit


@cache
def announce_first_use() -> None:
    logging.getLogger(__name__).info(
        "First use: compiling for this machine. This happens once and takes a minute or two."
    )


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("pipeline."):
            announce_first_use()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
