"""Running jobs through a launcher of Hydra's, such as joblib or submitit."""

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from polyreg.errors import InputError
from polyreg.suite.job import Job, Outcome
from polyreg.suite.sweeping.away import Submitter
from polyreg.suite.sweeping.dispatch import crashed
from polyreg.suite.sweeping.mistakes import one_line
from polyreg.suite.sweeping.plan import Plan
from polyreg.suite.sweeping.pool import WorkerDied
from polyreg.suite.sweeping.work import run_batch


def wants_launcher(config: DictConfig) -> bool:
    return not config.hydra.launcher._target_.endswith(".BasicLauncher")


def launch(
    jobs: Sequence[Job], plan: Plan, batch_size: int, context: HydraContext, config: DictConfig
) -> Iterator[list[Outcome]]:
    """A launcher answers only when all its jobs have ended, so it gets a batch at a time."""
    for start in range(0, len(jobs), batch_size):
        batch = jobs[start : start + batch_size]
        task = _Task(dict(enumerate(batch, start)), Submitter(plan.sources))
        try:
            launcher = Plugins.instance().instantiate_launcher(context, task, config)
            returns = launcher.launch([plan.overrides[job.key] for job in batch], start)
            outcomes = [each.return_value for each in returns]
        except Exception as error:
            raise InputError(f"the launcher failed: {one_line(error)}") from error
        yield outcomes


@dataclass(frozen=True)
class _Task:
    """Runs the job as it was checked and keyed, and returns its outcome to the submitter."""

    jobs: Mapping[int, Job]  # by Hydra's job number
    submitter: Submitter
    submitter_pid: int = field(default_factory=os.getpid)

    def __call__(self, _config: DictConfig) -> Outcome:
        _end_with_parent(self.submitter_pid)
        job = self.jobs[HydraConfig.get().job.num]
        try:
            outcome: Outcome = self.submitter.call(run_batch, [job], self.submitter.sources)[0]
        except WorkerDied as death:
            return crashed(job, death)
        return outcome


@cache
def _end_with_parent(pid: int) -> None:
    """joblib's workers would outlive a submitter that is killed."""

    def watch() -> None:
        while os.getppid() == pid:
            time.sleep(0.2)
        os._exit(1)

    if os.getppid() == pid:
        threading.Thread(target=watch, daemon=True).start()
