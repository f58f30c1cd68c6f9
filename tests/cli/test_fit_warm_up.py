"""The process that compiles beside the first `polyreg fit`."""

import os
import subprocess
import sys
from subprocess import PIPE

import pytest

from polyreg.cli import fit_warm_up


@pytest.fixture
def started(tmp_path, monkeypatch):
    """List the processes that are started, with an empty cache."""
    processes = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            processes.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    monkeypatch.setattr(fit_warm_up, "user_cache_path", lambda *_, **__: tmp_path)
    return processes


def test_it_ends_with_the_command_and_is_not_started_after_one_has_succeeded(started):
    with pytest.raises(KeyboardInterrupt), fit_warm_up.compiling_ahead():
        raise KeyboardInterrupt
    for _ in range(2):
        with fit_warm_up.compiling_ahead():
            pass
    assert [process.returncode is not None for process in started] == [True, True]


def test_it_stops_early_if_the_command_is_killed(started):
    with fit_warm_up.compiling_ahead():
        (helper,) = started
        helper.stdin.close()  # as the system does for a killed process
        assert helper.wait() == 1


def test_it_is_not_started_without_a_cache(started, monkeypatch):
    def no_home(*_, **__):
        raise RuntimeError

    monkeypatch.setattr(fit_warm_up, "user_cache_path", no_home)
    with fit_warm_up.compiling_ahead():
        assert not started


@pytest.mark.slow
def test_a_fit_uses_the_code_that_it_compiles(tmp_path):
    def run(*arguments):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        with subprocess.Popen([sys.executable, *arguments], stdin=PIPE, env=environment) as process:
            assert process.wait() == 0

    run("-m", fit_warm_up.__name__)
    fit = """
import numpy as np
from polyreg import AutoClassifier
from polyreg.learners.auto.methods import additive, boosting, scorecard
rng = np.random.default_rng(1)
AutoClassifier(0, "auto").fit(rng.integers(2, size=(200, 6)), rng.integers(2, size=200))
for kernel in additive._run_round, boosting._grow_tree, scorecard._best_extensions:
    assert kernel.stats.cache_hits and not kernel.stats.cache_misses
"""
    run("-c", fit)
