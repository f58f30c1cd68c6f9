"""The workers of a Dask cluster."""

import asyncio
import logging
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from polyreg.errors import InputError
from polyreg.suite.sweeping.away import Submitter
from polyreg.suite.sweeping.mistakes import one_line
from polyreg.suite.sweeping.own_code import Sources
from polyreg.suite.sweeping.pool import MAX_WORKERS, WorkerDied

try:
    from distributed import Client, KilledWorker
except ModuleNotFoundError as error:
    raise InputError("cluster= needs Dask: install polyreg with its [cluster] extra") from error

CONNECT_SECONDS = 5


class Cluster:
    def __init__(self, address: str, sources: Sources) -> None:
        self._address = address
        self._submitter = Submitter(sources)
        self._waiters = ThreadPoolExecutor(MAX_WORKERS)

    def __enter__(self) -> "Cluster":
        # It would log tracebacks of the faults that `_faults` reports in one line.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(self._address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, TypeError) as error:  # TypeError: tls:// without its certificates
            raise InputError(f"no Dask scheduler answers at {self._address}: {error}") from error
        if not self._client.nthreads():
            print(f"Waiting for workers to join {self._address}.", file=sys.stderr, flush=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()  # which cancels what is still in flight
        self._waiters.shutdown(cancel_futures=True)

    def slots(self) -> int:
        """Two batches a thread: none idles, and an adaptive cluster sees a reason to grow."""
        with self._faults():
            return min(MAX_WORKERS, max(1, 2 * sum(self._client.nthreads().values())))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        # As one opaque callable: Dask would search lists and dataclasses for tasks of its own.
        submitter = self._submitter
        return self._waiters.submit(self._call, lambda: submitter.call(function, *arguments))

    def _call(self, task: Callable[[], Any]) -> Any:
        with self._faults():
            return self._client.submit(task, key=f"polyreg-{uuid4().hex}").result()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise WorkerDied("every Dask worker that tried the job died") from error
        except WorkerDied:
            raise
        except (Exception, asyncio.CancelledError) as error:
            raise InputError(f"the cluster at {self._address} failed: {one_line(error)}") from error
