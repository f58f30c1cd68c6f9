"""The runner of section 4's table: does a learner reach error epsilon within its limit on cost?"""

import numpy as np

from polyreg.checks import one_of, whole_number
from polyreg.concepts.base import Hypothesis
from polyreg.cube.bits import Bits, random_points
from polyreg.errors import InputError
from polyreg.learners.common.search import ConceptClassifier
from polyreg.learners.queries.common.learner import QueryLearner
from polyreg.problems.estimate import Estimate
from polyreg.problems.examples import check_sample_size
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.fitting import seeded
from polyreg.suite.learning.guarantees import guarantee
from polyreg.suite.learning.trials import (
    Trial,
    count_failures,
    mean_metrics,
    run_trials,
    trial_count,
)
from polyreg.suite.setting import Setting
from polyreg.suite.streams import Streams

from .limits import cost_limits

EXAMPLES = 3_000  # the statements speak of samples of at least this size
TEST_POINTS = 20_000


def check(config: Config) -> None:
    setting = Setting.of(config)
    trial_count(config)
    cost_limits(setting)
    one_of("masked", config.get("masked", False), (False, True))
    if not setting.is_uniform_and_realisable:
        raise InputError("the lecture's table needs marginal=uniform, noise=none and no target")
    if not isinstance(setting.learner, QueryLearner | ConceptClassifier):
        raise InputError("the lecture's table needs a learner that counts its steps or queries")
    setting.learner.check(setting.n)
    check_sample_size(whole_number("m", config["m"], 1), setting.n)


def run(config: Config) -> Metrics:
    """Draw a new target in each trial, and fit once. A fit that costs too much fails."""
    setting, streams = Setting.of(config), Streams(config)
    n, m, asks_queries = setting.n, int(config["m"]), isinstance(setting.learner, QueryLearner)
    limit = cost_limits(setting)["queries" if asks_queries else "steps"]

    def trial() -> Trial:
        target: Hypothesis = setting.concept_class.sample(n, streams["concept"])
        if config.get("masked"):
            target = with_random_parity(target, n, streams["noise"])
        learner = seeded(setting.learner, streams["learner"])
        if asks_queries:
            learner.fit_oracle(target, n)
            cost, examples = learner.queries_, learner.examples_
        else:
            points = random_points(m, n, streams["sample"])
            cost, examples = learner.fit(points, target(points)).measurements()["work"], m
        test = random_points(TEST_POINTS, n, streams["test"])
        labels = np.asarray(target(test))
        error = Estimate.of_mean(float(np.mean(learner.predict(test) != labels)), TEST_POINTS)
        constant_error = min(labels.mean(), 1 - labels.mean())
        metrics = {"cost": cost, "examples": examples, "baseline_error": constant_error}
        return Trial(error, metrics, broke_a_promise=cost > limit)

    trials = run_trials(config, trial)
    is_covered = guarantee(setting.learner, setting).applies and (asks_queries or m >= EXAMPLES)
    return {
        **mean_metrics(trials),
        **count_failures(trials, Estimate.exactly(setting.epsilon)),
        "worst_cost": max(each.metrics["cost"] for each in trials),
        "cost_limit": limit,
        "asks_queries": float(asks_queries),
        "premises_met": float(is_covered),
    }


def with_random_parity(target: Hypothesis, n: int, rng: np.random.Generator) -> Hypothesis:
    """XOR the target with the parity of n/2 bits, which moves its coefficients to long sets."""
    variables = rng.choice(n, n // 2, replace=False)

    def masked(points: Bits) -> Bits:
        labels: Bits = target(points) ^ np.bitwise_xor.reduce(points[:, variables], axis=1)
        return labels

    return masked
