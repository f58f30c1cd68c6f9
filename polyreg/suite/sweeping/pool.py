"""Worker processes on this machine, which stay warm from one sweep to the next.

Each worker has pipes of its own, so its death touches no other and names its cause. It ends when
its input does, which the system sees to even if the parent is killed outright. The pools of
concurrent.futures and loky give neither guarantee.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from polyreg.suite.sweeping.own_code import Sources

MAX_WORKERS = 1024

Result = TypeVar("Result")


class WorkerDied(Exception):
    pass


class _Worker:
    def __init__(self) -> None:
        self.folder = Path.cwd()
        self.texts: dict[str, bytes] = {}  # of the user's modules that it may have imported
        self._killed = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C goes to the parent alone
        )

    def call(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            pickle.dump((function, arguments), requests)
            requests.flush()
            result: Result = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            status = self._process.wait()
            self.kill()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise WorkerDied(f"the worker process died ({cause})") from error
        return result

    def is_usable(self, texts: Mapping[str, bytes]) -> bool:
        """After an edit only a new process will do: any cache may hold objects of the old code."""
        is_current = all(self.texts.get(name, text) == text for name, text in texts.items())
        return is_current and self._process.poll() is None and self.folder == Path.cwd()

    def kill(self) -> None:
        """End the worker and whatever its jobs started."""
        if not self._killed:  # later, the number may be another process's
            self._killed = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)


_idle: list[_Worker] = []
_lock = threading.Lock()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


class Pool:
    """Runs up to `size` calls at once. Leaving the `with` block kills those still running."""

    def __init__(self, size: int, sources: Sources) -> None:
        self._size = size
        self._texts = {name: source.text for name, source in sources.items()}
        self._threads = ThreadPoolExecutor(size)
        self._busy: set[_Worker] = set()
        self._closed = False

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)

    def slots(self) -> int:
        return self._size

    def submit(self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._threads.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        with _lock:
            if self._closed:
                raise WorkerDied("the sweep was stopped")
            while _idle and not _idle[-1].is_usable(self._texts):
                _idle.pop().close()
            worker = _idle.pop() if _idle else _Worker()
            worker.texts |= self._texts
            self._busy.add(worker)
        try:
            return worker.call(function, arguments)
        finally:
            with _lock:
                self._busy.remove(worker)
                _idle.append(worker)


def serve() -> None:
    """A worker's life. What a job prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    calls: SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(requests))
        finally:
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            function, arguments = calls.get()
            pickle.dump(function(*arguments), replies)
            replies.flush()
