"""Shortening the first `polyreg fit`: a second process compiles part of the code on an idle core.

It runs the methods of `AutoClassifier` on a small table, from the last to the first. The command
runs them from the first to the last, so halfway it starts to find their code in the cache.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from subprocess import DEVNULL, PIPE
from threading import Thread

from platformdirs import user_cache_path


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """Run the second process during the block, unless a marker file shows an earlier success."""
    with ExitStack() as stack:
        marker = None
        with suppress(OSError, RuntimeError):  # without a cache, the process could not help
            folder = user_cache_path("polyreg", ensure_exists=True)
            marker = folder / f"auto-{version('polyreg')}"
            if os.access(folder, os.W_OK) and not marker.exists():
                command = [sys.executable, "-P", "-m", __name__]
                helper = subprocess.Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
                stack.enter_context(helper)
                stack.callback(helper.kill)  # the cache detects a half-written file
        yield
    if marker:
        with suppress(OSError):
            marker.touch()


def _run_methods() -> None:
    import numpy as np

    from polyreg.cube.bits import random_points
    from polyreg.cube.repeats import Repeats
    from polyreg.cube.sample import Sample
    from polyreg.learners.auto.candidates import METHODS
    from polyreg.learners.auto.circuit import Circuit
    from polyreg.learners.auto.methods.scorecard import fit_scorecards
    from polyreg.learners.auto.training_set import TrainingSet

    rng = np.random.default_rng(0)
    X = random_points(300, 20, rng)
    y = X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3]
    examples = TrainingSet.of(Sample.of(X, y), Repeats.of(X, y), len(X), rng)
    circuit, weights = Circuit(examples), examples.weights
    next(fit_scorecards(circuit, weights, examples.labels.astype(np.float64), [2], rng))
    for method in reversed(METHODS.values()):
        next(method(circuit, weights, rng), None)


def _exit_with_the_command() -> None:
    """Wait for the end of standard input, which comes even if the command is killed."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    Thread(target=_exit_with_the_command, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # leave a busy machine to the command
    _run_methods()
