"""The runner for `data=FILE`: fit a learner to a user's examples, and test it on held-out rows."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from time import perf_counter
from typing import Any, Self

import numpy as np
from scipy.stats import binomtest

from polyreg.checks import number_between
from polyreg.concepts.polynomials import BooleanPolynomials
from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.io.encoding import Encoding, near_duplicates
from polyreg.io.examples import Choice, Examples, Source
from polyreg.io.hypotheses import Hypothesis, ThresholdedPolynomial, hypothesis_of
from polyreg.learners.base import BitClassifier
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning import checked_predict, seeded
from polyreg.suite.setting import learner_of, stream

DEFAULT_DEGREE = 2
Rows = tuple[Bits, Bits]  # points and their labels


@dataclass(frozen=True)
class Dataset:
    encoding: Encoding
    rows: Rows
    notes: list[str]

    @classmethod
    def read(cls, source: Source, label: Choice | None, drop: tuple[Choice, ...]) -> Self:
        examples = Examples.read(source, label, drop)
        table, encoding = examples.table, Encoding.of(examples)
        columns = {column.name: column for column in examples.features}
        points, _ = encoding.points(table, [columns[each.name] for each in encoding.features])
        notes = [*table.notes, *near_duplicates(table, examples.features)]
        return cls(encoding, (points, encoding.labels(table, examples.label)), notes)

    def split(self, config: Config) -> tuple[Rows, Rows]:
        """Rows to fit and rows to test. Two learners at one seed get the same ones."""
        points, labels = self.rows
        share = number_between("holdout", config["holdout"], strictly=True)
        held = min(max(1, round(share * len(labels))), len(labels) - 1)
        is_held = stream(config, "sample").permutation(len(labels)) < held
        return (points[~is_held], labels[~is_held]), (points[is_held], labels[is_held])


def check(config: Config) -> None:
    """Refuse a config that cannot run. A sweep calls this on all jobs before it starts any."""
    training, _ = _dataset(config).split(config)
    learner_for(config, training[0].shape[1])


def run(config: Config) -> Metrics:
    training, test = _dataset(config).split(config)
    return fit_and_test(learner_for(config, training[0].shape[1]), training, test)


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
    mistakes = int(np.count_nonzero(checked_predict(learner)(test[0]) != test[1]))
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


def _dataset(config: Config) -> Dataset:
    drop = config["drop"] if isinstance(config["drop"], list) else [config["drop"]]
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
