"""The decorators for the few hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with numba on first call, and keep the machine code in the user's cache.

    numba notices an edit to the function's own file only, so a compiled function calls no
    compiled function of another file.
    """
    return _compile(function, fastmath=False)


def vectorised(function: Function) -> Function:
    """Like `compiled`, for loops over finite floats whose sums and maxima may be reordered."""
    return _compile(function, fastmath=True)


def _compile(function: Function, fastmath: bool) -> Function:
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = chosen or str(user_cache_path("polyreg"))
    try:
        decorate = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)
        return cast(Function, decorate(function))
    finally:
        numba.config.CACHE_DIR = chosen
