"""Writing a sweep's runs to its MLflow experiment, which the UI may change at any time.

- A deleted sweep is renamed `NAME (deleted ID)` when its name is needed, and a new one starts.
- A sweep that is renamed while it runs keeps its runs. The old name finds them too, until another
  sweep takes that name.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from polyreg.suite.job import Config
from polyreg.suite.tracking.backend import Backend, ExperimentDeleted, ExperimentIdentity
from polyreg.suite.tracking.reading import decoded, unreplaced
from polyreg.suite.tracking.record import SWEEP_TAG, Record
from polyreg.suite.tracking.refreshing import refresh_labels

STARTED_AS_TAG = "polyreg.started_as"  # the old name of a sweep that was renamed while it ran
# The second tag makes MLflow's UI open on the table of runs, not on its pages for language models.
_EXPERIMENT_TAGS = {SWEEP_TAG: "true", "mlflow.experimentKind": "custom_model_development"}


class Experiment:
    """A sweep that is open for writing. If it is deleted in the UI meanwhile, it is recreated."""

    def __init__(self, backend: Backend, name: str, folder: Path) -> None:
        self.folder = folder  # for the sweep's working files. It may not exist yet
        self._backend, self._name = backend, name
        self._written: list[Record] = []
        self._identity = self._find_or_create()

    @property
    def id(self) -> str:
        return self._identity.id

    def records(self, configs: Sequence[Config] | None = None) -> list[Record]:
        """Return the runs that are neither deleted nor marked as replaced.

        Runs that have none of the `configs` may be left out.
        """
        related = None if configs is None else self._backend.read_related(self.id, configs)
        runs = self._backend.read(self.id) if related is None else related
        return unreplaced(decoded(runs, self._name))

    def write(self, records: Sequence[Record]) -> None:
        """Store these runs. If the sweep was deleted, store this command's earlier runs again."""
        identity, missing = self._identity, records
        while True:
            try:
                self._backend.write(identity, missing)
                break
            except ExperimentDeleted:
                print(
                    f"{self._name} was deleted while it ran. Its new runs are stored again.",
                    file=sys.stderr,
                )
                identity, missing = self._find_or_create(), [*self._written, *records]
        self._identity = identity
        self._written += records

    def close(self) -> None:
        """Make sure that the runs are found under the command's name, and update their labels."""
        name = self._backend.name_of(self._identity)
        if name is None:
            self.write([])
        elif name != self._name:
            self._backend.set_tags(self.id, {STARTED_AS_TAG: self._name})
            print(
                f"{self._name} was renamed to {name!r} while it ran. Its runs are there.",
                file=sys.stderr,
            )
        if self._written:
            configs = [record.config for record in self._written]
            refresh_labels(self._backend, self.id, self._name, configs)

    def _find_or_create(self) -> ExperimentIdentity:
        identity = self._backend.find_or_create(self._name)
        self._backend.set_tags(identity.id, _EXPERIMENT_TAGS)
        return identity
