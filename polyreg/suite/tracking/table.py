"""A sweep's runs as a DataFrame.

The columns are the settings, then `status`, then the metrics, then `job_key`, `code_version` and,
if a run failed, `traceback`. So a table that was saved as CSV still tells settings from metrics.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from polyreg.io.frames import typed_frame
from polyreg.suite.tracking.names import OWN_COLUMNS
from polyreg.suite.tracking.record import Record


def runs_table(records: Iterable[Record]) -> pd.DataFrame:
    """One row for each config, from its latest run. The order of the runs has no other effect."""
    in_order = sorted(records, key=lambda record: record.recorded)
    latest = {json.dumps(record.config, sort_keys=True): record for record in in_order}
    rows = [(record.settings(), record) for record in latest.values()]
    rows.sort(key=lambda row: [(key, *_rank(value)) for key, value in row[0].items()])
    runs = [record for _, record in rows]

    columns = _columns([settings for settings, _ in rows])
    columns["status"] = [run.status for run in runs]
    for name, values in _columns([run.metrics for run in runs]).items():
        # A metric such as `trials` may repeat a setting.
        settings = columns.get(name, values)
        columns[name] = [b if a is None else a for a, b in zip(settings, values, strict=True)]
    columns["job_key"] = [run.job_key for run in runs]
    columns["code_version"] = [run.code_version for run in runs]
    if any(run.traceback is not None for run in runs):
        columns["traceback"] = [run.traceback for run in runs]
    return typed_frame(columns)


def setting_names(runs: pd.DataFrame) -> list[str]:
    return list(runs.columns[: runs.columns.get_loc("status")])


def metric_names(runs: pd.DataFrame) -> list[str]:
    return [name for name in runs.loc[:, "status":] if name not in OWN_COLUMNS]  # type: ignore[misc]


def _columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def _rank(value: object) -> tuple[bool, Any]:
    """Numbers in their order, then everything else as text."""
    is_number = isinstance(value, int | float) and value == value
    return (False, value) if is_number else (True, str(value))
