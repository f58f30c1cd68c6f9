"""Running jobs on the workers of a Dask cluster."""

import asyncio
import logging
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from polyreg.errors import InputError
from polyreg.suite.job import Job
from polyreg.suite.sweeping import journal
from polyreg.suite.sweeping.error_messages import one_line
from polyreg.suite.sweeping.executors.hosted import run_hosted
from polyreg.suite.sweeping.executors.pool import MAX_WORKERS
from polyreg.suite.sweeping.executors.process import WorkerDied
from polyreg.suite.sweeping.worker import WorkerSetup

try:
    from distributed import Client, KilledWorker, get_worker
except ModuleNotFoundError as error:
    raise InputError("cluster= needs Dask: install polyreg with its [cluster] extra") from error

CONNECT_SECONDS = 5


class DaskExecutor:
    """Sends each job to Dask as a task, and appends the record that comes back to the journal."""

    def __init__(self, address: str, setup: WorkerSetup) -> None:
        self._address = address
        self._setup = setup
        self._waiters = ThreadPoolExecutor(MAX_WORKERS)

    def __enter__(self) -> "DaskExecutor":
        # Dask would log a traceback for each fault that we report in one line.
        for name in ("distributed", "distributed.client"):  # it sets the level of both
            logging.getLogger(name).setLevel(logging.CRITICAL)
        try:
            self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError) as error:  # TypeError: tls:// without its certificates
            raise InputError(f"no Dask scheduler answers at {self._address}: {error}") from error
        if not self._client.nthreads():
            print("Waiting for workers to join the cluster.", file=sys.stderr, flush=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()  # which cancels what is still in flight
        self._waiters.shutdown(cancel_futures=True)

    def slots(self) -> int:
        """Allow two jobs a thread, so that no thread idles and an adaptive cluster grows."""
        with self._translating_errors():
            return min(MAX_WORKERS, max(1, 2 * sum(self._client.nthreads().values())))

    def batch_size(self, waiting: Sequence[Job]) -> int:
        return 1  # a Dask worker cannot reach the journal, so each record must come back at once

    def submit(self, batch: Sequence[Job], folder: Path) -> Future[int]:
        return self._waiters.submit(self._run, batch[0], folder)

    def _run(self, job: Job, folder: Path) -> int:
        setup, key = self._setup, f"polyreg-{uuid4().hex}"
        with self._translating_errors():
            # The lambda hides the arguments, which Dask would search for tasks of its own.
            task = self._client.submit(
                lambda: run_hosted(job, setup, lambda: _is_wanted(key)), key=key
            )
            record = task.result()
        journal.append(folder, record)
        return 1

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise WorkerDied("every Dask worker that tried the job died") from error
        except WorkerDied:
            raise
        except (Exception, asyncio.CancelledError) as error:
            raise InputError(f"the cluster at {self._address} failed: {one_line(error)}") from error


def _is_wanted(key: str) -> bool:
    """Return whether this worker's task is not cancelled. Dask cannot stop a running task."""
    task = get_worker().state.tasks.get(key)
    return task is not None and task.state != "cancelled"
