"""L1 regression on one sample, for the claims that look inside the fit (Ding, section 3.2).

As in the paper, p is the fitted polynomial, b is a label, t is the threshold at which p is rounded,
and mu is the sample error of the best concept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from polyreg.concepts.base import Hypothesis
from polyreg.cube.bits import Floats
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.common.classifier import BitClassifier
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.learners.least_squares import LeastSquaresClassifier
from polyreg.learners.thresholds import threshold_errors
from polyreg.problems.problem import Problem
from polyreg.search.budget import Budget
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite import learning
from polyreg.suite.draws import opt_time_limit
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.access import RandomExamples
from polyreg.suite.learning.guarantees.base import spans
from polyreg.suite.learning.trials import run_trials
from polyreg.suite.setting import Setting
from polyreg.suite.streams import Streams
from polyreg.theory.ding import threshold_draws

SLACK = 2 * ACCURACY  # the solver's error can move a value this close to t to its other side


@dataclass(frozen=True, eq=False)
class Fit:
    """A sample, and the polynomial that was fitted to it."""

    sample: Sample
    values: Floats  # of p, at the sample's points
    loss: float  # the mean of |p - b|
    train_error: float  # of the learner's hypothesis
    draws: int | None  # of the threshold, if the learner samples it

    def error_of(self, hypothesis: Hypothesis) -> float:
        return self.sample.error(hypothesis(self.sample.points))

    @cached_property
    def steps(self) -> tuple[Floats, Floats]:
        """The widths and heights of the steps of the sample error, as a function of t in (0, 1)."""
        edges = np.unique(np.append(self.values.clip(0, 1), [0, 1]))
        middles = (edges[:-1] + edges[1:]) / 2 + ACCURACY  # this undoes the allowance for ties
        return np.diff(edges), threshold_errors(self.values, self.sample, middles)

    @property
    def mean_error(self) -> float:
        """The expected sample error at a uniformly random t."""
        return float(np.dot(*self.steps))

    def share_above(self, limit: float) -> float:
        """Return the probability that a uniformly random t has a sample error above the limit."""
        widths, errors = self.steps
        return float(widths[errors > limit + SLACK].sum())

    def failure_probability(self, limit: float) -> float:
        """Return the probability that the learner's own t has a sample error above the limit."""
        if self.draws is None:
            return float(self.train_error > limit + SLACK)
        return self.share_above(limit) ** self.draws


def l1_setting(config: Config) -> Setting:
    """Build the config's setting, and refuse any learner but L1 regression."""
    setting = Setting.of(config)
    if not isinstance(setting.learner, L1PolynomialClassifier) or setting.learner.penalty:
        raise InputError(
            "this claim is about L1 regression without a penalty; try learner=sampled_t"
        )
    return setting


def regression_setting(config: Config) -> Setting:
    """Build the config's setting, for least squares or L1 regression over a whole degree."""
    setting = Setting.of(config)
    if not isinstance(setting.learner, L1PolynomialClassifier | LeastSquaresClassifier):
        raise InputError("this claim compares L1 regression with learner=least_squares")
    if config["learner"].get("basis") or config["learner"].get("penalty"):
        raise InputError("this claim takes neither learner.basis nor learner.penalty")
    return setting


def basis_holds_class(setting: Setting) -> bool:
    """Return whether every concept of the class is a polynomial over the learner's basis."""
    return spans(setting.learner.basis_for(setting.n), setting.concept_class.max_degree(setting.n))


def samples_enough_thresholds(setting: Setting) -> bool:
    """Return whether the learner samples as many thresholds as Proposition 3 asks for."""
    learner, needed = setting.learner, threshold_draws(setting.epsilon, setting.delta)
    return bool(learner.threshold == "sampled" and learner.draws >= needed)


def sample_size(config: Config, setting: Setting) -> int:
    """Return the config's m as a number."""
    if config["m"] == "least":
        raise InputError("m=least: this claim does not search for a sample size; give a number")
    return RandomExamples(config, setting).m


def check(config: Config) -> None:
    sample_size(config, l1_setting(config))
    learning.check(config)


def fit_merged(learner: BitClassifier, sample: Sample) -> None:
    """Fit on weighted points. Both labels are passed, so p tends to 1 even if only 1 was seen."""
    X, y = np.tile(sample.points, (2, 1)), np.repeat([0, 1], len(sample))
    learner.fit(X, y, np.append(sample.zeros, sample.ones))


def relabel(sample: Sample, concept: Hypothesis) -> Sample:
    """Keep the sample's points and their masses, and give them the concept's labels."""
    return Sample.of(sample.points, concept(sample.points), sample.zeros + sample.ones)


def draw_and_fit(problem: Problem, learner: Any, m: int, streams: Streams) -> Fit:
    """Fit the polynomial learner, in place, on m fresh examples."""
    examples = problem.examples(m, streams["sample"])
    sample = Sample.of(examples.X, examples.y, examples.counts)
    draws = None
    if learner.threshold == "sampled":
        draws = learner.set_params(random_state=streams["learner"]).draws
    fit_merged(learner, sample)
    values = learner.polynomial_(sample.points)
    return Fit(sample, values, learner.objective_, examples.error(learner.predict), draws)


def worst_sample(config: Config, measure: Callable[[Fit, float], Metrics], by: str) -> Metrics:
    """Call `measure(fit, mu)` in each trial, and return the metrics whose `by` is the highest."""
    setting, streams = l1_setting(config), Streams(config)
    problem, m = setting.problem(config), sample_size(config, setting)
    best = best_concept(problem, opt_time_limit(config))

    def trial() -> Metrics:
        fit = draw_and_fit(problem, setting.learner, m, streams)
        mu = fit.error_of(best)
        return {"mu": mu, "loss": fit.loss, **measure(fit, mu)}

    worst = max(run_trials(config, trial), key=lambda each: (round(each[by], 9), each["mu"]))
    return {**worst, "premises_met": float(basis_holds_class(setting)), "examples": m}


def best_concept(problem: Problem, time_limit: float | None) -> Hypothesis:
    """Find the paper's f. Its proofs hold for any concept, so a search cut short does no harm."""
    if problem.is_member and (problem.flips.at_most_half or problem.known_opt is not None):
        return problem.concept
    if problem.population is None:
        raise InputError("the best concept can be found only if all inputs can be enumerated")
    return problem.concept_class.optimum_on(problem.population, Budget(time_limit)).concept
