"""The short cuts that make a sweep start sooner change nothing else."""

import os

import pytest

from polyreg import sweep
from polyreg.cli import main
from polyreg.suite.sweeping import compose
from polyreg.suite.sweeping.executors import pool


def test_a_config_file_is_parsed_again_after_an_edit(tmp_path):
    (file := tmp_path / "experiment" / "mine.yaml").parent.mkdir()
    for n in (4, 5):
        file.write_text(f"# @package _global_\nn: {n}\n")
        os.utime(file, (0, 0))  # neither its size nor its time shows the edit
        assert compose(["experiment=mine"], config_dir=tmp_path)["n"] == n


def test_composing_leaves_the_parsed_files_unchanged():
    before = compose(["concept=dnf"])
    compose(["concept=dnf", "concept.terms=7", "+concept.extra=1", "~noise.rate", "target=dnf"])
    assert compose(["concept=dnf"]) == before


def test_a_worker_that_started_early_runs_jobs_in_the_present_environment(tmp_path, monkeypatch):
    (tmp_path / "probe.py").write_text(
        "import os, sys\n"
        "def run(config):\n"
        "    return {'early': 'sklearn' in sys.modules, 'stale': 'STALE' in os.environ}\n"
    )
    pool.close_idle_workers()
    monkeypatch.setenv("STALE", "1")
    pool.start_workers_early(several=False)
    monkeypatch.delenv("STALE")
    result = sweep(["runner._target_=probe.run"], config_dir=tmp_path)
    assert list(result.metrics.values()) == [{"early": 1, "stale": 0}]


@pytest.mark.parametrize(
    ("words", "starts"),
    [
        ("run n=4", [False]),
        ("run -m n=4,5", [True]),
        ("run -m n=4,5 workers=1", [False]),
        ("reproduce ding --quick", [True]),
        ("reproduce --list", []),
        ("run --cfg job", []),
        ("run --config-dir mine", []),
        ("run runner._target_=mine.run", []),
        ("run -m n=4,5 hydra/launcher=joblib", []),
        ("export default", []),
    ],
)
def test_workers_start_early_only_for_polyregs_own_jobs(monkeypatch, words, starts):
    started = []
    monkeypatch.setattr(pool, "start_workers_early", lambda several: started.append(several))
    monkeypatch.setattr(f"polyreg.cli.{words.split()[0]}.main", lambda arguments: 0)
    assert main(words.split()) == 0
    assert started == starts
