"""The store of runs: `mlflow.db` in the results folder, or what MLFLOW_TRACKING_URI names."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from polyreg.errors import InputError
from polyreg.suite.tracking.backend import DEFAULT_WORKSPACE, Backend, workspace
from polyreg.suite.tracking.embedded import EmbeddedBackend
from polyreg.suite.tracking.experiment import STARTED_AS_TAG, Experiment
from polyreg.suite.tracking.locations import database_path, results_folder
from polyreg.suite.tracking.locking import sweep_folder
from polyreg.suite.tracking.names import check_name
from polyreg.suite.tracking.offline import keep_mlflow_offline
from polyreg.suite.tracking.reading import decoded, unreplaced
from polyreg.suite.tracking.record import SWEEP_TAG, Record
from polyreg.suite.tracking.refreshing import refresh_labels

if TYPE_CHECKING:
    import pandas as pd

keep_mlflow_offline()


@dataclass(frozen=True)
class Store:
    """The MLflow store that holds the runs. Open it with `Store.open`.

    It is `mlflow.db` in the results folder (`$POLYREG_RESULTS`, or `./results`), unless
    `MLFLOW_TRACKING_URI` names another store.

    Attributes
    ----------
    location : str
        The store's path, or its address without credentials.

    Examples
    --------
    >>> from polyreg import sweep
    >>> result = sweep(["n=5", "m=200", "noise.rate=0.1,0.2", "name=stored"])
    >>> with Store.open(create=False) as store:
    ...     runs = store.runs("stored")
    >>> runs[["noise.rate", "status", "opt"]]
       noise.rate    status  opt
    0         0.1  FINISHED  0.1
    1         0.2  FINISHED  0.2
    """

    backend: Backend | None  # None if there is no store yet, which reads as an empty one

    @classmethod
    @contextmanager
    def open(cls, *, create: bool = True) -> Iterator["Store"]:
        """Open the store for the length of a `with` block.

        Parameters
        ----------
        create : bool, default=True
            Whether to create the store if it is missing, and upgrade it if it is old. Pass False
            if you only read. A missing store then reads as an empty one.

        Yields
        ------
        Store
        """
        path = database_path()
        if path is None:
            from polyreg.suite.tracking.remote import RemoteBackend

            with RemoteBackend.open(os.environ["MLFLOW_TRACKING_URI"]) as remote:
                yield cls(remote)
        elif create or path.exists():
            with EmbeddedBackend.open(path, writing=create) as embedded:
                yield cls(embedded)
        else:
            yield cls(None)

    @property
    def location(self) -> str:
        return self.backend.location if self.backend else str(database_path())

    @property
    def description(self) -> str:
        """The location, with the workspace if one was chosen."""
        name = workspace()
        return self.location + ("" if name == DEFAULT_WORKSPACE else f" (workspace {name})")

    @contextmanager
    def experiment(self, name: str) -> Iterator[Experiment]:
        """Open a sweep for writing, after any other process that is writing to it has ended."""
        check_name(name)
        assert self.backend, "the store was opened for reading"
        path = database_path()
        home, store = (path.parent, path.name) if path else (results_folder(), self.location)
        with sweep_folder(home, store, name) as folder:
            experiment = Experiment(self.backend, name, folder)
            yield experiment
            experiment.close()

    def names(self) -> list[str]:
        """Return the names of all the sweeps, sorted."""
        return sorted(self.tags(SWEEP_TAG))

    def runs(self, name: str, keys: Iterable[str] | None = None) -> "pd.DataFrame":
        """Return a sweep's runs as a table.

        Parameters
        ----------
        name : str
            The sweep's name.
        keys : iterable of str, optional
            Keep only the jobs with these keys, even if a later job has replaced them.

        Returns
        -------
        pandas.DataFrame
            One row for each config, from its latest run. The columns are the settings, `status`,
            the metrics, `job_key`, `code_version` and, if a run failed, `traceback`.

        Raises
        ------
        InputError
            If no sweep has this name.
        """
        from polyreg.suite.tracking.table import runs_table

        backend, experiment_id = self._find(name)
        runs = decoded(backend.read(experiment_id), name)
        if keys is None:
            return runs_table(unreplaced(runs))
        wanted = set(keys)
        return runs_table(record for _, record in runs if record.job_key in wanted)

    def find_job(self, key_start: str) -> tuple[str, Record]:
        """Return the latest run of the job whose key starts so, after the name of its sweep."""
        if not re.fullmatch("[0-9a-f]+", key_start):
            raise InputError(
                f"{key_start!r} is not the start of a job key, which has only 0-9, a-f"
            )
        sweeps = {name: self._find(name) for name in self.names()}
        # Search by the tag first. It differs from the key only for a run of 0.1 with a secret.
        for tag_start in (key_start, ""):
            found = [
                (name, record)
                for name, (backend, experiment_id) in sweeps.items()
                for _, record in decoded(backend.read(experiment_id, tag_start), name)
                if tag_start or record.job_key.startswith(key_start)
            ]
            if len(keys := sorted({record.job_key for _, record in found})) > 1:
                raise InputError(
                    f"{len(keys):,} job keys start with {key_start}, such as {keys[0]} and "
                    f"{keys[1]}: give more digits"
                )
            if found:
                return max(found, key=lambda pair: pair[1].recorded)
        raise InputError(
            f"no job key in {self.description} starts with {key_start}; "
            "polyreg export lists a sweep's keys"
        )

    def refresh(self, name: str) -> None:
        """Bring what the UI shows of a sweep up to date, also for runs of earlier releases."""
        refresh_labels(*self._find(name), name)

    def attach(self, name: str, file: Path) -> str | None:
        """Attach a file to a run of a sweep. Return its address within the UI, if it has one."""
        backend, experiment_id = self._find(name)
        run_id = min((run.id for run in backend.read(experiment_id)), default=None)
        # A browser that fetches an image names no workspace.
        if run_id and workspace() == DEFAULT_WORKSPACE and backend.attach(run_id, file):
            return "get-artifact?" + urlencode({"run_uuid": run_id, "path": file.name})
        return None

    def tags(self, key: str) -> dict[str, str]:
        """Return the value of a tag on each experiment that has it, by the experiment's name."""
        return self.backend.experiments_with_tag(key) if self.backend else {}

    def tag(self, name: str, tags: Mapping[str, str]) -> None:
        """Set tags on a sweep's experiment."""
        backend, experiment_id = self._find(name)
        backend.set_tags(experiment_id, tags)

    def id_of(self, name: str) -> str | None:
        """Return the id of a sweep's experiment, also if it was renamed while it ran."""
        if self.backend is None:
            return None
        found = self.backend.find(name)
        if found is None:
            old_names = self.backend.experiments_with_tag(STARTED_AS_TAG)
            renamed = [new for new, old in old_names.items() if old == name]
            found = self.backend.find(renamed[0]) if len(renamed) == 1 else None
        return found.id if found else None

    def _find(self, name: str) -> tuple[Backend, str]:
        if self.backend and (experiment_id := self.id_of(name)):
            return self.backend, experiment_id
        known = ", ".join(self.names()) or "none yet"
        raise InputError(f"no sweep is named {name!r} in {self.description} (sweeps: {known})")
