"""Everything that a sweep will do, settled before it starts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from polyreg.checks import whole_number
from polyreg.errors import InputError
from polyreg.suite.job import Job
from polyreg.suite.sweeping.configs import Composed
from polyreg.suite.sweeping.keys import make_jobs
from polyreg.suite.sweeping.own_code import Sources
from polyreg.suite.sweeping.pool import MAX_WORKERS
from polyreg.suite.tracking.names import check_name


@dataclass(frozen=True)
class Plan:
    name: str
    workers: int | None
    cluster: str | None
    rerun: bool
    jobs: list[Job]  # no two with one key
    overrides: dict[str, list[str]]  # by job key
    sources: Sources

    @classmethod
    def of(cls, composed: Sequence[Composed]) -> "Plan":
        name, workers, cluster, rerun = (
            _shared(key, composed) for key in ("name", "workers", "cluster", "rerun")
        )
        if type(name) not in (str, int):  # name=1.10 would be stored as 1.1
            raise InputError(f"name must be text, not {name!r}; quote it, as in \"name='1.10'\"")
        check_name(str(name))
        if workers is not None:
            workers = whole_number("workers", workers, 1, MAX_WORKERS)
        if cluster is not None and not _is_address(str(cluster)):
            raise InputError(f"cluster must look like tcp://HOST:PORT, not {cluster!r}")
        if not isinstance(rerun, bool):
            raise InputError(f"rerun must be true or false, not {rerun!r}")
        for each in composed:
            runner = each.config.get("runner")
            if not isinstance(runner, dict) or "_target_" not in runner:
                raise InputError("runner._target_ must name the function that runs a job")
        jobs, sources = make_jobs(composed)
        distinct: dict[str, Job] = {}
        for job in jobs:
            distinct.setdefault(job.key, job)
        overrides = {job.key: each.overrides for job, each in zip(jobs, composed, strict=True)}
        return cls(str(name), workers, cluster, rerun, list(distinct.values()), overrides, sources)


def _shared(key: str, composed: Sequence[Composed]) -> Any:
    value = composed[0].config.get(key)
    if any(each.config.get(key) != value for each in composed):
        raise InputError(f"{key} must be the same for all jobs of a sweep")
    return value


def _is_address(text: str) -> bool:
    match = re.fullmatch(r"(tcp|tls)://[^/\s]+:(\d{1,5})", text)
    return match is not None and 0 < int(match[2]) < 2**16
