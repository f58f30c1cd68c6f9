"""MLflow's SQLite store, read and written directly.

MLflow's client spends several transactions on each run. Here a whole batch is one transaction,
and MLflow is never imported. A test checks that both leave the same runs.

A run's id has 32 hex digits: 8 of its row number, a hint at its config, and random ones. The hint
holds the start of the config's hash. With it, a search for a few jobs skips most runs without
reading their tags, each of which would cost a read from the disk.
"""

import json
import math
import re
import secrets
import shutil
import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from polyreg.errors import InputError
from polyreg.suite.job import Config
from polyreg.suite.tracking import database, schema
from polyreg.suite.tracking.backend import (
    DEFAULT_WORKSPACE,
    ExperimentDeleted,
    ExperimentIdentity,
    RunUpdate,
    StoredRun,
    workspace,
)
from polyreg.suite.tracking.display import NAME_TAG, run_tags, shown_metrics, shown_params
from polyreg.suite.tracking.record import CONFIG_TAG, JOB_KEY_TAG, Record
from polyreg.suite.tracking.upgrades import HASH_SCHEME, config_hash

FEW_RUNS = 1000  # a sweep of this size is read whole in a moment
_HAS_TAG = "EXISTS (SELECT 1 FROM tags AS own WHERE own.run_uuid = runs.run_uuid AND key = ?"
_HINT_MARK = "c0f"  # starts a hint, so that a random id is not mistaken for one with a hint
_HINT_DIGITS = 12  # of the hash. The first 6 are `HASH_SCHEME`
_METRIC_ROW = "(run_uuid, key, value, is_nan, timestamp, step) VALUES (?, ?, ?, ?, ?, 0)"
_OWN_ARTIFACTS = re.compile(rf"{database.ARTIFACT_ROOT}/(\w[\w/-]*)")
_WORKSPACE_NAME = re.compile(
    r"(?!(workspaces|api|ajax-api|static-files)$)[a-z0-9][-a-z0-9]{0,61}[a-z0-9]"
)


class EmbeddedBackend:
    """The `Backend` for an SQLite file."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.location = str(path)
        self._connection = connection
        self._workspace = workspace()

    @classmethod
    @contextmanager
    def open(cls, path: Path, *, writing: bool) -> Iterator["EmbeddedBackend"]:
        try:
            if writing:
                schema.prepare(path)
            with closing(database.connect(path)) as connection:
                connection.text_factory = lambda text: text.decode(errors="replace")
                if connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
                    connection.execute("PRAGMA synchronous = NORMAL")  # safe with WAL
                try:
                    yield cls(path, connection)
                finally:
                    if writing:  # make the file complete without its WAL, even if the UI is open
                        connection.execute("PRAGMA busy_timeout = 2000")
                        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.DatabaseError as error:
            raise InputError(f"cannot use {path} as an MLflow store: {error}") from None

    def experiments_with_tag(self, key: str) -> dict[str, str]:
        query = "SELECT experiment_id, value FROM experiment_tags WHERE key = ?"
        values = {str(number): value for number, value in self._connection.execute(query, [key])}
        return {name: values[each.id] for name, each in self._active().items() if each.id in values}

    def find(self, name: str) -> ExperimentIdentity | None:
        return self._active().get(name)

    def name_of(self, experiment: ExperimentIdentity) -> str | None:
        return next((name for name, each in self._active().items() if each == experiment), None)

    def find_or_create(self, name: str) -> ExperimentIdentity:
        root = database.ARTIFACT_ROOT
        with self._connection as connection:
            if self._workspace != DEFAULT_WORKSPACE:
                self._add_workspace()
                root += f"/workspaces/{self._workspace}"
            connection.execute(
                "UPDATE experiments SET name = name || ' (deleted ' || experiment_id || ')'"
                " WHERE name = ? AND workspace = ? AND lifecycle_stage = 'deleted'",
                [name, self._workspace],
            )
            connection.execute(
                "INSERT OR IGNORE INTO experiments (name, workspace, artifact_location,"
                " lifecycle_stage, creation_time, last_update_time)"
                " VALUES (?1, ?2, ?3, 'active', ?4, ?4)",
                (name, self._workspace, f"{root}/runs", time.time_ns() // 10**6),
            )
            return self._active()[name]

    def set_tags(self, experiment_id: str, tags: Mapping[str, str]) -> None:
        with self._connection as connection:
            connection.executemany(
                "REPLACE INTO experiment_tags (experiment_id, key, value) VALUES (?, ?, ?)",
                [(experiment_id, *tag) for tag in tags.items()],
            )

    def write(self, experiment: ExperimentIdentity, records: Sequence[Record]) -> None:
        with self._connection as connection:
            connection.execute("BEGIN IMMEDIATE")
            if self.name_of(experiment) is None:
                raise ExperimentDeleted
            (last,) = connection.execute("SELECT coalesce(max(rowid), 0) FROM runs").fetchone()
            for number, record in enumerate(records, last + 1):
                self._insert(number, experiment.id, record)

    def read(self, experiment_id: str, key_start: str = "") -> list[StoredRun]:
        has_key = f"{_HAS_TAG} AND value GLOB ? || '*')"
        if key_start:
            return self._read(experiment_id, has_key, JOB_KEY_TAG, key_start)
        return self._read(experiment_id, "1")

    def read_related(self, experiment_id: str, configs: Sequence[Config]) -> list[StoredRun] | None:
        query = "SELECT count(*) FROM runs WHERE experiment_id = ?"
        (count,) = self._connection.execute(query, [experiment_id]).fetchone()
        if count < FEW_RUNS + 4 * len(configs):
            return None
        hashes = list(map(config_hash, configs))
        hints = list(map(_hint, hashes))
        hint_in_id = f"substr(run_uuid, 9, {len(_HINT_MARK) + _HINT_DIGITS})"
        return self._read(
            experiment_id,
            f"NOT ({_is_other_job(hint_in_id)}) AND NOT {_HAS_TAG} AND {_is_other_job('value')})",
            *(_hint(HASH_SCHEME), json.dumps(hints)),
            *(CONFIG_TAG, HASH_SCHEME, json.dumps(hashes)),
        )

    def _read(self, experiment_id: str, condition: str, *parameters: str) -> list[StoredRun]:
        rows = self._connection.execute(
            "SELECT run_uuid, name, key, CAST(coalesce(value, '') AS TEXT)"
            " FROM runs CROSS JOIN tags USING (run_uuid)"  # in this order
            f" WHERE experiment_id = ? AND lifecycle_stage = 'active' AND {condition}",
            [experiment_id, *parameters],
        )
        tags: dict[tuple[str, str], dict[str, str]] = {}
        for run_id, name, key, value in rows:
            tags.setdefault((run_id, name), {})[key] = value
        return [StoredRun(*run, run_tags) for run, run_tags in tags.items()]

    def update(self, updates: Sequence[RunUpdate]) -> None:
        with self._connection as connection:
            for run_id, tags, metrics, timestamp in updates:
                connection.executemany(
                    "REPLACE INTO tags (run_uuid, key, value) VALUES (?, ?, ?)",
                    [(run_id, *tag) for tag in tags.items()],
                )
                if NAME_TAG in tags:
                    query = "UPDATE runs SET name = ? WHERE run_uuid = ?"
                    connection.execute(query, [tags[NAME_TAG], run_id])
                self._add_metrics(run_id, metrics, timestamp)

    def attach(self, run_id: str, file: Path) -> bool:
        query = "SELECT artifact_uri FROM runs WHERE run_uuid = ?"
        (uri,) = self._connection.execute(query, [run_id]).fetchone()
        if not (match := _OWN_ARTIFACTS.fullmatch(uri)):
            return False
        folder = database.artifact_folder(Path(self.location)) / match[1]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / file.name)
        return True

    def _active(self) -> dict[str, ExperimentIdentity]:
        """Return the workspace's experiments by name. An older store may lack some columns."""
        rows = self._connection.execute(
            "SELECT * FROM experiments WHERE lifecycle_stage = 'active'"
        )
        columns = [column[0] for column in rows.description]
        return {
            row["name"]: ExperimentIdentity(str(row["experiment_id"]), row.get("creation_time"))
            for row in (dict(zip(columns, values, strict=True)) for values in rows)
            if row.get("workspace", DEFAULT_WORKSPACE) == self._workspace
        }

    def _add_workspace(self) -> None:
        if not _WORKSPACE_NAME.fullmatch(self._workspace):
            raise InputError(
                f"MLflow does not allow MLFLOW_WORKSPACE={self._workspace}: use 2 to 63 lower-case "
                "letters, digits and inner hyphens, but not a reserved name such as api"
            )
        self._connection.execute(
            "INSERT OR IGNORE INTO workspaces (name) VALUES (?)", [self._workspace]
        )

    def _insert(self, number: int, experiment_id: str, record: Record) -> None:
        tags = run_tags(record)
        # The UI's Compare page labels a run by the first 8 digits of its id, so they must differ.
        # Ids that increase are also quicker to insert into SQLite's indexes.
        run_id = f"{number:08x}{_hint(tags[CONFIG_TAG])}{secrets.token_hex(16)}"[:32]
        self._connection.execute(
            "INSERT INTO runs (run_uuid, name, status, start_time, end_time, artifact_uri,"
            " experiment_id, lifecycle_stage, user_id, source_type, source_name, source_version,"
            " entry_point_name) SELECT ?1, ?2, ?3, ?4, ?5,"
            " artifact_location || '/' || ?1 || '/artifacts', experiment_id, 'active', 'unknown',"
            " 'UNKNOWN', '', '', '' FROM experiments WHERE experiment_id = ?6",
            (run_id, tags[NAME_TAG], record.status, record.started, record.ended, experiment_id),
        )
        for table, texts in (("tags", tags), ("params", shown_params(record))):
            self._connection.executemany(
                f"INSERT INTO {table} (run_uuid, key, value) VALUES (?, ?, ?)",
                [(run_id, *entry) for entry in texts.items()],
            )
        self._add_metrics(run_id, shown_metrics(record), record.ended)

    def _add_metrics(self, run_id: str, metrics: Mapping[str, float], timestamp: int) -> None:
        rows = [
            (run_id, key, _finite(value), math.isnan(value), timestamp)
            for key, value in metrics.items()
        ]
        for table in ("metrics", "latest_metrics"):
            self._connection.executemany(f"INSERT OR IGNORE INTO {table} {_METRIC_ROW}", rows)


def _hint(hash_of_config: str) -> str:
    return _HINT_MARK + hash_of_config[:_HINT_DIGITS]


def _is_other_job(stored_hash: str) -> str:
    """Return an SQL condition: the stored hash is up to date, and is none of the wanted ones.

    Its parameters are the prefix of an up-to-date hash, and the wanted hashes as a JSON list.
    """
    is_up_to_date = f"{stored_hash} GLOB ? || '*'"
    return f"{is_up_to_date} AND {stored_hash} NOT IN (SELECT value FROM json_each(?))"


def _finite(value: float) -> float:
    """Return the finite number that MLflow stores in place of `value`."""
    return 0.0 if math.isnan(value) else max(-sys.float_info.max, min(value, sys.float_info.max))
