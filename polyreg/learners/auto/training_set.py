"""The examples that the methods learn from: subsampled, screened, and split into folds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from polyreg.cube.bits import Bits, Floats, Ints, Words, unpack
from polyreg.cube.kernels.bitsets import column_bitsets
from polyreg.cube.repeats import Repeats
from polyreg.cube.sample import Sample
from polyreg.learners.auto.groups import MIN_CUTS, Groups, count_cuts, find_groups
from polyreg.learners.auto.screening import MAX_COLUMNS, screen_columns

MAX_COUNT = 10**12
MIN_MEASURED_SHARE = 0.25  # of the columns, in a table of measurements


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Weighted rows. Row i stands for `counts[i]` equal examples of total weight `weights[i]`.

    An example weighs about 1, so a weighted logistic loss is a negative log-likelihood.
    """

    points: Bits
    labels: Bits
    weights: Floats
    counts: Ints
    variables: Ints  # the index of each column in the caller's X
    fold_sources: Ints  # row i goes to the fold of row fold_sources[i], so copies stay together
    screening_rows: int = 0  # this many leading rows chose the columns, so are never held out

    @classmethod
    def of(
        cls,
        sample: Sample,
        repeats: Repeats,
        max_rows: int,
        rng: np.random.Generator,
        required: ArrayLike = False,
    ) -> Self:
        """Subsample to about `max_rows` rows if there are more, and keep the useful columns.

        Rows and columns are shuffled, so that no method can depend on the caller's order.
        `required`, of shape (2, points), marks by label and point the rows that must be kept.
        """
        masses = np.concatenate([sample.zeros, sample.ones])
        counts = np.minimum(repeats.independent_counts, MAX_COUNT).ravel()
        by_label = counts.reshape(2, -1)
        probabilities = _keep_probabilities(masses.reshape(2, -1), max_rows, required).ravel()
        kept = rng.permutation(np.flatnonzero(rng.random(len(masses)) < probabilities))
        drawn, expected = _draw_examples(counts[kept], probabilities[kept], rng)
        labels, indices = (kept >= len(sample)).view(np.uint8), kept % len(sample)
        weights = masses[kept] * (drawn / expected)
        total = counts.sum(dtype=float)
        shares = [drawn[labels == b].sum() / max(1, by_label[b].sum()) for b in (0, 1)]
        # Scale so that an example of the less subsampled label still weighs about 1.
        weights *= total * max(shares) / weights.sum()
        points = unpack(sample.words[indices], sample.n)
        variables, screening_rows = screen_columns(points, labels, weights, rng)
        points = np.ascontiguousarray(points[:, variables])
        keys = indices if repeats.are_copies else kept
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        return cls(points, labels, weights, drawn, variables, firsts[groups], screening_rows)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def n(self) -> int:
        return len(self.variables)

    @cached_property
    def columns(self) -> Words:
        return column_bitsets(self.points)

    @cached_property
    def groups(self) -> Groups:
        return find_groups(self.columns, np.argsort(self.variables), len(self))

    @cached_property
    def measurements(self) -> int:
        """The number of the original table's columns that have many cuts."""
        return int(np.count_nonzero(count_cuts(self.columns[self.groups.columns]) >= MIN_CUTS))

    @property
    def is_mostly_measurements(self) -> bool:
        """Whether a search for parities and other logic would cost much and find little."""
        is_common = self.measurements >= MIN_MEASURED_SHARE * self.groups.codes.shape[1]
        return bool(is_common or (self.measurements and self.n > MAX_COLUMNS))

    @cached_property
    def signs(self) -> Floats:
        """The labels, as -1 for 0 and +1 for 1."""
        return 2.0 * self.labels - 1

    def folds(self, number: int, rng: np.random.Generator) -> Floats:
        """Split the examples into folds. Return each row's weight in each, as (folds, rows).

        The examples of a row are assigned independently. Single examples are stratified by label.
        """
        assigned = rng.multinomial(self.counts, np.full(number, 1 / number))
        single = np.flatnonzero(self.counts == 1)
        single = single[np.argsort(self.labels[single] + rng.random(len(single)))]
        assigned[single] = np.eye(number, dtype=int)[np.arange(len(single)) % number]
        assigned[: self.screening_rows] = 0
        assigned = assigned[self.fold_sources]
        shares: Floats = np.ascontiguousarray(assigned.T / self.counts * self.weights)
        return shares

    def log_odds(self, weights: Floats) -> float:
        """Return the log-odds of the label 1 under these weights, smoothed to stay finite."""
        zeros, ones = np.bincount(self.labels, weights, 2)
        return float(np.log((ones + 0.5) / (zeros + 0.5)))


def _keep_probabilities(masses: Floats, max_rows: int, required: ArrayLike) -> Floats:
    """Return the probability of keeping each row, by label and point.

    Each label may use half of `max_rows`, and what the other leaves unused. A label that has more
    rows than that is sampled in proportion to mass.
    """
    present = masses > 0
    probabilities, sizes = present.astype(np.float64), present.sum(axis=1)
    for label in (0, 1):
        quota = max(max_rows // 2, max_rows - sizes[1 - label])
        if sizes[label] > quota:
            probabilities[label] = quota * masses[label] / masses[label].sum()
    return np.clip(probabilities, required, 1)


def _draw_examples(
    counts: Ints, probabilities: Floats, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Draw how many examples each kept row keeps. Also return its unconditional mean.

    The number is binomial, given that it is at least 1. An example's chance is set so that at least
    one is kept with the row's probability. If rows were kept whole, a held-out example would meet
    its equals in training more often than a new one does, which would reward memorising.
    """
    drawn, expected = counts.copy(), counts * probabilities
    part = (counts > 1) & (probabilities < 1)
    counts, probabilities = counts[part], probabilities[part]
    log_drop_chances = np.log1p(-probabilities) / counts
    chances = -np.expm1(log_drop_chances)
    # Draw how many are dropped before the first that is kept, given that there is one.
    uniform = rng.random(len(counts))
    dropped = (np.log1p(-probabilities * uniform) / log_drop_chances).astype(np.int64)
    drawn[part] = 1 + rng.binomial(np.maximum(counts - dropped - 1, 0), chances)
    expected[part] = counts * chances
    return drawn, expected


def logistic_loss(weights: Floats, signs: Floats, margins: Floats) -> float:
    """Return the weighted negative log-likelihood of labels -1/+1, given their log-odds."""
    return float(weights @ np.logaddexp(0, -signs * margins))


def derivatives_at(margins: Floats, targets: Bits | Floats, weights: Floats) -> Floats:
    """Return each row's residual and curvature of the logistic loss, with shape (rows, 2)."""
    probabilities = (1 + np.tanh(margins / 2)) / 2  # several times faster than `expit`
    derivatives = np.empty((len(margins), 2))
    derivatives[:, 0] = weights * (targets - probabilities)
    derivatives[:, 1] = weights * probabilities * (1 - probabilities)
    return derivatives
