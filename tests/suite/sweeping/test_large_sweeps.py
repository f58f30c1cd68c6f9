"""The short cuts that large sweeps take give what the plain way gives."""

import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from polyreg import load_runs, sweep
from polyreg.suite.sweeping import compose
from polyreg.suite.tracking import embedded, labels, upgrades
from polyreg.suite.tracking.store import Store

TINY = ["n=4", "m=30", "name=large", "workers=1"]


@pytest.mark.parametrize(
    "words",
    [
        "seed=0,1 noise.rate=0.1,0.2",
        "concept=dnf concept.terms=2,4 seed=0,1",
        "+a=1,2 +b=${a} seed=0,1",
        "+a.x=1,2 +b=${a}",
        "+a=1,2 +which=a +b='${${which}}'",
        "+a=1,2 +b=${oc.select:a}",
        "+a=1,text,null,true,2.5",
    ],
)
def test_each_job_has_the_config_that_hydra_composes(results, words):
    jobs = sweep([*TINY, *words.split()]).jobs
    assert len(jobs) > 1
    for job in jobs:
        composed = compose(list(job.overrides))
        assert repr(job.config) == repr({key: composed[key] for key in job.config})


@pytest.mark.parametrize(
    ("has_old_ids", "stored_hash"), [(False, "value"), (True, "value"), (True, "'out of date'")]
)
def test_a_few_jobs_find_and_replace_their_runs_in_a_large_sweep(
    results, monkeypatch, has_old_ids, stored_hash
):
    monkeypatch.setattr(embedded, "FEW_RUNS", 0)
    with monkeypatch.context() as earlier_release:
        if has_old_ids:
            earlier_release.setattr(embedded, "_hint", lambda _: "")
        sweep([*TINY, "seed=range(12)"])
    with closing(sqlite3.connect(results / "mlflow.db")) as store:
        with store:
            store.execute(f"UPDATE tags SET value = {stored_hash} WHERE key = 'polyreg.config'")
        assert sweep([*TINY, "seed=3,12"]).resumed == 1
        sweep([*TINY, "seed=4,5", "rerun=true"])
        replaced = store.execute("SELECT name FROM runs WHERE name LIKE '(replaced%'").fetchall()
    assert sorted(replaced) == [("(replaced) seed=4",), ("(replaced) seed=5",)]
    assert list(load_runs("large").seed) == list(range(13))


def test_the_ids_alone_rule_out_the_runs_of_other_jobs(results, monkeypatch, record, outcome):
    monkeypatch.setattr(embedded, "FEW_RUNS", 0)
    record("large", [outcome(n=n) for n in range(12)])
    with closing(sqlite3.connect(results / "mlflow.db")) as file, file:
        file.execute("DELETE FROM tags WHERE key = 'polyreg.config'")
    with Store.open() as store, store.experiment("large") as experiment:
        assert [each.config for each in experiment.records([{"n": 3}])] == [{"n": 3}]


def test_a_large_sweep_finds_its_runs_after_a_release_adds_a_key(monkeypatch, record, outcome):
    monkeypatch.setattr(embedded, "FEW_RUNS", 0)
    record("large", [outcome(n=n, part={"_target_": "mine"}) for n in range(12)])
    monkeypatch.setitem(upgrades.IMPLIED_BY_TARGET, "mine", {"added": 1})
    for module in (embedded, labels, upgrades):
        monkeypatch.setattr(module, "HASH_SCHEME", "abcdef")
    part = {"_target_": "mine", "added": 1}
    for n in (3, 4):  # the first write updates every run's tag, but an id cannot change
        with Store.open() as store, store.experiment("large") as experiment:
            found = experiment.records([{"n": n, "part": part}])
        assert {"n": n, "part": part} in [each.config for each in found]
        record("large", [outcome(n=n, part=part, code="v2")])
    with Store.open() as store, store.experiment("large") as experiment:
        assert sorted(each.config["n"] for each in experiment.records()) == list(range(12))


def test_a_config_keeps_the_hash_that_stores_already_hold():
    """If this has to change, `HASH_SCHEME` must change with it."""
    config = {"n": 4, "m": 1e3, "noise": {"rate": 0.1}, "drop": ["é", 1]}
    text = r'{"drop": "[\"\u00e9\", 1]", "m": 1000, "n": 4, "noise.rate": 0.1}'
    stored = upgrades.HASH_SCHEME + sha256(text.encode()).hexdigest()[:16]
    assert upgrades.config_hash(config) == stored
