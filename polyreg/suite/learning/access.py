"""The two access models in which a learner can meet a problem: random examples, and queries."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import ceil
from time import perf_counter
from typing import Any

import numpy as np

from polyreg.checks import whole_number
from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.learners.common.classifier import BitClassifier
from polyreg.learners.queries.common.learner import QueryLearner
from polyreg.problems.estimate import Estimate
from polyreg.problems.examples import MAX_EXAMPLES, Examples, check_sample_size
from polyreg.problems.noise import OutlierNoise
from polyreg.problems.opt import compute_opt
from polyreg.problems.persistent_noise import with_persistent_noise
from polyreg.problems.problem import Problem
from polyreg.suite.draws import opt_time_limit
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.fitting import checked_predict
from polyreg.suite.learning.guarantees import Guarantee, guarantee
from polyreg.suite.learning.least_examples import MAX_SIZE, MIN_SIZE, least_examples
from polyreg.suite.learning.trials import Trial, trial_count
from polyreg.suite.setting import Setting
from polyreg.suite.streams import Streams, stream

Series = Callable[["Access"], Iterator[Trial]]  # starts an endless series of independent trials


@dataclass(frozen=True)
class RandomExamples:
    """The access model in which the learner gets m independent examples."""

    config: Config
    setting: Setting

    @cached_property
    def m(self) -> int:
        """The sample size. For `m=theory` it is the one in the learner's theorem."""
        m, learner = self.config["m"], self.setting.learner
        if m == "least":
            return MIN_SIZE  # where its search starts
        if m == "theory" and (m := guarantee(learner, self.setting).examples) is None:
            raise InputError("m=theory: no theorem gives this learner a sample size; give a number")
        return whole_number("m", m, 1, getattr(learner, "max_examples", MAX_EXAMPLES))

    def check(self) -> None:
        """Refuse a sample that is too large for the learner, or to hold in memory."""
        setting, m = self.setting, self.m
        support_size = setting.marginal.support_size
        takes_counts = isinstance(setting.learner, BitClassifier)
        if takes_counts:
            setting.learner.check(setting.n, rows=min(m, support_size or m))
        if support_size is None or not takes_counts:
            check_sample_size(m, setting.n)
        if self.config["m"] == "least" and trial_count(self.config) * setting.delta < 1 - 1e-9:
            raise InputError(
                f"m=least needs trials={ceil(1 / setting.delta)} or more to see a failure rate of "
                f"delta={setting.delta:g}"
            )

    def run_trials(self, series: Series, bound: Estimate) -> tuple["Access", list[Trial]]:
        """Return the trials to log, and the access that they had. `m=least` tries many sizes."""
        count = trial_count(self.config)
        if self.config["m"] != "least":
            return self, list(islice(series(self), count))
        delta, most = self.setting.delta, self._most_examples()
        m, trials = least_examples(lambda m: series(self.with_size(m)), bound, count, delta, most)
        return self.with_size(m), trials

    def memory(self) -> int:
        """Estimate the bytes that the sample and one fit take at their peak."""
        if self.config["m"] == "least":  # its search may go that far
            return self.with_size(self._most_examples()).memory()
        setting, learner = self.setting, self.setting.learner
        if not isinstance(learner, BitClassifier):
            return 9 * self.m * setting.n  # a byte and a float for each bit
        rows = min(self.m, setting.marginal.support_size or self.m)
        return 2 * rows * setting.n + learner.memory(setting.n, rows)

    def with_size(self, m: int) -> "RandomExamples":
        return replace(self, config={**self.config, "m": m})

    def _most_examples(self) -> int:
        """Return the largest power of 2, up to MAX_SIZE, that the learner and the memory allow."""
        for exponent in range(MAX_SIZE.bit_length() - 1, MIN_SIZE.bit_length() - 1, -1):
            with suppress(InputError):
                self.with_size(2**exponent).check()
                return int(2**exponent)
        return MIN_SIZE

    def problem_and_opt(self) -> tuple[Problem, Estimate]:
        return self.setting.problem(self.config), self.setting.opt(self.config)

    def fit(self, learner: Any, problem: Problem, streams: Streams) -> tuple[Examples, Metrics]:
        """Fit on a new sample, and return it with the fit's measurements."""
        examples = problem.examples(self.m, streams["sample"])
        arguments = fit_arguments(learner, examples, streams["order"])
        started = perf_counter()
        learner.fit(*arguments)
        return examples, {
            "fit_seconds": perf_counter() - started,
            "train_error": examples.error(checked_predict(learner)),
            **(learner.measurements() if isinstance(learner, BitClassifier) else {}),
        }

    def satisfies(self, promise: Guarantee) -> bool:
        """Return whether this run meets the premises of the guarantee."""
        setting = self.setting
        # With outliers among them, the inputs that the learner sees are no longer uniform.
        has_outliers = isinstance(setting.noise, OutlierNoise) and not setting.has_clean_labels
        needs_uniform = getattr(setting.learner, "needs_uniform", False)
        return promise.covers(self.m) and not (has_outliers and needs_uniform)

    def metrics(self) -> Metrics:
        return {"examples": self.m}


@dataclass(frozen=True)
class MembershipQueries:
    """The access model in which the learner can ask for the label of any point."""

    config: Config
    setting: Setting

    def check(self) -> None:
        if (m := self.config["m"]) in ("theory", "least"):
            raise InputError(f"m={m}: a learner from queries ignores m, and asks for what it needs")
        if isinstance(self.setting.noise, OutlierNoise):
            raise InputError("noise: outliers replace examples, and this learner asks queries")
        self.setting.learner.check(self.setting.n)

    def memory(self) -> int:
        return 0

    def run_trials(self, series: Series, bound: Estimate) -> tuple["Access", list[Trial]]:
        return self, list(islice(series(self), trial_count(self.config)))

    def problem_and_opt(self) -> tuple[Problem, Estimate]:
        """Fix each point's noisy label, so that answers repeat. This changes opt too."""
        config, noisy = self.config, self.setting.problem(self.config)
        problem = with_persistent_noise(noisy, stream(config, "sample"))
        if problem is noisy:
            return problem, self.setting.opt(config)
        return problem, compute_opt(problem, stream(config, "opt"), opt_time_limit(config))

    def fit(self, learner: Any, problem: Problem, streams: Streams) -> tuple[None, Metrics]:
        def label(points: Bits) -> Bits:
            return problem.probability_of_one(points).astype("uint8")

        started = perf_counter()
        learner.fit_oracle(label, problem.n)
        return None, {"fit_seconds": perf_counter() - started, **learner.measurements()}

    def satisfies(self, promise: Guarantee) -> bool:
        return promise.covers(0)

    def metrics(self) -> Metrics:
        return {}


Access = RandomExamples | MembershipQueries


def fit_arguments(learner: Any, examples: Examples, rng: np.random.Generator) -> tuple[Any, ...]:
    """Prepare a fit on examples. polyreg's learners get counts, and others get repeated rows."""
    if not isinstance(learner, BitClassifier):
        return examples.shuffled_rows(rng)
    learner.set_default_repeats(independent=True)  # equal rows were drawn independently
    return examples.X, examples.y, examples.counts


def access_of(config: Config, setting: Setting) -> Access:
    """Choose the access model that the setting's learner needs."""
    asks_queries = isinstance(setting.learner, QueryLearner)
    return (MembershipQueries if asks_queries else RandomExamples)(config, setting)
