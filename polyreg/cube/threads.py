"""Threads for the compiled loops: as many as BLAS may use, so that one limit governs both."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

LEAST_SHARE = 1e6  # nanoseconds of work that are worth starting a thread


def share_out(work: Callable[[range], Result], items: range, cost: float) -> list[Result]:
    """Deal `items`, which take `cost` nanoseconds in all, to threads that each call `work` once."""
    threads = min(len(items), int(cost / LEAST_SHARE))
    if threads > 1:
        threads = min(threads, min((blas.num_threads for blas in _blas_libraries()), default=1))
    if threads <= 1:
        return [work(items)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(work, [items[k::threads] for k in range(1, threads)])
        return [work(items[::threads]), *others]


@cache
def _blas_libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
