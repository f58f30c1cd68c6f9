"""What the benchmarks share: a stopwatch, peak memory and Markdown tables."""

import resource
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from time import process_time
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")

REPEATS = 5
PATIENCE = 2.0  # seconds of repeats after which no new one starts


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """The median CPU seconds of `work` on one thread, and its result. Slow work runs only once."""
    seconds: list[float] = []
    with threadpool_limits(1):
        while len(seconds) < REPEATS and sum(seconds) < PATIENCE:
            start = process_time()
            result = work()
            seconds.append(process_time() - start)
    return median(seconds), result


def with_peak_memory(work: Callable[[], Result]) -> tuple[int, Result]:
    """Run `work`, which must pickle, in a fresh process. Return its peak resident bytes too."""
    # A spawned process would inherit this one's peak; the fork server's children do not.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measure, work).result()


def _measure(work: Callable[[], Result]) -> tuple[int, Result]:
    result = work()
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit, result


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
