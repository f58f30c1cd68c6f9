"""Dealing jobs out to an executor in batches, so that a short job needs no message of its own."""

import time
from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Protocol

from polyreg.suite.job import Job, Outcome, environment_of
from polyreg.suite.sweeping import journal
from polyreg.suite.sweeping.executors.pool import Pool
from polyreg.suite.sweeping.executors.process import WorkerDied
from polyreg.suite.sweeping.worker import Worker
from polyreg.suite.tracking.record import Record

MAX_BATCH = 64
POLL_SECONDS = 0.5


class Executor(Protocol):
    """Something that runs jobs: this machine's pool, a Dask cluster or a Hydra launcher."""

    def slots(self) -> int:
        """Return how many batches may run at once."""

    def batch_size(self, waiting: Sequence[Job]) -> int:
        """Return how many of the waiting jobs to put in the next batch."""

    def submit(self, batch: Sequence[Job], folder: Path) -> Future[int]:
        """Start a batch, whose records go to the journal in `folder`.

        The executor may stop before the batch ends, so the future gives the number of jobs that
        ran. It raises `WorkerDied` if a job crashed its process.
        """


@dataclass(frozen=True)
class LocalExecutor:
    """Runs jobs in this machine's worker processes."""

    pool: Pool

    def slots(self) -> int:
        return self.pool.size

    def batch_size(self, waiting: Sequence[Job]) -> int:
        """Shrink the batches towards the end, so that the workers finish together."""
        first = islice(waiting, min(MAX_BATCH, len(waiting) // (4 * self.pool.size) or 1))
        environment = environment_of(waiting[0].config)  # a batch runs in one process
        return len(list(takewhile(lambda job: environment_of(job.config) == environment, first)))

    def submit(self, batch: Sequence[Job], folder: Path) -> Future[int]:
        environment = environment_of(batch[0].config)
        return self.pool.submit(Worker.run_batch, batch, folder, environment=environment)


def dispatch(
    jobs: Sequence[Job],
    executor: Executor,
    folder: Path,
    collect: Callable[[], Container[str]],
    shares: Mapping[str, float],
) -> None:
    """Run the jobs. `collect` stores the journal's new records, and returns all the stored keys.

    `shares` gives, by key, the share of the memory that a job needs. A batch waits until its share
    is free, or until nothing else runs.

    When a worker dies, each job left in its batch is tried again alone. A job has failed only if
    its worker dies then too.
    """
    waiting = deque(jobs)
    retries: deque[Job] = deque()
    running: dict[Future[int], tuple[list[Job], bool]] = {}

    def share_of(batch: Iterable[Job]) -> float:
        return max(shares.get(job.key, 0) for job in batch)

    while waiting or retries or running:
        slots = executor.slots()  # a cluster may grow
        while (waiting or retries) and len(running) < slots:
            is_retry = bool(retries)
            queue, size = (retries, 1) if is_retry else (waiting, executor.batch_size(waiting))
            taken = sum(share_of(batch) for batch, _ in running.values())
            if running and taken + share_of(islice(queue, size)) > 1:
                break
            batch = [queue.popleft() for _ in range(size)]
            running[executor.submit(batch, folder)] = batch, is_retry
        collect()  # after submitting, so that the workers are busy while the store is written
        for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
            batch, is_retry = running.pop(future)
            try:
                waiting.extendleft(reversed(batch[future.result() :]))
            except WorkerDied as death:
                if is_retry:
                    journal.append(folder, crash_record(batch[0], death))
                else:
                    stored = collect()
                    retries.extend(job for job in batch if job.key not in stored)
    collect()


def crash_record(job: Job, death: WorkerDied) -> Record:
    """Return the record of a job that crashed its process."""
    now = time.time()
    return Record.of(Outcome(job, now, now, {}, f"WorkerDied: {death}"))
