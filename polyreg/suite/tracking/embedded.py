"""MLflow's SQLite store, read and written directly.

MLflow's client spends several transactions on each run. Here a whole batch is one transaction,
and MLflow is never imported. A test checks that both leave the same runs.
"""

import math
import secrets
import sqlite3
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from polyreg.errors import InputError
from polyreg.suite.tracking import database
from polyreg.suite.tracking.record import RECORD_TAG, SWEEP_TAG, Record

_METRIC_ROW = "(run_uuid, key, value, is_nan, timestamp, step) VALUES (?, ?, ?, ?, ?, 0)"


class Embedded:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.location = str(path)
        self._connection = connection

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, writing: bool) -> Iterator["Embedded"]:
        try:
            if writing:
                database.prepare(path)
            with closing(database.connect(path)) as connection:
                connection.execute("PRAGMA synchronous = NORMAL")  # with WAL, safe under kill -9
                try:
                    yield cls(path, connection)
                finally:
                    if writing:  # make the file complete without its WAL, even if the UI is open
                        connection.execute("PRAGMA busy_timeout = 2000")
                        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot use {path} as an MLflow store: {error}") from None

    def sweeps(self) -> dict[str, str]:
        rows = self._connection.execute(
            "SELECT name, experiment_id FROM experiments JOIN experiment_tags USING (experiment_id)"
            " WHERE key = ? AND lifecycle_stage = 'active'",
            [SWEEP_TAG],
        )
        return {name: str(experiment_id) for name, experiment_id in rows}

    def begin(self, name: str) -> str:
        now = time.time_ns() // 10**6
        with self._connection as connection:
            connection.execute(
                "UPDATE experiments SET name = name || ' (deleted ' || experiment_id || ')'"
                " WHERE name = ? AND lifecycle_stage = 'deleted'",
                [name],
            )
            connection.execute(
                "INSERT OR IGNORE INTO experiments"
                " (name, artifact_location, lifecycle_stage, creation_time, last_update_time)"
                " VALUES (?, ?, 'active', ?, ?)",
                [name, f"{database.ARTIFACT_ROOT}/runs", now, now],
            )
            found = connection.execute(
                "SELECT experiment_id FROM experiments WHERE name = ?", [name]
            )
            return str(found.fetchone()[0])

    def set_tags(self, experiment_id: str, tags: Mapping[str, str]) -> None:
        with self._connection as connection:
            connection.executemany(
                "REPLACE INTO experiment_tags (experiment_id, key, value) VALUES (?, ?, ?)",
                [(experiment_id, *tag) for tag in tags.items()],
            )

    def write(self, experiment_id: str, records: Sequence[Record]) -> None:
        with self._connection:
            for record in records:
                self._insert(experiment_id, record)

    def read(self, experiment_id: str) -> list[Record]:
        rows = self._connection.execute(
            "SELECT run_uuid, key, value FROM runs JOIN tags USING (run_uuid)"
            " WHERE experiment_id = ? AND lifecycle_stage = 'active' AND key GLOB ?",
            [experiment_id, f"{RECORD_TAG}*"],
        )
        tags: dict[str, dict[str, str]] = defaultdict(dict)
        for run_id, key, value in rows:
            tags[run_id][key] = value
        return [Record.from_tags(run_tags) for run_tags in tags.values()]

    def _insert(self, experiment_id: str, record: Record) -> None:
        # Ids that rise with time keep a batch's index entries on few pages.
        run_id = f"{record.recorded:016x}{secrets.token_hex(8)}"
        self._connection.execute(
            "INSERT INTO runs (run_uuid, name, status, start_time, end_time, artifact_uri,"
            " experiment_id, lifecycle_stage, user_id, source_type, source_name, source_version,"
            " entry_point_name) SELECT ?1, ?2, ?3, ?4, ?5,"
            " artifact_location || '/' || ?1 || '/artifacts', experiment_id, 'active', 'unknown',"
            " 'UNKNOWN', '', '', '' FROM experiments WHERE experiment_id = ?6",
            (run_id, record.name, record.status, record.started, record.ended, experiment_id),
        )
        for table, texts in (("tags", record.tags()), ("params", record.shown_params())):
            self._connection.executemany(
                f"INSERT INTO {table} (run_uuid, key, value) VALUES (?, ?, ?)",
                [(run_id, *entry) for entry in texts.items()],
            )
        metrics = [
            (run_id, key, _finite(value), math.isnan(value), record.ended)
            for key, value in record.shown_metrics().items()
        ]
        for table in ("metrics", "latest_metrics"):
            self._connection.executemany(f"INSERT INTO {table} {_METRIC_ROW}", metrics)


def _finite(value: float) -> float:
    """The number that MLflow stores for `value`."""
    return 0.0 if math.isnan(value) else max(-sys.float_info.max, min(value, sys.float_info.max))
