"""What the benchmarks share: a stopwatch, peak memory and Markdown tables."""

import resource
import signal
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


def timed(work: Callable[[], Result], repeats: int = REPEATS) -> tuple[float, Result]:
    """The median CPU seconds of `work` on one thread, and its result. Slow work runs only once."""
    seconds: list[float] = []
    with threadpool_limits(1):
        while len(seconds) < repeats and sum(seconds) < PATIENCE:
            start = process_time()
            result = work()
            seconds.append(process_time() - start)
    return median(seconds), result


def timed_within(limit: float, work: Callable[[], Result]) -> tuple[float, Result | None]:
    """Time one run of `work` in a fork, which is stopped after `limit` CPU seconds with None."""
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
    if child.exitcode not in (0, -signal.SIGPROF):
        raise SystemExit(f"the timed process failed with status {child.exitcode}")
    return outcome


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
