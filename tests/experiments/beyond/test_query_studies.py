import pytest


def test_hidden_parity(reproduce):
    runs, judge = reproduce("beyond/hidden_parity")
    assert judge(runs).verdict == "holds"
    blind = runs[(runs.learner == "low_degree") & (runs["concept.length"] > 2)]
    assert blind.true_error.to_numpy() == pytest.approx(1 / 4, abs=0.01)
    assert judge(runs.assign(failures=0)).verdict == "refuted"
    assert judge(runs.assign(failures=1)).verdict == "refuted"
    assert judge(blind.dropna(axis=1)).verdict == "inconclusive"


def test_agnostic_trees(reproduce):
    runs, judge = reproduce("beyond/agnostic_trees")
    assert runs.opt.notna().all()
    assert judge(runs).verdict == "holds"
    assert runs.failures[runs["learner.threshold"] == 0.5].any()
    assert judge(runs.assign(failures=1)).verdict == "refuted"
    assert judge(runs.assign(failures=runs.seed == 0)).verdict == "inconclusive"
    assert judge(runs.assign(undecided=1)).verdict == "inconclusive"
    assert judge(runs[runs.learner == "kushilevitz_mansour"]).verdict == "inconclusive"
