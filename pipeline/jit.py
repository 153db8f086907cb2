"""Compiled kernels: free of the GIL, cached on disk, and announced the one time that they compile.

Numba checks a cached kernel against its own file only, so a kernel calls no kernel in another file.
Hot loops index with unsigned integers, which spares numba's test for a negative index.
"""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Within a kernel, this is the type that `int` stands for.
signed = cast(Callable[[Any], int], np.int64)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` gives, but for setting up the compiler, which takes longer than loading all the kernels."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = _QuickCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it. It cannot make or return an array.

    In return it counts no references to the arrays that it is given, which can take longer than its work.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, error_model="numpy", **options)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, place: Any) -> Any:
    """`prefetch(array, place)` starts to bring an element into the processor's cache, and does not wait for it."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        for_reading, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [address, for_reading, to_keep, as_data],
        )

    return numba.void(array, place), emit


@cache
def announce_first_use() -> None:
    logging.getLogger(__name__).info(
        "First use: compiling for this machine. This happens once and takes up to a minute."
    )


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("pipeline."):
            announce_first_use()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
