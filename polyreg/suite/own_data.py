"""The runner for `data=FILE`: fit a learner to a user's examples, and test it on held-out rows."""

from time import perf_counter
from typing import Any

import numpy as np
from scipy.stats import binomtest

from polyreg.concepts.polynomials import BooleanPolynomials
from polyreg.cube.keys import point_keys
from polyreg.errors import InputError
from polyreg.io.hypotheses import Hypothesis, ThresholdedPolynomial, hypothesis_of
from polyreg.learners.base import BitClassifier
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite.dataset import Rows, dataset_of
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning import checked_predict, seeded
from polyreg.suite.setting import learner_of, stream

DEFAULT_DEGREE = 2


def check(config: Config) -> None:
    """Refuse a config that cannot run. A sweep calls this on all jobs before it starts any."""
    data = dataset_of(config)
    learner_for(config, len(data.encoding.bits))
    data.split(config)


def run(config: Config) -> Metrics:
    data = dataset_of(config)
    learner = learner_for(config, len(data.encoding.bits))
    training, test, _ = data.split(config)
    return fit_and_test(learner, training, test)


def learner_for(config: Config, n: int) -> Any:
    """With no concept to take a degree from, `learner.degree=auto` aims at DEFAULT_DEGREE."""
    node = config["learner"]
    learner = learner_of(node, BooleanPolynomials(DEFAULT_DEGREE), n, config["epsilon"])
    if not hasattr(learner, "fit"):
        raise InputError(f"learner: {node['_target_']} does not learn from a file of examples")
    return seeded(learner, stream(config, "learner"))


def fit_and_test(learner: Any, training: Rows, test: Rows) -> dict[str, float]:
    """The interval is Clopper and Pearson's, at 95%. The baseline is training's commoner label."""
    started = perf_counter()
    learner.fit(*training)
    seconds = perf_counter() - started
    is_wrong = np.not_equal(checked_predict(learner)(test[0]), test[1])
    is_new = ~np.isin(point_keys(test[0]), point_keys(training[0]))
    mistakes = int(is_wrong.sum())
    interval = binomtest(mistakes, len(test[1])).proportion_ci()
    majority = training[1].mean() >= 0.5
    return {
        "test_error": mistakes / len(test[1]),
        "test_error_lower": float(interval.low),
        "test_error_upper": float(interval.high),
        "baseline_error": float(np.mean(test[1] != majority)),
        "train_error": float(np.mean(checked_predict(learner)(training[0]) != training[1])),
        "fit_seconds": seconds,
        "train_baseline_error": float(np.mean(training[1] != majority)),
        "examples": len(training[1]),
        "test_examples": len(test[1]),
        "new_examples": int(is_new.sum()),
        **({"new_error": float(is_wrong[is_new].mean())} if is_new.any() else {}),
        "bits": training[0].shape[1],
        **(learner.measurements() if isinstance(learner, BitClassifier) else {}),
    }


def hypothesis(learner: BitClassifier) -> Hypothesis:
    """Plain data that predicts exactly what the fitted learner does."""
    if hasattr(learner, "chosen_"):  # a wrapper
        return hypothesis(learner.chosen_)
    if hasattr(learner, "polynomial_"):
        threshold = getattr(learner, "threshold_", 0.5)
        return ThresholdedPolynomial.of(learner.polynomial_.of_bits, threshold, ACCURACY)
    return hypothesis_of(getattr(learner, "model_", learner))
