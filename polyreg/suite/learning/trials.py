"""The trials of a run, and the one rule that says whether a trial failed.

A runner writes one trial as a function, and `run_trials` repeats it. The other functions here turn
the trials into the run's metrics.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import TypeVar

from polyreg.checks import whole_number
from polyreg.problems.estimate import Estimate
from polyreg.search.optimum import ROUNDING
from polyreg.suite.job import Config, Metrics

MAX_TRIALS = 10**6

T = TypeVar("T")


@dataclass(frozen=True)
class Trial:
    """The outcome of one fit of a learner on fresh random numbers.

    Attributes
    ----------
    error : Estimate
        The quantity that the theorem bounds, usually the true error of the hypothesis.
    metrics : mapping of str to float
        Other measurements. Every trial of a run has the same names.
    broke_a_promise : bool
        Whether another part of the statement failed, such as a limit on the hypothesis's size.
    is_covered : bool
        Whether the theorem applies. If not, a large error leaves the trial undecided.
    """

    error: Estimate
    metrics: Metrics = field(default_factory=dict)
    broke_a_promise: bool = False
    is_covered: bool = True

    def fails(self, bound: Estimate) -> bool | None:
        """Return whether the error exceeds the bound, or None if their intervals leave it open."""
        if self.broke_a_promise or (self.is_covered and self.error.low > bound.high + ROUNDING):
            return True
        return False if self.error.high <= bound.low + ROUNDING else None


def trial_count(config: Config) -> int:
    return whole_number("trials", config["trials"], 1, MAX_TRIALS)


def run_trials(config: Config, trial: Callable[[], T]) -> list[T]:
    """Call `trial` as often as the config's `trials` says, and list what it returns."""
    return [trial() for _ in range(trial_count(config))]


def mean_metrics(trials: Sequence[Trial]) -> dict[str, float]:
    """Average each metric and the true error over the trials, and give the worst true error."""
    rows = [{**trial.metrics, "true_error": trial.error.value} for trial in trials]
    if not all(trial.error.is_exact for trial in trials):
        for row, trial in zip(rows, trials, strict=True):
            row |= {"true_error_lower": trial.error.low, "true_error_upper": trial.error.high}
    means = {name: fmean(row[name] for row in rows) for name in rows[0]}
    return {**means, "worst_true_error": max(trial.error.value for trial in trials)}


def count_failures(trials: Sequence[Trial], bound: Estimate) -> dict[str, float]:
    """Count the trials that surely fail, and those that are undecided."""
    verdicts = [trial.fails(bound) for trial in trials]
    return {"failures": verdicts.count(True), "undecided": verdicts.count(None)}


def error_bound(opt: Estimate, factor: int, epsilon: float) -> Estimate:
    """Return `factor` * opt + `epsilon`, which is an interval if opt is."""
    return Estimate(*(factor * each + epsilon for each in (opt.value, opt.low, opt.high)))


def opt_metrics(opt: Estimate, bound: Estimate) -> dict[str, float]:
    """Give opt's bracket, with opt and the bound if it is exact, and else the bound's bracket."""
    exact = {"opt": opt.value, "bound": bound.value}
    bracket = {"bound_lower": bound.low, "bound_upper": bound.high}
    return {"opt_lower": opt.low, "opt_upper": opt.high, **(exact if opt.is_exact else bracket)}


def against_bound(trials: Sequence[Trial], opt: Estimate, bound: Estimate) -> dict[str, float]:
    """Count the failures against the bound, and give the excess error if opt is exact."""
    metrics = count_failures(trials, bound)
    if opt.is_exact:
        metrics["excess_error"] = fmean(trial.error.value for trial in trials) - opt.value
    if not metrics["undecided"]:
        metrics["within_bound"] = (len(trials) - metrics["failures"]) / len(trials)
    return metrics
