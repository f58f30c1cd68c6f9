"""A user's file as bits, and its split into rows to fit and rows to test."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

from polyreg.checks import number_between
from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.io.columns import Column
from polyreg.io.encoding import Encoding
from polyreg.io.examples import Choice, Examples, Source
from polyreg.io.values import listed
from polyreg.suite.job import Config
from polyreg.suite.setting import stream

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


def _columns(examples: Examples, encoding: Encoding) -> list[Column]:
    columns = {column.name: column for column in examples.features}
    return [columns[feature.name] for feature in encoding.features]


def dataset_of(config: Config) -> Dataset:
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
