"""The general runner: draw a problem, fit a learner, and measure its error beside the theory."""

from collections.abc import Iterator
from math import inf
from typing import Any

from polyreg.checks import whole_number
from polyreg.learners.common.hypothesis import concept_of
from polyreg.problems.adversaries import Adversary
from polyreg.problems.problem import Problem
from polyreg.suite.draws import opt_time_limit
from polyreg.suite.job import Config, Needs, Result
from polyreg.suite.learning.access import Access, access_of
from polyreg.suite.learning.fitting import checked_predict, seeded
from polyreg.suite.learning.guarantees import guarantee
from polyreg.suite.learning.trials import (
    Trial,
    against_bound,
    error_bound,
    mean_metrics,
    opt_metrics,
    trial_count,
)
from polyreg.suite.setting import Setting
from polyreg.suite.streams import Streams, stream


def check(config: Config) -> Needs:
    """Refuse a config that cannot run. A sweep calls this on all jobs before it starts any."""
    setting = Setting.of(config)
    setting.check_pairing()
    whole_number("seed", config["seed"])
    trial_count(config)
    access = access_of(config, setting)
    access.check()
    opt_time_limit(config)
    if isinstance(setting.noise, Adversary):
        setting.noise.check(setting.clean_problem(config), stream(config, "noise"))
    return Needs(access.memory())


def run(config: Config) -> Result:
    """Fit the learner `trials` times on one problem, and return the metrics of docs/configs.md."""
    setting, streams = Setting.of(config), Streams(config)
    access = access_of(config, setting)
    problem, opt = access.problem_and_opt()
    baseline_error = problem.baseline_error(streams["test"])
    promise = guarantee(setting.learner, setting)
    bound = error_bound(opt, promise.factor, _slack(setting.epsilon, promise.factor, problem))
    worst_fit: dict[str, Any] = {}  # of the last series, which is the one whose trials are logged

    def series(access: Access) -> Iterator[Trial]:
        """Yield independent trials, and keep the learner and the examples of the worst."""
        worst_error = -inf
        while True:
            learner = seeded(setting.learner, streams["learner"])
            examples, measurements = access.fit(learner, problem, streams)
            concept = concept_of(learner) if problem.sums_over_few_bits else None
            error = problem.true_error(concept or checked_predict(learner), streams["test"])
            if error.value >= worst_error:
                worst_error = error.value
                worst_fit.update(learner=learner, examples=examples)
            yield Trial(error, measurements)

    access, trials = access.run_trials(series, bound)
    if not trials:  # with m=least, no sample size was enough
        metrics = {
            **opt_metrics(opt, bound),
            "baseline_error": baseline_error,
            "examples_lower": access.metrics()["examples"],
        }
        return Result(metrics, concept=problem.concept)
    was_cut_short = any(each.metrics.get("hit_work_limit") for each in trials)
    metrics = {
        **mean_metrics(trials),
        **opt_metrics(opt, bound),
        **against_bound(trials, opt, bound),
        "premises_met": float(access.satisfies(promise) and not was_cut_short),
        "baseline_error": baseline_error,
        **access.metrics(),
    }
    return Result(metrics, concept=problem.concept, **worst_fit)


def _slack(epsilon: float, factor: int, problem: Problem) -> float:
    """Return what the bound adds to `factor` * opt: epsilon, and more if there are outliers.

    With outliers at the rate r, the examples come from another distribution. On that one a function
    of true error e errs between (1 - r) e and (1 - r) e + r. So an agnostic guarantee there gives
    (1 - r) error <= factor ((1 - r) opt + r) + epsilon.
    """
    rate = problem.outliers.rate if problem.outliers else 0.0
    return (factor * rate + epsilon) / (1 - rate)
