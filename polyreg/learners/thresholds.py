"""Choosing t in the hypothesis Sign(p(x) - t), where Sign(0) = 1.

A value within the solver's accuracy of t counts as equal to it, so that rounding never decides
a label.
"""

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.cube.sample import Sample
from polyreg.solvers.l1 import ACCURACY

EQUAL_ERRORS = 1e-12  # sums of the same masses in another order differ by less


def margins(values: Floats, threshold: float) -> Floats:
    """p(x) - t, with near misses rounded to 0."""
    differences = values - threshold
    differences[(differences <= ACCURACY) & (differences >= -ACCURACY)] = 0
    return differences


def threshold_errors(values: Floats, sample: Sample, thresholds: Floats) -> Floats:
    """The sample error at each threshold, given p's values at the sample's points."""
    order = np.argsort(values)
    changes = np.concatenate([[0], np.cumsum((sample.ones - sample.zeros)[order])])
    labelled_zero = np.searchsorted(values[order], thresholds - ACCURACY)
    errors: Floats = sample.zeros.sum() + changes[labelled_zero]
    return errors


def distinct_thresholds(values: Floats) -> Floats:
    """1/2, and one threshold for each way of labelling the points: constants and midpoints."""
    ordered = np.sort(values)
    before_gap = np.flatnonzero(np.diff(ordered) > 2 * ACCURACY)
    midpoints = (ordered[before_gap] + ordered[before_gap + 1]) / 2
    return np.concatenate([[0.5, ordered[0] - 1], midpoints, [ordered[-1] + 1]])


def best_threshold(values: Floats, sample: Sample, candidates: Floats) -> float:
    """The candidate of least sample error. Ties go to the one nearest 1/2, then to the lower."""
    errors = threshold_errors(values, sample, candidates)
    best = candidates[errors <= errors.min() + EQUAL_ERRORS]
    distances = np.abs(best - 0.5)
    return float(best[distances <= distances.min() + ACCURACY].min())
