"""Decorators that compile a function with numba."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core.types.misc import unliteral

from polyreg.cube.kernels.interrupts import deferred_interrupt
from polyreg.cube.kernels.machine_code import MachineCodeCache
from polyreg.cube.kernels.pipeline import KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code in the user's cache.

    Ctrl-C cannot stop a compiled call, so cut long work into calls with `interrupts.batches`.
    Prefer loops to NumPy's functions, each of which numba must compile too. Above all, copy arrays
    in a loop: the error message of `a[:] = b` takes over a second to compile.
    """
    return _compile(function, fastmath=False)


def vectorised(function: Function) -> Function:
    """Compile like `compiled`, but allow sums to be reordered, and assume finite floats."""
    return _compile(function, fastmath=True)


def _compile(function: Function, fastmath: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    jit = partial(numba.njit, function, pipeline_class=KernelCompiler, fastmath=fastmath, **options)
    dispatcher = jit()
    dispatcher._cache = MachineCodeCache(dispatcher)
    # LLVM would swallow Ctrl-C.
    dispatcher.compile = deferred_interrupt()(_paused_collector()(dispatcher.compile))
    # Other kernels call this version. See pipeline.py.
    dispatcher.subroutine = _without_literals(jit(no_cpython_wrapper=True))
    return cast(Function, dispatcher)


def _without_literals(dispatcher: Any) -> Any:
    """Let the calls f(0), f(1) and f(k) share their code. numba would compile each on its own."""
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: resolve([*map(unliteral, kinds)], named)
    return dispatcher


@contextmanager
def _paused_collector() -> Iterator[None]:
    """Pause Python's collector of cycles, which would take a tenth of the compiler's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
