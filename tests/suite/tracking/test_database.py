import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from polyreg.errors import InputError
from polyreg.suite.tracking.database import uri_of
from polyreg.suite.tracking.store import Store

pytestmark = pytest.mark.slow

WRITER = """
import sys
from polyreg.suite.job import Job, Outcome
from polyreg.suite.tracking.store import Store
with Store.open() as store, store.experiment("a") as sweep:
    done = sweep.finished_metrics()
    for n in range(int(sys.argv[1])):
        if str(n) not in done:
            sweep.record([Outcome(Job(str(n), "v", {"n": n}, {}, {}), 0, 1, {"score": n})])
            print(n, flush=True)
"""


def writer(jobs):
    return subprocess.Popen([sys.executable, "-c", WRITER, str(jobs)], stdout=subprocess.PIPE)


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def runs_by_status(results):
    return query(
        results / "mlflow.db",
        "SELECT experiments.name, status, count(*) FROM runs"
        " JOIN experiments USING (experiment_id) GROUP BY 1, 2",
    )


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_eight_first_commands_at_once_write_each_run_once(results, cold_cache):
    assert [process.wait() for process in [writer(20) for _ in range(8)]] == [0] * 8
    assert runs_by_status(results) == [("a", "FINISHED", 20)]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")
def test_a_kill_while_the_tables_are_built_does_no_harm(results, cold_cache):
    first = writer(1)
    while not any(path.stat().st_size for path in cold_cache.glob("polyreg/.*/*.db")):
        assert first.poll() is None
        time.sleep(0.01)
    first.kill()
    assert writer(3).wait() == 0
    assert {path.suffix for path in cold_cache.glob("polyreg/*")} - {".lock"} == {".db"}
    assert not list(cold_cache.glob("polyreg/.*"))
    assert runs_by_status(results) == [("a", "FINISHED", 3)]


def test_kills_while_writing_lose_and_repeat_nothing(results):
    for _ in range(5):
        process = writer(10**6)
        last = [int(process.stdout.readline()) for _ in range(30)][-1]
        process.kill()
        process.wait()
        with Store.open(create=False) as store:
            scores = store.runs("a").score.tolist()
        assert len(scores) > last
        assert scores == list(range(len(scores)))
        assert runs_by_status(results) == [("a", "FINISHED", len(scores))]


def test_a_store_of_an_older_mlflow_is_backed_up_and_upgraded(record, outcome, results):
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config

    path, revision = results / "mlflow.db", "SELECT * FROM alembic_version"
    record("a", [outcome(n=1)])
    current = query(path, revision)
    command.downgrade(_get_alembic_config(uri_of(path)), "-1")
    older = query(path, revision)
    with Store.open(create=False) as store:
        assert len(store.runs("a")) == 1
    assert query(path, revision) == older != current

    assert len(record("a", [outcome(n=2)])) == 2
    assert query(path, revision) == current
    [backup] = results.glob("*.backup")
    assert query(backup, revision) == older
    assert query(backup, "SELECT count(*) FROM runs") == [(1,)]


def test_a_store_of_a_newer_mlflow_is_refused_and_kept(record, outcome, results):
    record("a", [outcome(n=1)])
    query(results / "mlflow.db", "UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(InputError, match=r"newer MLflow.*future"):
        record("a", [outcome(n=2)])
    assert runs_by_status(results) == [("a", "FINISHED", 1)]
