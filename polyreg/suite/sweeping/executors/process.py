"""The parent's end of a worker process on this machine. The other end is in `serving`.

Each worker has its own pipes, so its death affects no other worker and its cause is known. A worker
ends when its input pipe closes, which happens even if the parent is killed. The pools of
`concurrent.futures` and loky guarantee neither.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from polyreg.suite.tracking.masking import mask

if TYPE_CHECKING:  # it imports Hydra, for which a worker's start should not wait
    from polyreg.suite.sweeping.worker import WorkerSetup

# Workers already fill the cores, and a fixed number of threads keeps sums in one order.
ONE_THREAD = {
    "BLIS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
}

Result = TypeVar("Result")


class WorkerDied(Exception):
    """A worker process crashed or was killed during a call."""


class Outdated(Exception):
    """The process holds code or data of an earlier job, and must be replaced."""


class Process:
    """One worker process. It imports the module `preloaded` before it takes its first call."""

    def __init__(
        self,
        variables: Mapping[str, str],
        secrets: frozenset[tuple[str, str]],
        preloaded: str | None = None,
    ) -> None:
        self.variables, self.secrets = variables, secrets  # both are fixed when the process starts
        self._killed = False
        program = f"from {__package__}.serving import serve; serve({preloaded!r})"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if secrets else None,
            env=self._environment(),
            start_new_session=True,  # Ctrl-C goes to the parent alone
        )
        self._printer = threading.Thread(target=self._print_masked, daemon=True)
        self._printer.start()

    def call(self, setup: "WorkerSetup", function: Callable[..., Result], arguments: Any) -> Result:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            pickle.dump((setup, self._environment(), function, arguments), requests)
            requests.flush()
            result: Result = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            status = self._process.wait()
            self.kill()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise WorkerDied(f"the worker process died ({cause})") from error
        if isinstance(result, Outdated):
            self.kill()
        if isinstance(result, Exception):
            raise result
        return result

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """End the worker and whatever its jobs started."""
        if not self._killed:  # a second time, the pid might belong to another process
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self._printer.join(timeout=1)  # a daemon that a job started may hold the pipe open
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _print_masked(self) -> None:
        """Pass on what the worker and its own children print, without the secrets."""
        if self._process.stderr:
            with io.TextIOWrapper(self._process.stderr, errors="replace", newline="") as lines:
                for line in lines:
                    print(mask(line, self.secrets), end="", file=sys.stderr, flush=True)

    def _environment(self) -> dict[str, str]:
        paths = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        return {**os.environ, **paths, **ONE_THREAD, **self.variables}
