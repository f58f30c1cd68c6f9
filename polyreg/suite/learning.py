"""The general runner: draw a problem, fit a learner, and measure its error beside the theory."""

from copy import deepcopy
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np

from polyreg.checks import whole_number
from polyreg.concepts.search import ROUNDING
from polyreg.cube.bits import Bits, as_bits
from polyreg.errors import InputError
from polyreg.learners.base import BitClassifier
from polyreg.learners.queries.base import QueryLearner
from polyreg.problems.adversaries import Adversary
from polyreg.problems.estimate import Estimate
from polyreg.problems.problem import MAX_EXAMPLES, Examples, Hypothesis, check_rows
from polyreg.suite import lecture_guarantees, query_guarantees  # noqa: F401 (they register)
from polyreg.suite.guarantees import guarantee
from polyreg.suite.job import Config, Metrics
from polyreg.suite.querying import check_queries, fit_by_queries, queried_problem
from polyreg.suite.setting import Setting, clean_problem, opt_time_limit, stream, trial_count


def check(config: Config) -> None:
    """Refuse a config that cannot run. A sweep calls this on all jobs before it starts any."""
    setting = Setting.of(config)
    setting.check_pairing()
    whole_number("seed", config["seed"])
    trial_count(config)
    (check_queries if isinstance(setting.learner, QueryLearner) else _check_sample)(config, setting)
    opt_time_limit(config)
    if isinstance(setting.noise, Adversary):
        setting.noise.check(clean_problem(config), stream(config, "noise"))


def _check_sample(config: Config, setting: Setting) -> None:
    m = sample_size(config, setting)
    is_ours, listed = isinstance(setting.learner, BitClassifier), setting.marginal.support_size
    if is_ours:
        setting.learner.check(setting.n, rows=min(m, listed or m))
    if listed is None or not is_ours:
        check_rows(m, setting.n)


def run(config: Config) -> Metrics:
    setting = Setting.of(config)
    if asks := isinstance(setting.learner, QueryLearner):
        (problem, opt), m = queried_problem(config, setting), 0
    else:
        problem, opt, m = setting.problem(config), setting.opt(config), sample_size(config, setting)
    sampling, learning, testing, ordering = (
        stream(config, purpose) for purpose in ("sample", "learner", "test", "order")
    )
    baseline_error = problem.baseline_error(testing)

    trials, errors = [], []
    for _ in range(trial_count(config)):
        learner = seeded(setting.learner, learning)
        if asks:
            measured = fit_by_queries(learner, problem)
        else:
            measured = _fit(learner, problem.examples(m, sampling), ordering)
        errors.append(problem.true_error(checked_predict(learner), testing))
        trials.append(measured | _error_metrics(errors[-1]))

    promise = guarantee(setting.learner, setting)
    was_cut_short = any(trial.get("hit_work_limit") for trial in trials)
    return {
        **{key: fmean(trial[key] for trial in trials) for key in trials[0]},
        **_against_bound(errors, opt, promise.factor, setting.epsilon),
        "premises_met": float(promise.covers(m) and not was_cut_short),
        "baseline_error": baseline_error,
        **({} if asks else {"examples": m}),
    }


def sample_size(config: Config, setting: Setting) -> int:
    m = config["m"]
    if m == "theory" and (m := guarantee(setting.learner, setting).examples) is None:
        raise InputError("m=theory: no theorem gives this learner a sample size; give a number")
    return whole_number("m", m, 1, getattr(setting.learner, "max_examples", MAX_EXAMPLES))


def seeded(template: Any, rng: np.random.Generator) -> Any:
    """A copy of the learner with every seed that the config left open taken from `rng`."""
    learner = deepcopy(template)
    if hasattr(learner, "get_params"):  # a pipeline's steps have seeds of their own
        for name, value in learner.get_params().items():
            if name.endswith("random_state") and value is None:
                learner.set_params(**{name: int(rng.integers(2**32))})
    return learner


def checked_predict(learner: Any) -> Hypothesis:
    """Its `predict`, checked: scores or signs would be measured as nonsense without a word."""

    def predict(points: Bits) -> Bits:
        labels = as_bits(learner.predict(points), "predict(X)", ndim=1)
        if len(labels) != len(points):
            raise InputError(f"predict gave {len(labels)} labels for {len(points)} rows")
        return labels

    return predict


def _fit(learner: Any, examples: Examples, rng: np.random.Generator) -> dict[str, float]:
    """Our learners take counts as weights. To others a weight may mean less than repeated rows."""
    is_ours = isinstance(learner, BitClassifier)
    arguments = (examples.X, examples.y, examples.counts) if is_ours else examples.rows(rng)
    started = perf_counter()
    learner.fit(*arguments)
    return {
        "fit_seconds": perf_counter() - started,
        "train_error": examples.error(checked_predict(learner)),
        **(learner.measurements() if is_ours else {}),
    }


def _error_metrics(error: Estimate) -> dict[str, float]:
    interval = {"true_error_lower": error.low, "true_error_upper": error.high}
    return {"true_error": error.value, **({} if error.is_exact else interval)}


def _against_bound(
    errors: list[Estimate], opt: Estimate, factor: int, epsilon: float
) -> dict[str, float]:
    """Count the trials that surely break the bound, and those that the intervals leave open."""
    failures = sum(error.low > factor * opt.high + epsilon + ROUNDING for error in errors)
    within = sum(error.high <= factor * opt.low + epsilon + ROUNDING for error in errors)
    metrics = {
        "opt_lower": opt.low,
        "opt_upper": opt.high,
        "worst_true_error": max(error.value for error in errors),
        "failures": failures,
        "undecided": len(errors) - failures - within,
    }
    if opt.is_exact:
        metrics |= {"opt": opt.value, "bound": factor * opt.value + epsilon}
    if not metrics["undecided"]:
        metrics["within_bound"] = within / len(errors)
    return metrics
