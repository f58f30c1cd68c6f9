"""Worker processes on this machine, which stay alive from one sweep to the next."""

import atexit
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from polyreg.suite.sweeping.executors.memory import default_workers
from polyreg.suite.sweeping.executors.process import Outdated, Process, Result, WorkerDied

if TYPE_CHECKING:
    from polyreg.suite.sweeping.worker import WorkerSetup

MAX_WORKERS = 1024
MAX_EARLY_WORKERS = 4  # they start before the number of jobs is known

_idle: list[Process] = []
_lock = threading.Lock()


def start_workers_early(*, several: bool) -> None:
    """Let idle workers import the general runner, while this process composes their jobs."""

    def start_up_to(count: int) -> None:
        with _lock:
            while len(_idle) < count:
                _idle.append(Process({}, frozenset(), preloaded="polyreg.suite.learning"))

    start_up_to(1)  # at once, since counting the cores takes a slow import
    if several:
        start_up_to(min(default_workers(), MAX_EARLY_WORKERS))


@atexit.register
def close_idle_workers() -> None:
    with _lock:
        while _idle:
            _idle.pop().close()


class Pool:
    """Runs up to `size` calls at once. Leaving the `with` block kills those still running."""

    def __init__(self, size: int, setup: "WorkerSetup") -> None:
        self.size, self.setup = size, setup
        self._threads = ThreadPoolExecutor(size)
        self._busy: set[Process] = set()
        self._closed = False

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            self._closed = True
            for process in self._busy:
                process.kill()
        self._threads.shutdown(cancel_futures=True)

    def submit(
        self, function: Callable[..., Result], *arguments: Any, environment: Mapping[str, str]
    ) -> Future[Result]:
        """Call `function(worker, *arguments)` in a process that was started with `environment`."""
        return self._threads.submit(self._call, function, arguments, environment)

    def _call(
        self, function: Callable[..., Result], arguments: Any, environment: Mapping[str, str]
    ) -> Result:
        while True:
            process = self._take(environment)
            try:
                with suppress(Outdated):
                    return process.call(self.setup, function, arguments)
            finally:
                with _lock:
                    self._busy.remove(process)
                    _idle.append(process)

    def _take(self, environment: Mapping[str, str]) -> Process:
        """Reuse an idle process that was started the same way, or start a new one."""
        wanted = environment, self.setup.secrets
        with _lock:
            if self._closed:
                raise WorkerDied("the sweep was stopped")
            while _idle and not (
                _idle[-1].is_alive() and (_idle[-1].variables, _idle[-1].secrets) == wanted
            ):
                _idle.pop().close()
            process = _idle.pop() if _idle else Process(*wanted)
            self._busy.add(process)
            return process
