"""The Hydra sweeper: it checks every job, runs those that the store lacks, and records them."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from polyreg.checks import whole_number
from polyreg.errors import InputError
from polyreg.suite.job import Job, Metrics, Outcome
from polyreg.suite.sweeping.configs import configs
from polyreg.suite.sweeping.dispatch import Workers, dispatch
from polyreg.suite.sweeping.grid import grid, point
from polyreg.suite.sweeping.keys import digest
from polyreg.suite.sweeping.launching import launch, wants_launcher
from polyreg.suite.sweeping.mistakes import config_mistakes
from polyreg.suite.sweeping.plan import Plan
from polyreg.suite.sweeping.pool import Pool, WorkerDied
from polyreg.suite.sweeping.progress import progress
from polyreg.suite.sweeping.work import first_mistake
from polyreg.suite.tracking.store import Store


@dataclass(frozen=True)
class SweepResult:
    name: str
    jobs: list[Job]  # all of them, also those that the store held already
    failures: list[Outcome]
    resumed: int  # how many the store held already
    metrics: dict[str, Metrics]  # of each job that finished, by its key
    location: str  # of the store


class ResumingSweeper(Sweeper):
    hydra_context: HydraContext
    config: DictConfig

    def __init__(
        self, params: Mapping[str, Any] | None = None, max_batch_size: int | None = None
    ) -> None:
        self.params = params or {}
        self.max_batch_size = whole_number("max_batch_size", max_batch_size or 200, 1)

    def setup(
        self, *, hydra_context: HydraContext, config: DictConfig, task_function: object = None
    ) -> None:
        """Each job's config names its runner, so there is no one task function."""
        self.hydra_context, self.config = hydra_context, config

    def plan(self, arguments: Sequence[str]) -> Plan:
        loader = self.hydra_context.config_loader
        with config_mistakes():
            if self.config.hydra.mode == RunMode.RUN:
                axes = point(arguments, loader, "add -m, or quote the value")
            else:
                params = [f"{key}={value}" for key, value in self.params.items()]
                axes = grid([*params, *arguments], loader)
            return Plan.of(list(configs(axes, self.config, loader)))

    def sweep(self, arguments: list[str]) -> SweepResult:
        plan = self.plan(arguments)
        with _unwinding_on_sigterm(), ExitStack() as stack:
            pool = stack.enter_context(Pool(self._pool_size(plan), plan.sources))
            _check(plan, pool)
            run = self._runner(plan, pool, stack)
            store = stack.enter_context(Store.open())
            experiment = stack.enter_context(store.experiment(plan.name))
            stored = {} if plan.rerun else experiment.finished_metrics()
            metrics = {job.key: stored[job.key] for job in plan.jobs if job.key in stored}
            missing = [job for job in plan.jobs if job.key not in metrics]
            advance = stack.enter_context(progress(plan.name, len(missing)))
            failures = []
            for outcomes in run(missing):
                experiment.record(outcomes)
                failures += [each for each in outcomes if each.failure is not None]
                metrics |= {each.job.key: each.metrics for each in outcomes if each.failure is None}
                advance(len(outcomes))
        resumed = len(plan.jobs) - len(missing)
        return SweepResult(plan.name, plan.jobs, failures, resumed, metrics, store.location)

    def _pool_size(self, plan: Plan) -> int:
        if len(plan.jobs) == 1 or plan.cluster is not None or wants_launcher(self.config):
            return 1  # enough for the checks
        from joblib import cpu_count  # which knows a container's share of the cores

        return min(plan.workers or cpu_count(), len(plan.jobs))

    def _runner(
        self, plan: Plan, pool: Pool, stack: ExitStack
    ) -> Callable[[Sequence[Job]], Iterator[list[Outcome]]]:
        """What takes jobs to outcomes: a launcher, a cluster or this machine's pool."""
        if wants_launcher(self.config):
            if plan.cluster is not None:
                raise InputError("choose either cluster= or hydra/launcher=")
            size = self.max_batch_size
            return lambda jobs: launch(jobs, plan, size, self.hydra_context, self.config)
        job = self.config.hydra.job
        if job.chdir or set(job.env_set) - set(job.env_copy):
            raise InputError(
                "hydra.job.chdir and env_set need a hydra/launcher: workers are shared"
            )
        workers: Workers = pool
        if plan.cluster is not None:
            from polyreg.suite.sweeping.cluster import Cluster

            workers = stack.enter_context(Cluster(plan.cluster, plan.sources))
        return lambda jobs: dispatch(jobs, plan.sources, workers)


def _check(plan: Plan, pool: Pool) -> None:
    """Every worker gets a share, if only to warm it. Jobs that differ in seed alone count once."""
    kinds: dict[str, Job] = {}
    for job in plan.jobs:
        seed = job.config.get("seed")
        is_usual = type(seed) is int and seed >= 0  # any other seed is checked on its own
        kinds.setdefault(digest({**job.config, "seed": 0}) if is_usual else job.key, job)
    jobs, slots = list(kinds.values()), pool.slots()
    shares = [jobs[slot::slots] or jobs[:1] for slot in range(slots)]
    for check in [pool.submit(first_mistake, share, plan.sources) for share in shares]:
        try:
            mistake = check.result()
        except WorkerDied as death:
            mistake = f"while the configs were checked, {death}"
        if mistake is not None:
            raise InputError(mistake)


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
