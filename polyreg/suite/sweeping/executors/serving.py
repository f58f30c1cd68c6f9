"""The main loop of a worker process on this machine."""

import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any

from polyreg.errors import InputError
from polyreg.suite.sweeping.executors.process import Outdated
from polyreg.suite.sweeping.worker import Worker, WorkerSetup


def serve(preloaded: str | None) -> None:
    """Answer the parent's calls. What a job prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # If a job's forked child held the pipe open, the parent would not notice this worker's death.
    os.register_at_fork(after_in_child=lambda: os.dup2(0, replies.fileno(), inheritable=False))
    calls: SimpleQueue[tuple[WorkerSetup, dict[str, str], Callable[..., Any], Any]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(requests))
        finally:
            os.killpg(0, signal.SIGKILL)

    threading.Thread(target=listen, daemon=True).start()
    worker, known_environment = Worker(), dict(os.environ)
    if preloaded:
        _preload(preloaded)
    with suppress(BrokenPipeError):
        while True:
            setup, environment, function, arguments = calls.get()
            if environment != known_environment:  # the parent has changed its environment
                for name in set(known_environment) - set(environment):
                    os.environ.pop(name, None)
                os.environ.update(known_environment := environment)
                sys.path[:] = environment["PYTHONPATH"].split(os.pathsep)
            try:
                result = function(worker, *arguments) if worker.prepare(setup) else Outdated()
            except (InputError, OSError) as error:
                result = error
            pickle.dump(result, replies)
            replies.flush()


def _preload(module: str) -> None:
    """Import a module, and exempt the many objects that this creates from garbage collection."""
    gc.disable()
    with suppress(Exception):  # the check of a job that needs the module will report it
        import_module(module)
    gc.freeze()
    gc.enable()
