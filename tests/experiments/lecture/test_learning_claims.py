import pytest
from polyreg.experiments.lecture.trivial import miss_chance


def test_the_trivial_algorithm(reproduce):
    runs, judge = reproduce("lecture/trivial")
    assert judge(runs).verdict == "holds"
    assert judge(runs.assign(failures=runs.trials)).verdict == "refuted"
    assert judge(runs.assign(miss_chance=1.01 * runs.delta)).verdict == "refuted"
    assert judge(runs.assign(premises_met=0)).verdict == "inconclusive"


def test_the_chance_of_a_miss_is_exact():
    assert miss_chance(2, 5) == pytest.approx(2 / 2**5)
    assert miss_chance(4, 6) == pytest.approx(1 - 1560 / 4**6)  # there are 1,560 surjections


def test_confidence(reproduce):
    runs, judge = reproduce("lecture/confidence")
    assert judge(runs).verdict == "holds"
    assert (runs.failures > 0).all()
    assert judge(runs.assign(failures=runs.trials // 2)).verdict == "refuted"  # no boost at all
    assert judge(runs.assign(median_failure=0.2)).verdict == "refuted"


def test_doubling(reproduce):
    runs, judge = reproduce("lecture/remark_3_4")
    assert judge(runs).verdict == "holds"
    assert runs.guess.iloc[-1] > runs.guess.iloc[0]
    assert judge(runs.assign(failures=runs.trials)).verdict == "refuted"


def test_theorem_5_4(reproduce):
    runs, judge = reproduce("lecture/thm_5_4")
    assert judge(runs).verdict == "holds"
    assert (runs.distance >= runs["tail"] - 1e-12).all()
    assert (runs["tail"] <= runs.epsilon / 2).all()
    assert judge(runs.assign(failures=runs.trials * runs.premises_met)).verdict == "refuted"
    assert judge(runs.assign(failures=runs.trials * (1 - runs.premises_met))).verdict == "holds"
