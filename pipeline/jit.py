"""Compiled kernels: free of the GIL, cached on disk, and announced the one time that they compile.

Numba checks a cached kernel against its own file only, so a kernel calls no helper in another file.
Hot loops index with unsigned integers, which spares numba's test for a negative index.
"""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from llvmlite.binding import parse_assembly
from numba.core import cgutils, event
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.environment import Environment
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Within a kernel, this is the type that `int` stands for.
signed = cast(Callable[[Any], int], np.int64)

_HELPER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _WithoutLinking(CompileResultCacheImpl):  # type: ignore[misc]
    """Leaves out what only another kernel would need in order to call this one, which is slow to load."""

    def reduce(self, compiled: Any) -> tuple[Any, ...]:
        (name, form, (machine_code, _bitcode)), *rest, environments = super().reduce(compiled)
        # numba reads the bitcode to learn which symbols there are, and Python calls only one.
        symbols = ir.Module()
        entry = ir.GlobalVariable(symbols, cgutils.int8_t, compiled.fndesc.llvm_cpython_wrapper_name)
        entry.initializer = cgutils.int8_t(0)
        unbound = tuple(map(_without_globals, environments))
        return (name, form, (machine_code, parse_assembly(str(symbols)).as_bitcode())), *rest, unbound


def _without_globals(environment: Any) -> Any:
    """Compiled code never reads them, and loading them would import much of the compiler."""
    copy = Environment({"__name__": "builtins"})
    copy.consts[:], copy.env_name = environment.consts, environment.env_name
    return copy


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """What `cache=True` gives, but for setting up the compiler, which takes longer than loading all the kernels."""

    _impl_class = _WithoutLinking

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """A function for Python to call. The `partial` makes numba refuse a call from compiled code."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = _QuickCache(function)
    return cast(Function, partial(dispatcher))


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
