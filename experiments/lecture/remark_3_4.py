"""Remark 3.4: the size need not be known. Try 1, 2, 4, ... and check."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.concepts.dnf import DNF, DNFs
from polyreg.cube.bits import Bits, all_points
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.lookup import LookupClassifier
from polyreg.plotting.curves import plot_bound, plot_curve, plot_hline, set_log_scale
from polyreg.plotting.style import make_panels
from polyreg.problems.estimate import Estimate
from polyreg.suite import learning
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import judge_failure_rate
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.guarantees import Guarantee, guarantee
from polyreg.suite.learning.trials import Trial, count_failures, mean_metrics, run_trials
from polyreg.suite.setting import Setting
from polyreg.suite.streams import stream

SIZE = "concept.terms"
MAX_BITS = 12
MAX_OVERHEAD = 4  # the guesses end below 2s, so they sum to less than 4s


def _dnf_of_points(points: Bits) -> DNF:
    return DNF(tuple(tuple(enumerate(point)) for point in points.tolist()))


class IsolatedPoints(DNFs):
    """Formulas that are true on `terms` points of even parity. No smaller DNF computes one."""

    def sample(self, n: int, rng: np.random.Generator) -> DNF:
        cube = all_points(n)
        return _dnf_of_points(rng.permutation(cube[cube.sum(axis=1) % 2 == 0])[: self.terms])

    def check(self, n: int) -> None:
        if n > MAX_BITS or self.terms > 2 ** (n - 1):
            raise InputError(f"isolated points need n <= {MAX_BITS} and at most 2^(n-1) terms")


class PointCover(LookupClassifier):
    """A learner that needs the whole size: it makes one pass over the sample for each term."""

    def __init__(self, terms: int = 1) -> None:
        self.terms = terms

    def _fit(self, sample: Sample) -> None:
        uncovered, chosen = sample.ones.copy(), []
        for _ in range(self.terms):
            if uncovered[row := uncovered.argmax()]:
                chosen.append(row)
                uncovered[row] = 0
        self.model_ = _dnf_of_points(sample.points[chosen])
        self.work_ = self.terms * len(sample)

    def measurements(self) -> dict[str, float]:
        return {"work": self.work_}

    def guarantee(self, setting: Setting) -> Guarantee:
        table, concepts = guarantee(LookupClassifier(), setting), setting.concept_class
        is_large_enough = isinstance(concepts, IsolatedPoints) and concepts.terms <= self.terms
        return Guarantee(examples=table.examples, applies=table.applies and is_large_enough)


def check(config: Config) -> None:
    learning.check(config)
    if not isinstance(getattr(Setting.of(config).learner, "base", None), PointCover):
        raise InputError("this claim counts the steps of PointCover, so keep its learner.base")
    if "terms" not in config["concept"] or config["learner"].get("parameter") != "terms":
        raise InputError("this claim needs a concept with terms, and a learner that doubles them")


def run(config: Config) -> Metrics:
    """Call the general runner on a new formula in each trial, and check the guess and the work."""
    rng, size = stream(config, "concept"), config["concept"]["terms"]
    informed_work = size * 2 ** config["n"]  # of one fit that is told the size

    def trial() -> Trial:
        one = learning.run({**config, "seed": int(rng.integers(2**32)), "trials": 1})
        metrics = {name: one[name] for name in ("guess", "examples", "premises_met")}
        metrics["overhead"] = one["work"] / informed_work
        over_limit = one["guess"] >= 2 * size or metrics["overhead"] >= MAX_OVERHEAD
        return Trial(Estimate.exactly(one["true_error"]), metrics, broke_a_promise=over_limit)

    trials = run_trials(config, trial)
    return {
        **mean_metrics(trials),
        **count_failures(trials, Estimate.exactly(config["epsilon"])),
        "largest_guess": max(each.metrics["guess"] for each in trials),
        "largest_overhead": max(each.metrics["overhead"] for each in trials),
    }


def judge(runs: pd.DataFrame) -> Finding:
    fails_if = f"it errs more than ε, guesses 2s or more, or takes {MAX_OVERHEAD} times the steps"
    verdict, summary = judge_failure_rate(runs, fails_if)
    summary += (
        f" The largest guess was {(runs.largest_guess / runs[SIZE]).max():.2f} times s. Not "
        f"knowing s multiplied the steps by at most {runs.largest_overhead.max():.2f}."
    )
    return Finding(verdict, summary)


def figure(runs: pd.DataFrame) -> Figure:
    fig, ((guesses, work),) = make_panels(1, 2)
    sizes = runs[SIZE].sort_values()
    plot_bound(guesses, sizes, 2 * sizes, "2s")
    plot_bound(guesses, sizes, sizes, "s", series=1)
    plot_curve(guesses, runs, SIZE, "largest_guess", label="measured")
    guesses.set_ylabel("final guess")
    plot_hline(work, MAX_OVERHEAD, "limit")
    plot_curve(work, runs, SIZE, "largest_overhead", label="measured")
    work.set(ylabel="steps, relative to knowing s", ylim=(0, None))
    for axes, scales in ((guesses, "xy"), (work, "x")):
        axes.set_xlabel("hidden number of terms s")
        set_log_scale(axes, scales)
        axes.legend(loc="lower right")
    return fig


CLAIM = Claim(
    title="Remark 3.4: the size need not be known",
    statement="Run a learner with the sizes 1, 2, 4, … and check each hypothesis on fresh "
    "examples. With probability 1 − δ this stops at a guess below 2s, with error at most ε. If "
    "the learner's steps are proportional to the size that it is told, all guesses together take "
    "less than 4 times the steps of one run that knows s.",
    method="The problem is built to make the limits tight. A target is true on s isolated points, "
    "and ε is less than the mass of one point. The learner writes down as many positive points as "
    "it is told to, with one pass over the sample for each, so no guess below s can pass. A "
    "hypothesis passes if its test error is at most 3ε/4. True errors are exact.",
    judge=judge,
    figure=figure,
    caption="The largest final guess and the largest total of steps, over the trials. Both come "
    "near their limits when s is just above a power of 2.",
    notes=(
        "The check needs clean labels. With noise the best error is unknown, and so is the point "
        "at which to stop.",
        "The factor 4 is for linear time. For time s^a it is below 2^(a+1). The steps of the check "
        "are not counted, and all guesses share one training set and one test set.",
    ),
)
