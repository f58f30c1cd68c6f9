import numpy as np
import pytest
from polyreg.experiments.lecture import costs
from polyreg.experiments.lecture.table_juntas import MaskedJuntas

from polyreg import InputError, MOSJuntaClassifier
from polyreg.cube.bits import all_points
from polyreg.suite.sweeping import compose
from polyreg.theory.fourier import gf2_degree, weight_by_level


@pytest.mark.parametrize("row", ["circuits", "dnf", "trees", "juntas"])
def test_each_row_holds_and_can_fail(reproduce, row):
    runs, judge = reproduce(f"lecture/table_{row}")
    assert judge(runs).verdict == "holds"
    assert runs.baseline_error.between(2 * runs.epsilon, 0.5).all()
    assert judge(runs.assign(failures=runs.trials)).verdict == "refuted"
    assert judge(runs.assign(queries=runs.n**100.0)).verdict == "inconclusive"
    assert judge(runs[runs.n == runs.n.max()]).verdict == "inconclusive"


def misses(*overrides):
    words = ["experiment=lecture/table_juntas", "learner=mos_junta", "n=8", "trials=8", *overrides]
    metrics = costs.run(compose(words))
    return metrics["failures"], metrics["undecided"]


def test_a_broken_learner_fails(monkeypatch):
    assert misses() == (0, 0)
    monkeypatch.setattr(MOSJuntaClassifier, "predict", lambda _, X: np.zeros(len(X)))
    assert misses() == (8, 0)


@pytest.mark.parametrize("override", ["learner.k=1", "learner.max_operations=1"])
def test_a_miss_outside_the_premises_is_undecided(override):
    assert misses(override) == (0, 8)


def test_noise_is_refused():
    with pytest.raises(InputError, match="noise=none"):
        costs.check(compose(["experiment=lecture/table_dnf", "learner=verbeurgt", "noise=random"]))


def test_a_masked_junta_is_hard_for_both_branches():
    table = MaskedJuntas(6).sample(6, np.random.default_rng(0)).table
    assert np.flatnonzero(weight_by_level(table))[0] == 4
    assert gf2_degree(table) == 2


def test_an_or_of_four_parities_needs_degree_16():
    table = (all_points(16).reshape(-1, 4, 4).sum(axis=2) % 2).any(axis=1)
    assert weight_by_level(table)[16] == 4.0**-3
