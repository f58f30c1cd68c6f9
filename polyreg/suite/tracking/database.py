"""Creating and upgrading MLflow's SQLite file, so that a kill at any moment does no harm."""

import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from polyreg.errors import InputError

BUSY_SECONDS = 60

# Artifact locations are relative to the server's folder, so the results folder can be moved.
ARTIFACT_ROOT = "mlflow-artifacts:"


def prepare(path: Path) -> None:
    """Make `path` a store in the installed MLflow's schema."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} is read-only: name another folder in POLYREG_RESULTS")
    template = _empty_store()
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not path.exists() or path.stat().st_size == 0:
            for leftover in ("-wal", "-shm"):  # of a deleted store; they would corrupt this one
                path.with_name(path.name + leftover).unlink(missing_ok=True)
            with _scratch_for(path) as scratch:
                shutil.copyfile(template, scratch)
                scratch.replace(path.resolve())
        elif _revision(path) != _revision(template):
            _upgrade(path)
        with closing(connect(path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")  # readers never block the writer


def connect(path: Path) -> sqlite3.Connection:
    """Connect to a file that exists. Even a reader makes files beside it, unless `immutable`."""
    file = path.resolve()
    is_frozen = not os.access(file.parent, os.W_OK) and not Path(f"{file}-wal").exists()
    options = "mode=ro&immutable=1" if is_frozen else "mode=rw"
    return sqlite3.connect(f"{file.as_uri()}?{options}", timeout=BUSY_SECONDS, uri=True)


def uri_of(path: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(path.absolute())).render_as_string()


def _empty_store() -> Path:
    """MLflow takes seconds to build its tables, so we keep one empty store to copy."""
    template = user_cache_path("polyreg") / f"mlflow-{version('mlflow')}.db"
    if not template.exists():
        template.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(template.with_suffix(".lock")):
            if not template.exists():
                with _scratch_for(template) as scratch:
                    _build_tables(scratch)
                    scratch.replace(template)
    return template


@contextmanager
def _scratch_for(path: Path) -> Iterator[Path]:
    """For the holder of `path`'s lock. The name is fixed, so the next clears up after a kill."""
    folder = path.resolve().with_name(f".{path.name}.scratch")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder / path.name
    finally:
        shutil.rmtree(folder)


def _upgrade(path: Path) -> None:
    """Migrate a copy. If that works, keep a backup and take the copy over in one transaction."""
    from alembic.util import CommandError
    from mlflow.store.db.utils import _upgrade_db
    from sqlalchemy import NullPool, create_engine

    backup = path.with_name(f"{path.name}.{_revision(path)}.backup")
    with _scratch_for(path) as migrated:
        _copy(path, migrated)
        try:
            _upgrade_db(create_engine(uri_of(migrated), poolclass=NullPool))  # type: ignore[no-untyped-call]
        except CommandError as error:
            raise InputError(f"{path} is from a newer MLflow; upgrade polyreg ({error})") from None
        _copy(path, backup)
        _copy(migrated, path)
    print(f"Upgraded {path} for this MLflow. The old store is {backup}.", file=sys.stderr)


def _copy(source: Path, target: Path) -> None:
    """In one transaction."""
    with (
        closing(connect(source)) as old,
        closing(sqlite3.connect(target, timeout=BUSY_SECONDS)) as new,
    ):
        old.backup(new)


def _revision(path: Path) -> str:
    with closing(connect(path)) as connection:
        return str(connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def _build_tables(path: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    store = SqlAlchemyStore(uri_of(path), f"{ARTIFACT_ROOT}/")  # type: ignore[no-untyped-call]
    store.engine.dispose()
