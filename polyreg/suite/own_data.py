"""The runner for `data=FILE`: fit a learner to a user's examples, and test it on held-out rows."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from time import perf_counter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from polyreg.checks import number_between
from polyreg.concepts.polynomials import BooleanPolynomials
from polyreg.cube.bits import Bits, pack
from polyreg.errors import InputError
from polyreg.io.columns import Column
from polyreg.io.encoding import Encoding
from polyreg.io.examples import Choice, Examples, Source
from polyreg.io.hypotheses import Hypothesis, ThresholdedPolynomial, hypothesis_of
from polyreg.io.values import listed
from polyreg.learners.base import BitClassifier
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning import checked_predict, seeded
from polyreg.suite.setting import learner_of, stream

DEFAULT_DEGREE = 2
DEFAULT_HOLDOUT = 0.2
NUMBERED_BITS = {"basis", "collection"}  # a learner with such a key needs the whole file's bits
Rows = tuple[Bits, Bits]  # points and their labels


@dataclass(frozen=True)
class Dataset:
    examples: Examples
    encoding: Encoding
    rows: Rows

    @classmethod
    def read(cls, source: Source, label: Choice | None, drop: tuple[Choice, ...]) -> Self:
        examples = Examples.read(source, label, drop)
        table, encoding = examples.table, Encoding.of(examples)
        points = encoding.points(table, _columns(examples, encoding))
        return cls(examples, encoding, (points, encoding.labels(table, examples.label)))

    def split(self, config: Config) -> tuple[Rows, Rows, list[str]]:
        """Rows to fit, rows to test, and notes. Two learners at one seed get the same rows.

        Both are encoded as the first teach, so the test meets unseen values as `predict` will.
        """
        (points, labels), table, encoding = self.rows, self.examples.table, self.encoding
        share = DEFAULT_HOLDOUT if config["holdout"] is None else config["holdout"]
        count = round(number_between("holdout", share, strictly=True) * len(labels))
        count = min(max(1, count), len(labels) - 1)
        is_held = stream(config, "sample").permutation(len(labels)) < count
        if not NUMBERED_BITS & config["learner"].keys():
            encoding = encoding.learnt_from(_columns(self.examples, encoding), ~is_held)
        notes, learnt = [], set(encoding.features)
        if names := [each.name for each in self.encoding.features if each not in learnt]:
            points = encoding.points(table, _columns(self.examples, encoding))
            notes = [f"{table.source}: only held-out rows have some values of {listed(names)}"]
        return (points[~is_held], labels[~is_held]), (points[is_held], labels[is_held]), notes


def check(config: Config) -> None:
    """Refuse a config that cannot run. A sweep calls this on all jobs before it starts any."""
    data = _dataset(config)
    learner_for(config, len(data.encoding.bits))
    data.split(config)


def run(config: Config) -> Metrics:
    data = _dataset(config)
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
    is_new = ~np.isin(_keys(test[0]), _keys(training[0]))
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


def _columns(examples: Examples, encoding: Encoding) -> list[Column]:
    columns = {column.name: column for column in examples.features}
    return [columns[feature.name] for feature in encoding.features]


def _keys(points: Bits) -> NDArray[Any]:
    """One scalar for each point."""
    words = pack(points)
    return words.ravel() if words.shape[1] == 1 else words.view(f"V{words[0].nbytes}").ravel()


def _dataset(config: Config) -> Dataset:
    drop = [] if config["drop"] is None else config["drop"]
    drop = drop if isinstance(drop, list) else [drop]
    if not isinstance(config["header"], bool | None):
        raise InputError(f"header must be true, false or null, not {config['header']!r}")
    source = Source(Path(str(config["data"])), config["header"], config["sheet"])
    return _remembered(source, config["label"], tuple(drop), source.path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _remembered(
    source: Source, label: Choice | None, drop: tuple[Choice, ...], _modified: int
) -> Dataset:
    """A worker reads the file once for all of its jobs."""
    return Dataset.read(source, label, drop)
