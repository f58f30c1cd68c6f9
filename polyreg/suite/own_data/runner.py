"""The runner for `data=FILE`: fit a learner to a user's examples, and test it on held-out rows."""

from collections.abc import Callable
from contextvars import ContextVar
from time import perf_counter
from typing import Any

import numpy as np
from scipy.stats import beta
from sklearn.metrics import roc_auc_score
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

from polyreg.checks import one_of
from polyreg.concepts.polynomials import BooleanPolynomials
from polyreg.cube.bits import Bits, Floats
from polyreg.errors import InputError
from polyreg.io.encoding.encoding import Encoding
from polyreg.learners.auto import AutoClassifier
from polyreg.learners.common.classifier import BitClassifier
from polyreg.models.hypotheses import saved_form
from polyreg.models.model import Model
from polyreg.models.polynomial import ThresholdedPolynomial
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite.job import Config
from polyreg.suite.learning.fitting import checked_predict, seeded
from polyreg.suite.own_data.dataset import Rows, Split, holdout_share, load_dataset, load_split
from polyreg.suite.setting import learner_of
from polyreg.suite.streams import stream

DEFAULT_DEGREE = 2
PROBLEM_KEYS = ("concept", "target", "marginal", "noise", "n", "m", "trials", "opt_time_limit")
# `polyreg fit` sets this to a function that shows the steps of a fit.
PROGRESS: ContextVar[Callable[[str], object] | None] = ContextVar("progress", default=None)


class FitResult(dict[str, float]):
    """The metrics of a run. For `polyreg fit`, they also carry the fitted learner and notes."""

    def __init__(self, metrics: dict[str, float], learner: Any, notes: list[str]) -> None:
        super().__init__(metrics)
        self.learner = learner
        self.notes = notes  # on the test rows


def effective_config(config: Config) -> dict[str, Any]:
    """Leave out the keys that describe a drawn problem."""
    return {key: value for key, value in config.items() if key not in PROBLEM_KEYS}


def check(config: Config) -> None:
    """Refuse a config that cannot run. A sweep calls this on all jobs before it starts any."""
    if config.get("test") is not None and config["holdout"] is not None:
        raise InputError("choose either --test or --holdout (in polyreg run, test= or holdout=)")
    one_of("balanced", config["balanced"], (None, False, True))
    learner = build_learner(config)
    if config["balanced"] and not has_fit_parameter(learner, "sample_weight"):
        raise InputError(f"balanced: a {type(learner).__name__} takes no weights")
    if config.get("test") is None:
        holdout_share(config)
    else:
        load_split(config)


def run(config: Config) -> FitResult:
    """Fit the learner on the training rows, and measure it on the others."""
    return fit_and_test(build_learner(config), load_split(config), bool(config["balanced"]))


def build_learner(config: Config) -> Any:
    """Build the seeded learner. A file has no concept, so `degree=auto` aims at DEFAULT_DEGREE."""
    node, n = config["learner"], len(load_dataset(config).encoding.bits)
    learner = learner_of(node, BooleanPolynomials(DEFAULT_DEGREE), n, config["epsilon"])
    if not hasattr(learner, "fit"):
        raise InputError(f"learner: {node['_target_']} does not learn from a file of examples")
    if isinstance(learner, AutoClassifier) and "max_terms" not in node:
        learner.set_params(max_terms="auto")  # a model of a file is meant to be read
    return seeded(learner, stream(config, "learner"))


def fit(learner: Any, rows: Rows, balanced: bool) -> Any:
    """Fit a learner. If `balanced`, the two labels get the same total weight."""
    if isinstance(learner, AutoClassifier):
        learner.set_params(progress=PROGRESS.get())
        return (learner.set_params(class_weight="balanced") if balanced else learner).fit(*rows)
    if balanced:
        return learner.fit(*rows, sample_weight=compute_sample_weight("balanced", rows[1]))
    return learner.fit(*rows)


def fit_and_test(learner: Any, split: Split, balanced: bool = False) -> FitResult:
    """Fit a learner, and measure its errors beside those of always giving the commoner label."""
    training, test, is_ours = split.training, split.test, isinstance(learner, BitClassifier)
    if is_ours and split.independent_repeats is not None:
        learner.set_default_repeats(independent=split.independent_repeats)
    started = perf_counter()
    fit(learner, training, balanced)
    seconds = perf_counter() - started
    # On a value that training lacked, only the printed model says what the prediction is.
    model = to_model(learner, split.encoding) if is_ours and split.encoding else None
    predict = model.hypothesis.predict if model else checked_predict(learner)
    notes = list(split.notes)
    if file := split.test_file:  # a learner that has no printed model may read any column
        notes += file.check(model.used_features() if model else set(file.encoding.features))
    is_wrong, is_new = np.not_equal(predict(test[0]), test[1]), split.is_new
    error = float(is_wrong.mean())
    lower, upper = error_interval(error, split.effective_size)
    majority = training[1].mean() >= 0.5
    metrics = {
        "test_error": error,
        "test_error_lower": lower,
        "test_error_upper": upper,
        "baseline_error": float(np.mean(test[1] != majority)),
        "train_error": float(np.mean(predict(training[0]) != training[1])),
        "fit_seconds": seconds,
        "train_baseline_error": float(np.mean(training[1] != majority)),
        "examples": len(training[1]),
        "test_examples": len(test[1]),
        "new_examples": int(is_new.sum()),
        **({"new_error": float(is_wrong[is_new].mean())} if is_new.any() else {}),
        **{f"test_error_{y}": float(is_wrong[test[1] == y].mean()) for y in np.unique(test[1])},
        **({"test_auc": auc(test[1], _scores(learner, test[0]))} if np.ptp(test[1]) else {}),
        "bits": training[0].shape[1],
        **(learner.measurements() if is_ours else {}),
    }
    return FitResult(metrics, learner, notes)


def auc(labels: Bits, scores: Floats) -> float:
    """Return the chance that a row of class 1 scores above one of class 0. A tie counts half."""
    return float(roc_auc_score(labels, scores))


def _scores(learner: Any, points: Bits) -> Floats:
    """Return the finest ranking of the points that a learner offers."""
    if hasattr(learner, "predict_proba"):
        return np.asarray(learner.predict_proba(points))[:, -1]
    return np.asarray(getattr(learner, "decision_function", learner.predict)(points))


def error_interval(error: float, size: float) -> tuple[float, float]:
    """Return Clopper and Pearson's 95% confidence interval for an error measured on `size` rows.

    The size may be an effective sample size, as in Korn and Graubard (1998).
    """
    wrong, right = error * size, (1 - error) * size
    lower = beta.ppf(0.025, wrong, right + 1) if wrong else 0
    upper = beta.ppf(0.975, wrong + 1, right) if right else 1
    return float(lower), float(upper)


def to_model(learner: Any, encoding: Encoding) -> Model | None:
    """Return a fitted learner's model as it is printed and saved, or None if it has none."""
    while hasattr(learner, "chosen_"):  # a wrapper predicts with the learner that it chose
        learner = learner.chosen_
    if hasattr(learner, "polynomial_"):
        threshold = getattr(learner, "threshold_", 0.5)
        exact = ThresholdedPolynomial.of(learner.polynomial_.of_bits, threshold, ACCURACY)
        return Model(encoding, exact.simplified(encoding).rounded())
    hypothesis = saved_form(getattr(learner, "model_", learner))
    return Model(encoding, hypothesis) if hypothesis else None
