"""Bringing what the MLflow UI shows of a sweep up to date: its runs' labels, and its view."""

import sys
from collections.abc import Sequence

from polyreg.errors import InputError
from polyreg.suite.job import Config
from polyreg.suite.tracking.backend import Backend
from polyreg.suite.tracking.labels import completed, relabelled
from polyreg.suite.tracking.reading import decoded, unreplaced
from polyreg.suite.tracking.view import VIEW_TAG, saved_view


def refresh_labels(
    backend: Backend, experiment_id: str, name: str, written: Sequence[Config] | None = None
) -> None:
    """Update the labels of a sweep's runs, and its view. A failure here loses no result.

    If a few configs were just `written` to a large sweep, only their runs are updated. `polyreg ui`
    does the rest, and completes the runs of earlier releases.
    """
    try:
        if written and (related := backend.read_related(experiment_id, written)) is not None:
            backend.update(list(relabelled(decoded(related, name))))
            return
        runs = decoded(backend.read(experiment_id), name)
        backend.update([*relabelled(runs), *completed([] if written else runs)])
        backend.set_tags(experiment_id, {VIEW_TAG: saved_view(unreplaced(runs))})
    except InputError as error:
        warning = f"The MLflow UI may show {name!r} with old names and columns: {error}"
        print(warning, file=sys.stderr)
