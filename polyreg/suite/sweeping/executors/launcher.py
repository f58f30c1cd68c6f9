"""Running jobs through a Hydra launcher, such as joblib or submitit.

A launcher returns only when all its jobs have ended, and it may leave its arguments in files that
anyone can read. So the jobs and their records travel through a private folder of the journal. The
launcher itself runs in a worker process, so that it can be stopped.
"""

import pickle
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf, read_write
from omegaconf.resolvers import oc

from polyreg.errors import InputError
from polyreg.suite.job import Job, environment_of
from polyreg.suite.sweeping import journal
from polyreg.suite.sweeping.error_messages import one_line
from polyreg.suite.sweeping.executors.batches import crash_record
from polyreg.suite.sweeping.executors.hosted import run_hosted
from polyreg.suite.sweeping.executors.pool import Pool, close_idle_workers
from polyreg.suite.sweeping.executors.process import WorkerDied
from polyreg.suite.sweeping.worker import Worker


def wants_launcher(master: DictConfig) -> bool:
    return not master.hydra.launcher._target_.endswith(".BasicLauncher")


class LauncherExecutor:
    """Hands batches of jobs to the launcher that the config names, one batch at a time."""

    def __init__(self, context: HydraContext, master: DictConfig, size: int, pool: Pool) -> None:
        master = deepcopy(master)
        with read_write(master.hydra):
            master.hydra.job.env_set = {}  # it holds the values of `env_copy`, which may be secrets
        HydraConfig.instance().set_config(master)
        self._state = cloudpickle.dumps((context, master, Singleton.get_state()))
        sweep: Any = OmegaConf.to_container(master.hydra.sweep)
        self._subdir, self._size, self._pool = str(sweep["subdir"]), size, pool
        self._job_files: list[Path] = []
        self._waiter = ThreadPoolExecutor(1)

    def close(self) -> None:
        for path in self._job_files:  # a queued or running job stops when its file is gone
            path.unlink(missing_ok=True)
        close_idle_workers()  # which ends joblib's workers too
        self._waiter.shutdown(wait=False)

    def slots(self) -> int:
        return 1

    def batch_size(self, waiting: Sequence[Job]) -> int:
        return min(self._size, len(waiting))

    def submit(self, batch: Sequence[Job], folder: Path) -> Future[int]:
        start = len(self._job_files)
        for index, job in enumerate(batch, start):
            self._job_files.append(folder / f"{index}.job")
            self._job_files[-1].write_bytes(pickle.dumps((job, self._pool.setup)))
        return self._waiter.submit(self._run, list(map(self._overrides, batch)), start, folder)

    def _run(self, overrides: list[list[str]], start: int, folder: Path) -> int:
        future = self._pool.submit(_launch, self._state, overrides, start, folder, environment={})
        if error := future.exception():
            raise InputError(f"the launcher failed: {one_line(error)}") from error
        return len(overrides)

    def _overrides(self, job: Job) -> list[str]:
        """Return the overrides from which the launcher composes the job's config again."""
        # The launcher numbers only the jobs that it gets, but a folder keeps its job's number.
        subdir = re.sub(r"\$\{hydra[.:]job\.num\}", str(job.number), self._subdir)
        values = {"sweep.subdir": subdir}
        # It cannot resolve `env_set` itself. It gets no secrets, since it may save its overrides.
        for name, value in environment_of(job.concealed_config or job.config).items():
            values[f"job.env_set.{name}"] = "" if "${" in value else value
        lines = (
            f"++hydra.{key}={QuotedString(text, Quote.single).with_quotes()}"
            for key, text in values.items()
        )
        return [*job.overrides, *lines, "hydra.job.env_copy=[]"]


def _launch(_: Worker, state: bytes, overrides: list[list[str]], start: int, folder: Path) -> None:
    """Restore Hydra's state in this worker process, and launch one batch."""
    context, master, singletons = pickle.loads(state)
    Singleton.set_state(singletons)
    OmegaConf.register_new_resolver("oc.env", oc.env, replace=True)
    try:
        launcher = Plugins.instance().instantiate_launcher(context, _Task(folder), master)
        for returned in launcher.launch(overrides, start):
            _ = returned.return_value  # raises the task's exception
    except Exception as error:
        error.__cause__ = None  # joblib puts a whole traceback there
        raise InputError(one_line(error)) from None


@dataclass(frozen=True)
class _Task:
    """The launcher's task function. It runs the job in the file, not the config it is given."""

    folder: Path

    def __call__(self, _config: DictConfig) -> None:
        path = self.folder / f"{HydraConfig.get().job.num}.job"
        job, setup = pickle.loads(path.read_bytes())
        try:
            if record := run_hosted(job, setup, path.exists):
                journal.append(self.folder, record)
        except WorkerDied as death:
            journal.append(self.folder, crash_record(job, death))
        path.unlink(missing_ok=True)
