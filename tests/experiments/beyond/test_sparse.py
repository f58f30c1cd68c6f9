import numpy as np
import pandas as pd
import pytest
from polyreg.experiments.beyond.sparse import growth, judge


def runs_with(learner, power, is_enough=1):
    n = np.tile([16, 32, 64, 128], 2)
    examples = np.repeat([3, 50], 4) * n**power * np.tile([1, 1.02, 1.02, 1], 2)
    columns = {"n": n, "examples": examples, "concept": np.repeat(["tree", "dnf"], 4)}
    same = {"noise": "random", "noise.rate": 0.1, "epsilon": 0.1, "is_enough": is_enough}
    return pd.DataFrame({**columns, **same, "learner": learner})


def test_the_power_ignores_each_problems_constant():
    power = growth(runs_with("sparse", 1.3))
    assert power.value == pytest.approx(1.3)
    assert 1.28 < power.low < 1.3 < power.high < 1.32


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        (("sparse", 0.2), "holds"),
        (("sparse", 0.5), "inconclusive"),
        (("sparse", 0.2, 0), "inconclusive"),
        (("sampled_t", 2.0), "holds"),
        (("sampled_t", 1.0), "refuted"),
    ],
)
def test_the_verdict_follows_the_power(arguments, verdict):
    assert judge(runs_with(*arguments)).verdict == verdict


@pytest.mark.parametrize("is_enough", [0, 1])
def test_the_headline_does_not_call_a_size_enough_at_which_the_search_gave_up(is_enough):
    runs = pd.concat([runs_with("sparse", 0.2), runs_with("boosting", 1, is_enough)])
    assert ("384 to 6,400 for gradient boosting" in judge(runs).headline) == is_enough


def test_it_runs_and_its_controls_are_refuted(reproduce, control_verdicts):
    runs, _ = reproduce("beyond/sparse", "n=8,12")
    assert runs.is_enough.all()
    assert control_verdicts("beyond/sparse") == ["refuted"] * 2
