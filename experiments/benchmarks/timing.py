"""What the benchmarks share: measuring time and memory, and printing Markdown tables."""

import resource
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from statistics import median
from time import process_time, sleep
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")

REPEATS = 5
REPEAT_SECONDS = 2.0  # once the repeats have taken this long, no new one starts
BUSY_WAIT = 0.15  # seconds for which BLAS's threads still use CPU time after an earlier call
RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes in a unit of `ru_maxrss`


def timed(work: Callable[[], Result], repeats: int = REPEATS) -> tuple[float, Result]:
    """Return the median CPU seconds of `work` on one thread, and its result."""
    seconds: list[float] = []
    with threadpool_limits(1):
        sleep(BUSY_WAIT)
        while len(seconds) < repeats and sum(seconds) < REPEAT_SECONDS:
            start = process_time()
            result = work()
            seconds.append(process_time() - start)
    return median(seconds), result


def timed_within(limit: float, work: Callable[[], Result]) -> tuple[float, Result | None]:
    """Time one run of `work` in a fork. After `limit` CPU seconds, stop it and return None."""
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        signal.setitimer(signal.ITIMER_PROF, limit)  # its signal ends the process
        sender.send(timed(work, repeats=1))

    child = context.Process(target=run)
    child.start()
    sender.close()
    try:
        outcome: tuple[float, Result | None] = receiver.recv()
    except EOFError:
        outcome = limit, None
    child.join()
    require(child.exitcode in (0, -signal.SIGPROF), f"the process exited with {child.exitcode}")
    return outcome


def with_peak_memory(work: Callable[[], Result]) -> tuple[int, Result]:
    """Run `work` (picklable) in a fresh process. Return the peak resident bytes and the result."""
    # A spawned process would inherit this one's peak; the fork server's children do not.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measure, work).result()


def _measure(work: Callable[[], Result]) -> tuple[int, Result]:
    result = work()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT, result


def require(condition: object, message: str) -> None:
    """End the benchmark with the message unless the condition holds."""
    if not condition:
        raise SystemExit(message)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured. Cells may hold Markdown."""
    for line in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, line))} |", flush=True)
    print()
