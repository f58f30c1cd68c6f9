"""The sweeper: it checks every job, runs those that the store lacks, and records them."""

import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from polyreg.checks import whole_number
from polyreg.errors import InputError
from polyreg.suite.job import Job, Metrics, Needs, Outcome, environment_of
from polyreg.suite.sweeping.configs import ComposedJob, configs
from polyreg.suite.sweeping.error_messages import as_input_errors
from polyreg.suite.sweeping.executors.batches import Executor, LocalExecutor, dispatch
from polyreg.suite.sweeping.executors.launcher import LauncherExecutor, wants_launcher
from polyreg.suite.sweeping.executors.memory import default_workers, memory_shares
from polyreg.suite.sweeping.executors.pool import Pool
from polyreg.suite.sweeping.executors.process import WorkerDied
from polyreg.suite.sweeping.grid import grid, single_job
from polyreg.suite.sweeping.hydra_adapter import has_job_callbacks
from polyreg.suite.sweeping.input_files import content_hash
from polyreg.suite.sweeping.journal import Journal
from polyreg.suite.sweeping.overrides import keep_text_as_typed
from polyreg.suite.sweeping.plan import Plan, distinct
from polyreg.suite.sweeping.progress import progress
from polyreg.suite.sweeping.secrets import reveal_path
from polyreg.suite.sweeping.worker import Worker
from polyreg.suite.tracking.locations import database_path
from polyreg.suite.tracking.record import Record, latest_per_config
from polyreg.suite.tracking.schema import import_mlflow_if_needed
from polyreg.suite.tracking.store import Store


@dataclass(frozen=True)
class SweepResult:
    """What `sweep` returns.

    Attributes
    ----------
    name : str
        The sweep's name, which is its MLflow experiment.
    jobs : list of Job
        Every job in the order of the grid, including those that the store already held. A job
        has a `key`, its resolved `config`, and the `swept` values that tell it from the others.
    failures : list of Outcome
        One for each job that failed, with that `job` and its traceback as `failure`.
    resumed : int
        The number of jobs that the store already held.
    metrics : dict of str to dict
        The metrics of each job that finished, now or earlier, by the job's key.
    location : str
        The path or address of the store.
    keys : list of str
        The key of the job at each point of the grid. Equal jobs run once, and share a key.

    Examples
    --------
    >>> from polyreg import sweep
    >>> result = sweep(["n=5", "m=200", "seed=0,1", "name=example", "rerun=true"])
    >>> [job.swept for job in result.jobs], result.failures, result.resumed
    ([{'seed': 0}, {'seed': 1}], [], 0)
    >>> result.metrics[result.jobs[0].key]["examples"]
    200.0
    """

    name: str
    jobs: list[Job]
    failures: list[Outcome]
    resumed: int
    metrics: dict[str, Metrics]
    location: str
    keys: list[str]


@dataclass(frozen=True)
class ResumingSweeper:
    """Runs the same grid as Hydra's basic sweeper, but skips the jobs that the store holds."""

    context: HydraContext
    master: DictConfig  # the config of the sweep as a whole
    params: Mapping[str, Any] | None = None  # these two are the keys of `hydra.sweeper`
    max_batch_size: int | None = None

    def plan(self) -> Plan:
        """Compose the config of every job."""
        loader, hydra = self.context.config_loader, self.master.hydra
        overrides: Any = OmegaConf.to_container(hydra.overrides)

        @cache
        def is_group(key: str) -> bool:
            name = hydra.job.config_name
            return bool(loader.get_group_options(key, None, name, overrides["hydra"]))

        with as_input_errors():
            if hydra.mode == RunMode.RUN:
                axes = single_job(overrides["task"], loader, "add -m, or quote the value")
            else:
                params = (f"{key}={value}" for key, value in (self.params or {}).items())
                axes = grid(keep_text_as_typed(params), overrides["task"], loader, is_group)
            return Plan.of(list(configs(axes, self.master, loader)))

    def sweep(self, plan: Plan) -> SweepResult:
        """Check all the jobs, and then run and store those that are missing."""
        with _unwinding_on_sigterm(), ExitStack() as stack:
            pool = stack.enter_context(Pool(self._pool_size(plan), plan.worker_setup()))
            checked, needs = zip(*_check(plan.composed, pool), strict=True)
            executor, shared_folder = self._executor(plan, pool, stack)
            planned = plan.job_list(checked)
            jobs = distinct(planned)

            store = stack.enter_context(Store.open())
            experiment = stack.enter_context(store.experiment(plan.name))
            Journal(experiment).close()  # this stores what a killed sweep left behind
            stored = [job.concealed_config or job.config for job in jobs.values()]
            metrics = {} if plan.rerun else _current_metrics(jobs, experiment.records(stored))
            missing = [job for key, job in jobs.items() if key not in metrics]

            journal = stack.enter_context(closing(Journal(experiment)))
            stack.push(pool)  # the workers stop before the journal is read for the last time
            show = stack.enter_context(progress(plan.name, len(missing)))

            def collect() -> Container[str]:
                journal.store_new_records()
                show(len(journal.records))
                return journal.records

            in_order = sorted(missing, key=_environment_key)
            # Only this machine's memory is known, and `workers=` is the user's own choice.
            is_limited = isinstance(executor, LocalExecutor) and plan.workers is None
            shares = memory_shares(planned, needs, pool.size) if is_limited else {}
            dispatch(in_order, executor, journal.new_folder(shared_folder), collect, shares)

        failures = []
        for key, record in journal.records.items():
            if record.traceback is None:
                metrics[key] = record.metrics
            else:
                times = record.started / 1000, record.ended / 1000
                failures.append(Outcome(jobs[key], *times, {}, record.traceback))
        resumed, keys = len(jobs) - len(missing), [job.key for job in planned]
        return SweepResult(
            plan.name, list(jobs.values()), failures, resumed, metrics, store.location, keys
        )

    def _pool_size(self, plan: Plan) -> int:
        if len(plan.composed) == 1 or plan.cluster is not None or wants_launcher(self.master):
            return 1  # enough for the checks
        return min(plan.workers or default_workers(), len(plan.composed))

    def _executor(self, plan: Plan, pool: Pool, stack: ExitStack) -> tuple[Executor, Path | None]:
        """Choose the executor. Also return the folder that a launcher shares with its workers."""
        if wants_launcher(self.master):
            if plan.cluster is not None:
                raise InputError("choose either cluster= or hydra/launcher=")
            size = whole_number("max_batch_size", self.max_batch_size or 200, 1)
            with as_input_errors():
                shared_folder = Path(str(self.master.hydra.sweep.dir))
            launcher = LauncherExecutor(self.context, self.master, size, pool)
            return stack.enter_context(closing(launcher)), shared_folder
        if has_job_callbacks(self.context):
            raise InputError("a callback's on_job_start and on_job_end need a hydra/launcher")
        if plan.cluster is None:
            return LocalExecutor(pool), None
        from polyreg.suite.sweeping.executors.cluster import DaskExecutor

        return stack.enter_context(DaskExecutor(plan.cluster, pool.setup)), None


def _environment_key(job: Job | ComposedJob) -> tuple[tuple[str, str], ...]:
    """Return a key that groups jobs by environment, since each one needs its own processes."""
    return tuple(environment_of(job.config).items())


def _check(jobs: Sequence[ComposedJob], pool: Pool) -> list[tuple[dict[str, Any], Needs]]:
    """Check every job, with a share for each worker, and return its effective config and needs."""
    groups = defaultdict(list)
    for job in jobs:
        groups[_environment_key(job)].append(job)
    checks = [
        (share, pool.submit(Worker.check_with_needs, share, environment=dict(environment)))
        for environment, group in groups.items()
        for slot in range(pool.size)
        if (share := group[slot :: pool.size])
    ]
    import_mlflow_if_needed(database_path())  # while the workers do their own imports
    configs: dict[int, tuple[dict[str, Any], Needs]] = {}
    try:
        for share, check in checks:
            configs.update(zip((job.number for job in share), check.result(), strict=True))
    except WorkerDied as death:
        raise InputError(f"while the configs were checked, {death}") from None
    return [configs[job.number] for job in jobs]


def _current_metrics(jobs: Mapping[str, Job], records: Sequence[Record]) -> dict[str, Metrics]:
    """Return the metrics of each job whose latest run finished and whose files are unchanged."""
    hash_now = cache(content_hash)
    metrics, all_changed = {}, set()
    for record in latest_per_config(records):
        if (job := jobs.get(record.job_key)) and record.traceback is None:
            changed = {
                path
                for path, hash_then in record.files.items()
                if hash_now(reveal_path(path, job.secrets)) != hash_then
            }
            all_changed |= changed
            if not changed:
                metrics[job.key] = record.metrics
    if all_changed:
        names = ", ".join(sorted(all_changed)[:3]) + (", ..." if len(all_changed) > 3 else "")
        print(f"Jobs run again because files that they read have changed: {names}", file=sys.stderr)
    return metrics


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM close the store and end the workers, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
