"""How much of this machine's memory each job of a sweep needs."""

import os
from collections.abc import Sequence
from pathlib import Path

from polyreg.suite.job import Job, Needs

IDLE_WORKER = 4 * 10**8  # bytes, mostly of libraries
USABLE = 0.8  # the share of the memory that a sweep may fill
CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def usable_memory() -> float:
    """Return the bytes that a sweep may use, of the machine's memory or else of its container's."""
    texts = (Path(path).read_text().strip() for path in CONTAINER_LIMITS if Path(path).is_file())
    limits = [int(text) for text in texts if text.isdigit()]
    return USABLE * min([os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), *limits])


def default_workers() -> int:
    """Return the number of cores, or fewer if their idle workers would fill half of the memory."""
    from joblib import cpu_count  # it knows a container's share of the cores

    return min(int(cpu_count()), max(1, int(usable_memory() / (2 * IDLE_WORKER))))


def memory_shares(jobs: Sequence[Job], needs: Sequence[Needs], workers: int) -> dict[str, float]:
    """Return, by key, each job's share of the memory that the idle workers leave."""
    free = max(usable_memory() - workers * IDLE_WORKER, IDLE_WORKER)
    return {job.key: each.memory / free for job, each in zip(jobs, needs, strict=True)}
