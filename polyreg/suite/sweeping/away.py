"""Running jobs inside somebody else's worker: Dask's, joblib's or Slurm's.

The host worker hands them to a child of our own pool. So a job that crashes takes no host down,
and it runs just as it does on the submitting machine.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from polyreg.errors import InputError
from polyreg.suite.sweeping.keys import NUMERICAL_LIBRARIES, package_version
from polyreg.suite.sweeping.own_code import Sources
from polyreg.suite.sweeping.pool import Pool


@dataclass(frozen=True)
class Submitter:
    """Made where the sweep starts, and sent along with its jobs."""

    sources: Sources
    version: str = field(default_factory=package_version)
    folder: Path = field(default_factory=Path.cwd)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with Pool(1, self.sources) as pool:
            agrees, result = pool.submit(self._in_child, function, arguments).result()
        if not agrees:
            raise InputError(
                f"a worker has other versions of polyreg or of {', '.join(NUMERICAL_LIBRARIES)}: "
                "install the same as here, and restart it"
            )
        return result

    def _in_child(self, function: Callable[..., Any], arguments: Any) -> tuple[bool, Any]:
        if package_version() != self.version:  # the job's key would lie
            return False, None
        # A relative path means the submitter's file, on a shared disk, or nothing.
        os.chdir(self.folder if self.folder.is_dir() else os.sep)
        return True, function(*arguments)
