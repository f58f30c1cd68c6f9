"""Running a stored job again in this process, to get at its examples and its fitted learner."""

import sys
import traceback
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from math import isclose, isnan
from os import PathLike
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from polyreg.errors import InputError
from polyreg.problems.examples import Examples
from polyreg.suite.job import Config, Metrics, changes_folder, environment_of
from polyreg.suite.replaying.stored_job import StoredJob
from polyreg.suite.sweeping.user_code import UserModules, install
from polyreg.suite.sweeping.worker import Worker
from polyreg.suite.tracking.masking import mask
from polyreg.suite.variables import temporary_variables


@dataclass(frozen=True)
class Replay:
    """What `replay` returns. Of a run with several trials, it holds the one that erred most.

    Attributes
    ----------
    config : dict
        The config as it is stored, with a stand-in for each value from the environment.
    concept : Concept or None
        The planted concept. A run on a file has none.
    examples : Examples or None
        The training examples: row k of `X` and `y` was drawn `counts[k]` times. A learner from
        queries has none.
    learner : classifier or None
        The fitted learner. It is None, as are the two above, if the runner returns only numbers.
    metrics : dict of str to float
        The metrics of the replay.
    changes : list of str
        A sentence for each thing that differs from the stored run: code, files, values from the
        environment, and metrics other than times.

    Examples
    --------
    >>> from polyreg import sweep
    >>> (job,) = sweep(["n=5", "m=200", "name=replayed"]).jobs
    >>> run = replay(job.key)
    >>> run.config["m"], int(run.examples.counts.sum()), run.changes
    (200, 200, [])
    """

    config: dict[str, Any]
    concept: Any = field(repr=False)
    examples: Examples | None = field(repr=False)
    learner: Any = field(repr=False)  # a parameter of it may be a secret
    metrics: dict[str, float]
    changes: list[str]


def replay(job_key: str, *, config_dir: str | PathLike[str] | None = None) -> Replay:
    """Run a stored job again, and return its concept, examples and fitted learner.

    The job runs in this process, from its stored config. Nothing is stored. Each way in which it
    differs from the stored run gives a warning.

    Parameters
    ----------
    job_key : str
        The job's key, as in the table of runs, or any start of it that no other key has.
    config_dir : str or path, optional
        The folder of your own modules, if it is no longer where the run found it.

    Returns
    -------
    Replay

    Raises
    ------
    InputError
        If no job or several jobs have such a key, or the job cannot run today. The job's own
        errors are raised as they are, so that a failed run can be debugged.

    Examples
    --------
    >>> from polyreg import sweep
    >>> result = sweep(["n=5", "m=200", "concept=parity", "noise=none", "name=replayed"])
    >>> run = replay(result.jobs[0].key[:8])
    >>> run.examples.error(run.learner.predict) == run.metrics["train_error"]
    True
    """
    with StoredJob.open(job_key, config_dir) as stored:
        changes = stored.changes()
        for change in changes:
            warnings.warn(change, stacklevel=2)
        result, _ = run_again(stored)
    for change in result.changes:
        warnings.warn(change, stacklevel=2)
    return replace(result, changes=changes + result.changes)


def run_again(stored: StoredJob) -> tuple[Replay, Mapping[str, str]]:
    """Run the job as a worker would. Also return the texts of its concept and hypothesis.

    The replay's `changes` cover only its metrics.
    """
    plan, setup = stored.plan, stored.plan.worker_setup()
    worker = Worker(setup)
    with ExitStack() as stack:
        stack.enter_context(_masked_errors(setup.secrets))
        stack.enter_context(_imported_afresh(setup.modules))
        stack.enter_context(temporary_variables(environment_of(plan.composed[0].config)))
        (job,) = plan.jobs(worker.check(plan.composed)).values()
        if changes_folder(job.config):  # the run's own output folder stays as it is
            job = replace(job, output_dir=stack.enter_context(TemporaryDirectory()))
        with threadpool_limits(1):  # as in a worker, so that sums have the same order
            returned, record = worker.call(job)
        examples = _examples(returned, job.config)
    concept, learner = (getattr(returned, name, None) for name in ("concept", "learner"))
    changes = _changed_metrics(stored.record.metrics, record.metrics)
    config, metrics = dict(stored.record.config), dict(record.metrics)
    return Replay(config, concept, examples, learner, metrics, changes), record.descriptions


def _examples(returned: Metrics, config: Config) -> Examples | None:
    from polyreg.suite.own_data.dataset import load_split
    from polyreg.suite.own_data.runner import FitResult

    if not isinstance(returned, FitResult):
        return getattr(returned, "examples", None)
    points, labels = load_split(config).training
    return Examples(points.copy(), labels.copy(), np.ones(len(labels), np.int64))


def _changed_metrics(then: Metrics, now: Metrics) -> list[str]:
    """Compare all but the times. The last digits of a sum can depend on the number of threads."""

    def agree(a: float, b: float) -> bool:
        return isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) or (isnan(a) and isnan(b))

    return [
        f"{name} is {now[name]:.9g} now, and was {then[name]:.9g}."
        for name in then
        if name in now and not name.endswith("seconds") and not agree(then[name], now[name])
    ]


@contextmanager
def _imported_afresh(modules: UserModules) -> Iterator[None]:
    """Import the user's modules from the text that was hashed, not from this process's cache."""
    cached = {name: sys.modules[name] for name in modules if name in sys.modules}
    install(modules)
    try:
        yield
    finally:
        install({})
        sys.modules.update(cached)


@contextmanager
def _masked_errors(secrets: frozenset[tuple[str, str]]) -> Iterator[None]:
    """If the job has secrets, replace any error by one that cannot show them."""
    try:
        yield
    except Exception:
        if not secrets:
            raise
        raise InputError(f"the job failed:\n{mask(traceback.format_exc(), secrets)}") from None
