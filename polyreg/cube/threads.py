"""Threads for the compiled loops: as many as BLAS may use, so that one limit governs both."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

LEAST_SHARE = 1e6  # nanoseconds of work that are worth starting a thread

_holding_blas = Lock()  # its limit is global, so two holders could restore each other's


def thread_count(items: range, cost: float) -> int:
    """The threads that are allowed and worth starting for `items` that take `cost` nanoseconds."""
    threads = min(len(items), int(cost / LEAST_SHARE))
    if threads <= 1:
        return 1
    return min(threads, min((blas.num_threads for blas in _blas().lib_controllers), default=1))


def share_out(work: Callable[[range], Result], items: range, cost: float) -> list[Result]:
    """Deal `items`, which take `cost` nanoseconds in all, to threads that each call `work` once."""
    return _deal(work, items, thread_count(items, cost))


def share_out_blas_calls(work: Callable[[range], Result], items: range, threads: int) -> None:
    """Deal `items` to so many threads, and meanwhile keep BLAS from using its own."""
    with _holding_blas, _blas().limit(limits=1):
        _deal(work, items, threads)


def _deal(work: Callable[[range], Result], items: range, threads: int) -> list[Result]:
    if threads == 1:
        return [work(items)]
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(work, [items[k::threads] for k in range(1, threads)])
        return [work(items[::threads]), *others]


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
