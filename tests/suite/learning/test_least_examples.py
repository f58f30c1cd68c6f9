import numpy as np
import pytest

from polyreg import InputError, sweep
from polyreg.problems.estimate import Estimate
from polyreg.suite import learning
from polyreg.suite.learning.least_examples import least_examples
from polyreg.suite.learning.trials import Trial
from polyreg.suite.sweeping import compose

BOUND = Estimate.exactly(0.5)


def search(error, count=20, most=10**6, bound=BOUND):
    def series(m):
        while True:
            yield Trial(Estimate.exactly(error(m)))

    return least_examples(series, bound, count, 0.05, most)


@pytest.mark.parametrize("needed", [1, 16, 17, 100, 4096, 4097, 999_999])
def test_a_sharp_threshold_is_found_within_one_step(needed):
    m, trials = search(lambda m: m < needed)
    assert max(needed, 16) <= m <= max(1.2 * needed, 16)
    assert len(trials) == 20


def test_no_size_is_enough():
    assert search(lambda m: True, most=1000) == (1000, [])


@pytest.mark.parametrize(("failing_below", "too_few"), [(100, 64), (0, 0)])
def test_undecided_trials_do_not_show_a_size_to_be_too_small(failing_below, too_few):
    bracket = Estimate(0.4, 0.1, 0.4)
    found = search(lambda m: 0.5 if m < failing_below else 0.2, most=1000, bound=bracket)
    assert found == (too_few, [])


def test_a_lucky_batch_is_not_the_answer():
    luck = iter([False] * 20)  # the first batch passes, at m = 16
    assert search(lambda m: next(luck, m < 200))[0] == 215


def test_the_true_failure_rate_at_the_answer_is_near_delta():
    rng = np.random.default_rng(0)
    found = [search(lambda m: rng.random() < np.exp(-m / 100), 40)[0] for _ in range(200)]
    rates = np.exp(-np.array(found) / 100)
    assert 0.01 < np.median(rates) <= 0.05
    assert rates.max() < 0.15


def test_a_run_logs_its_size_or_that_none_was_enough(results):
    words = "m=least n=5 concept=parity concept.k=2 learner.degree=1,2 workers=1"
    result = sweep(words.split())
    too_low, enough = (result.metrics[job.key] for job in result.jobs)
    assert too_low["examples_lower"] == 2**20
    assert "examples" not in too_low
    assert 16 < enough["examples"] < 500
    assert enough["within_bound"] >= 0.95


def test_a_sweep_reserves_memory_for_the_largest_size():
    least, largest = (learning.check(compose(["n=100", f"m={m}"])) for m in ("least", 2**20))
    assert least.memory == largest.memory


@pytest.mark.parametrize(
    ("words", "cause"),
    [("trials=5", "trials=20"), ("learner=kushilevitz_mansour noise=none", "ignores m")],
)
def test_refusals(results, words, cause):
    with pytest.raises(InputError, match=cause):
        sweep(["m=least", *words.split()])
