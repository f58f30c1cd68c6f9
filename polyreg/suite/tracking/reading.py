"""From a sweep's stored runs to their records.

A run whose record is damaged is named in a warning and left out, so its job runs again.
"""

import sys
from collections.abc import Iterable

from polyreg.errors import InputError
from polyreg.suite.tracking.backend import StoredRun
from polyreg.suite.tracking.labels import REPLACED_TAG, Run
from polyreg.suite.tracking.record import RECORD_TAG, TAG_PREFIX, DamagedRecord, Record
from polyreg.suite.tracking.upgrades import upgraded


def decoded(stored: Iterable[StoredRun], name: str) -> list[Run]:
    """Pair a sweep's runs with their records. A damaged one is reported and left out."""
    runs = []
    for run in stored:
        try:
            if any(key.startswith(TAG_PREFIX) for key in run.tags):
                runs.append((run, upgraded(Record.from_tags(run.tags))))
        except DamagedRecord:
            print(
                f"The run {run.name!r} ({run.id}) of {name!r} is left out: a tag {RECORD_TAG}* is "
                "missing or damaged. Delete that run in the MLflow UI, and run its job again.",
                file=sys.stderr,
            )
        except InputError as error:
            raise InputError(f"cannot read the run {run.name!r} ({run.id}): {error}") from None
    return runs


def unreplaced(runs: Iterable[Run]) -> list[Record]:
    """Return the records of the runs that are not marked as replaced."""
    return [record for run, record in runs if REPLACED_TAG not in run.tags]
