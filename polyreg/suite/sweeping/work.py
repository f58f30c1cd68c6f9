"""What a worker does, on this machine or another: check configs and run jobs. No MLflow here."""

import inspect
import os
import time
import traceback
from collections.abc import Sequence
from copy import deepcopy
from functools import cache
from typing import Any

from hydra._internal.utils import _locate  # `get_object` would log each failure as well
from threadpoolctl import threadpool_limits

from polyreg.errors import InputError
from polyreg.suite.job import Job, Outcome, label
from polyreg.suite.sweeping.keys import targets
from polyreg.suite.sweeping.mistakes import one_line
from polyreg.suite.sweeping.own_code import Sources, install
from polyreg.suite.tracking.names import check_metrics

BATCH_SECONDS = 0.25
THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "BLIS")


def first_mistake(jobs: Sequence[Job], sources: Sources) -> str | None:
    """Load each job's targets, and call the `check` of its runner's module if there is one."""
    _prepare(sources)
    for job in jobs:
        try:
            for target in targets(job.config):
                _load(target)
            runner = _load(job.config["runner"]["_target_"])
            if not callable(runner):
                raise InputError(f"runner._target_ must name a function, not {runner!r:.60}")
            if check := getattr(inspect.getmodule(runner), "check", None):
                check(deepcopy(job.config))
        except (Exception, SystemExit) as error:
            where = f" (in the job {label(job.swept)})" if job.swept else ""
            return one_line(error) + _origin(error) + where
    return None


def run_batch(jobs: Sequence[Job], sources: Sources) -> list[Outcome]:
    """Run jobs from the front until BATCH_SECONDS have passed. The caller keeps the rest."""
    _prepare(sources)
    outcomes = []
    deadline = time.monotonic() + BATCH_SECONDS
    for job in jobs:
        outcomes.append(_run(job))
        if time.monotonic() > deadline:
            break
    return outcomes


def _origin(error: BaseException) -> str:
    """Any error but InputError may be a bug in a component, so say where it arose."""
    if isinstance(error, InputError):
        return ""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f" [{type(error).__name__} in {frame.filename}, line {frame.lineno}]"


def _run(job: Job) -> Outcome:
    started = time.time()
    try:
        runner = _load(job.config["runner"]["_target_"])
        returned = runner(deepcopy(job.config))
        check_metrics(returned, job.config)
        metrics = {name: float(value) for name, value in returned.items()}
    except BaseException:  # sys.exit too
        return Outcome(job, started, time.time(), {}, traceback.format_exc())
    return Outcome(job, started, time.time(), metrics)


def _load(target: str) -> Any:
    try:
        return _locate(target)
    except (ImportError, ValueError) as error:
        raise InputError(f"cannot load {target}: {error.__cause__ or error}") from error


def _prepare(sources: Sources) -> None:
    _use_one_thread()
    install(sources)


@cache
def _use_one_thread() -> None:
    """Workers already fill the cores, and a fixed thread count keeps sums in one order."""
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in THREAD_VARIABLES})
    threadpool_limits(1)  # for the libraries that are loaded already
