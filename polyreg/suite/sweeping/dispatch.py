"""Deal jobs out to workers in batches, so that a tiny job costs no round trip of its own."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Protocol

from polyreg.suite.job import Job, Outcome
from polyreg.suite.sweeping.own_code import Sources
from polyreg.suite.sweeping.pool import WorkerDied
from polyreg.suite.sweeping.work import run_batch

MAX_BATCH = 64


class Workers(Protocol):
    def slots(self) -> int:
        """How many batches to keep in flight."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """The future raises WorkerDied if the call took its process down."""


def dispatch(jobs: Sequence[Job], sources: Sources, workers: Workers) -> Iterator[list[Outcome]]:
    """Yield outcomes as they come.

    When a worker dies, each job of its batch gets a second try alone. Only a job that dies then
    has failed.
    """
    waiting = deque(jobs)
    suspects: deque[Job] = deque()
    flying: dict[Future[list[Outcome]], tuple[list[Job], bool]] = {}
    outcomes: list[Outcome] = []
    while waiting or suspects or flying or outcomes:
        slots = workers.slots()
        while (waiting or suspects) and len(flying) < slots:
            last_try = bool(suspects)
            # Batches shrink towards the end, so that the workers finish together.
            size = min(MAX_BATCH, len(waiting) // (4 * slots) or 1)
            batch = [suspects.popleft()] if last_try else [waiting.popleft() for _ in range(size)]
            flying[workers.submit(run_batch, batch, sources)] = batch, last_try
        if outcomes:
            yield outcomes  # only now, so that the workers are busy while the caller writes
            outcomes = []
        for future in wait(flying, 1, FIRST_COMPLETED).done:  # a cluster may grow meanwhile
            batch, last_try = flying.pop(future)
            try:
                done = future.result()
            except WorkerDied as death:
                if last_try:
                    outcomes.append(crashed(batch[0], death))
                else:
                    suspects.extend(batch)
            else:
                outcomes.extend(done)
                waiting.extendleft(reversed(batch[len(done) :]))


def crashed(job: Job, death: Exception) -> Outcome:
    now = time.time()
    return Outcome(job, now, now, {}, f"{type(death).__name__}: {death}")
