import numpy as np
import pytest
from polyreg.experiments.common.l1_fits import check, draw_and_fit, l1_setting
from polyreg.experiments.ding import prop_3, prop_3_remark, prop_4

from polyreg.errors import InputError
from polyreg.suite.learning.trials import run_trials
from polyreg.suite.streams import Streams
from polyreg.suite.sweeping.app import compose


def fitted(m, *overrides):
    config = compose(["n=5", "concept=dnf", "learner.degree=2", "trials=8", *overrides])
    setting, streams = l1_setting(config), Streams(config)
    problem = setting.problem(config)
    return run_trials(config, lambda: draw_and_fit(problem, setting.learner, m, streams))


@pytest.mark.parametrize("learner", ["half_t", "best_t"])
def test_the_steps_agree_with_a_fine_grid_of_thresholds(learner):
    thresholds = (np.arange(2000) + 0.5) / 2000
    for fit in fitted(60, f"learner={learner}"):
        errors = np.array([fit.sample.error(fit.values >= t) for t in thresholds])
        assert fit.mean_error == pytest.approx(errors.mean(), abs=2e-3)
        limit = errors.mean() + 1e-3
        assert fit.share_above(limit) == pytest.approx((errors > limit).mean(), abs=5e-3)


def test_in_the_box_the_mean_error_is_the_loss():
    for fit in fitted(60, "learner=half_t"):
        assert fit.mean_error == pytest.approx(fit.loss, abs=1e-7)


def test_a_lone_label_keeps_its_value():
    samples = fitted(1, "trials=20")
    assert {fit.sample.ones[0] for fit in samples} == {0, 1}
    for fit in samples:
        assert fit.values == pytest.approx(fit.sample.ones)


def test_another_learner_is_refused():
    config = compose([]) | {"learner": {"_target_": "sklearn.dummy.DummyClassifier"}}
    with pytest.raises(InputError, match="L1 regression"):
        check(config)


@pytest.mark.parametrize("claim", [prop_3, prop_3_remark, prop_4])
def test_a_search_for_the_sample_size_is_refused(claim):
    name = claim.__name__.rpartition(".")[2]
    with pytest.raises(InputError, match="m=least: this claim"):
        claim.check(compose([f"experiment=ding/{name}", "m=least", "trials=100"]))
