"""Threads for the compiled loops.

We use as many threads as BLAS is allowed, so that one setting limits both.

Where threadpoolctl sees no BLAS, as with Apple's Accelerate, we use every core, unless one of the
`LIMIT_VARIABLES` or a limit on OpenMP allows fewer.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from threading import Event, Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

MIN_SHARE = 1e6  # nanoseconds of work that justify starting a thread
LIMIT_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

_blas_limit_lock = Lock()  # the limit is global, so only one caller may change it at a time
_limit_before_hold: int | None = None  # BLAS's threads before `one_blas_thread`, while it lasts
_never_stopped = Event()


@dataclass(slots=True)
class Share:
    """The items that one thread handles. Iteration ends early if the caller is interrupted."""

    items: range
    stopped: Event

    def __iter__(self) -> Iterator[int]:
        if self.stopped is _never_stopped:  # a shortcut for the many short passes of small fits
            return iter(self.items)
        return takewhile(lambda _: not self.stopped.is_set(), self.items)


def thread_count(items: range, cost: float) -> int:
    """Return how many threads to use for `items` that take `cost` nanoseconds in all."""
    threads = min(len(items), int(cost / MIN_SHARE))
    return 1 if threads <= 1 else min(threads, _limit_before_hold or _allowed_threads())


def share_out(work: Callable[[Share], Result], items: range, cost: float) -> list[Result]:
    """Divide `items` among threads, call `work` once on each share, and return the results.

    `cost` is the estimated nanoseconds for all the items. Thread k of T gets items k, k + T, and so
    on.
    """
    return _run_on_threads(work, items, thread_count(items, cost))


def share_out_blas_calls(work: Callable[[Share], Result], items: range, threads: int) -> None:
    """Divide `items` among so many threads, and limit BLAS to one thread meanwhile."""
    with one_blas_thread():
        _run_on_threads(work, items, threads)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, without lowering the number of our own.

    BLAS's threads busy-wait after each call, on the cores that ours need. If a hold is in force
    already, this does nothing: threadpoolctl lets only the thread that set a limit restore it.
    """
    global _limit_before_hold
    if not _blas_limit_lock.acquire(blocking=False):
        yield
        return
    try:
        _limit_before_hold = _allowed_threads()
        with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
            yield
    finally:
        _limit_before_hold = None
        _blas_limit_lock.release()


def _run_on_threads(work: Callable[[Share], Result], items: range, threads: int) -> list[Result]:
    if threads == 1:
        return [work(Share(items, _never_stopped))]
    stopped = Event()
    own, *others = (Share(items[k::threads], stopped) for k in range(threads))
    with ThreadPoolExecutor(len(others)) as pool:
        try:
            results = pool.map(work, others)
            return [work(own), *results]
        finally:
            stopped.set()


def _allowed_threads() -> int:
    """Return the limit on BLAS's threads.

    threadpoolctl cannot see every BLAS, such as Apple's Accelerate. Then use the lowest of the
    number of cores, OpenMP's limit and the usual environment variables.
    """
    pools = _thread_pools(len(sys.modules)).lib_controllers
    if limits := [pool.num_threads for pool in pools if pool.user_api == "blas"]:
        return int(min(limits))
    limits = [pool.num_threads for pool in pools]  # `threadpool_limits` still reaches OpenMP
    settings = (os.environ.get(name, "") for name in LIMIT_VARIABLES)
    limits += [int(setting) for setting in settings if setting.isdecimal() and int(setting)]
    return int(min([os.cpu_count() or 1, *limits]))


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> Any:
    """List the loaded libraries that have threads.

    An import may load another one, so the number of imported modules serves as the cache's key.
    """
    return ThreadpoolController()
