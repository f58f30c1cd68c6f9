"""Creating and upgrading MLflow's SQLite file, so that a kill at any moment does no harm."""

import os
import shutil
import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from polyreg.errors import InputError
from polyreg.io.writing import replacing
from polyreg.suite.tracking import database


def prepare(path: Path) -> None:
    """Make `path` a store in the installed MLflow's schema."""
    with suppress(PermissionError):
        path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path.parent} is read-only: name another folder in POLYREG_RESULTS")
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not path.exists() or path.stat().st_size == 0:
            _create(path)
        elif not _was_checked(path):
            _upgrade(path)
        if not _was_checked(path):
            database.stamp_file(path).write_bytes(_stamp(path))
        database.set_journal_mode(path)


def import_mlflow_if_needed(path: Path | None) -> None:
    """Import MLflow, which is slow, if `prepare` will need it to build the first store."""
    with suppress(OSError, RuntimeError):
        if path and not path.exists() and not _cached().exists():
            import_module("mlflow.store.tracking.sqlalchemy_store")


def _stamp(path: Path) -> bytes:
    """Describe the installed MLflow and the store's schema. A saved stamp avoids a slow check."""
    return f"mlflow {version('mlflow')}, schema {_revision(path)}\n".encode()


def _was_checked(path: Path) -> bool:
    file = database.stamp_file(path)
    return file.is_file() and file.read_bytes() == _stamp(path)


def _revision(path: Path) -> str:
    with closing(database.connect(path)) as connection:
        return str(connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def _create(path: Path) -> None:
    """Copy a cached empty store, or build and cache one. MLflow takes seconds to build it."""
    for leftover in ("-journal", "-shm", "-wal"):  # a deleted store's would corrupt this one
        Path(f"{path.resolve()}{leftover}").unlink(missing_ok=True)
    with _scratch_for(path) as scratch:
        try:
            scratch.write_bytes(zlib.decompress(_cached().read_bytes()))  # zlib detects damage
        except (OSError, RuntimeError, zlib.error):
            scratch.unlink(missing_ok=True)
            _build_tables(scratch)
            with suppress(InputError, OSError, RuntimeError), replacing(_cached()) as copy:
                copy.write_bytes(zlib.compress(scratch.read_bytes()))
        scratch.replace(path.resolve())


def _cached() -> Path:
    """Return the path of the cached empty store. It raises RuntimeError if there is no home."""
    return user_cache_path("polyreg").expanduser() / f"mlflow-{version('mlflow')}.db.zlib"


def _build_tables(path: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
    from mlflow.utils.workspace_context import ServerWorkspaceContext

    with ServerWorkspaceContext("default"):  # whichever workspace the user has chosen
        store = SqlAlchemyStore(database.uri_of(path), f"{database.ARTIFACT_ROOT}/")  # type: ignore[no-untyped-call]
    store.engine.dispose()


class _OneTransaction(sqlite3.Connection):
    """Ignores the commits between migrations, so that all of them are one transaction."""

    def commit(self) -> None:
        pass

    def rollback(self) -> None:
        pass


def _upgrade(path: Path) -> None:
    """Keep a backup and migrate, all in one transaction. Other writers wait, and lose nothing."""
    from alembic.util import CommandError
    from mlflow.store.db.utils import _get_latest_schema_revision, _upgrade_db
    from sqlalchemy import StaticPool, create_engine

    if (revision := _revision(path)) == _get_latest_schema_revision():  # type: ignore[no-untyped-call]
        return
    backup = path.with_name(f"{path.name}.{revision}.backup")
    with _scratch_for(path) as copy, closing(database.connect(path, _OneTransaction)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        with closing(database.connect(path)) as old, closing(sqlite3.connect(copy)) as new:
            old.backup(new)
        engine = create_engine(database.uri_of(path), creator=lambda: writer, poolclass=StaticPool)
        try:
            _upgrade_db(engine)  # type: ignore[no-untyped-call]
        except CommandError as error:
            raise InputError(f"{path} is from a newer MLflow; upgrade polyreg ({error})") from None
        shutil.move(copy, backup)
        writer.execute("COMMIT")
    print(f"Upgraded {path} for this MLflow. The old store is {backup}.", file=sys.stderr)


@contextmanager
def _scratch_for(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, whose lock must be held. Leftovers are removed."""
    folder = path.resolve().with_name(f".{path.name}.scratch")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder / path.name
    finally:
        shutil.rmtree(folder)
