"""The estimator: it prepares the rows and weights, and lets `MethodSelection` fit the model."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.utils import Tags
from threadpoolctl import threadpool_limits

from polyreg.checks import one_of, whole_number
from polyreg.concepts.base import Concept
from polyreg.cube.bits import Bits, Floats
from polyreg.cube.randomness import RandomState, check_random_state, generator
from polyreg.cube.repeats import Repeats
from polyreg.cube.sample import Sample, as_weights
from polyreg.errors import InputError
from polyreg.learners.auto import raw_tables
from polyreg.learners.auto.selection import MaxTerms, MethodSelection, Selected
from polyreg.learners.auto.training_set import TrainingSet
from polyreg.learners.auto.weighting import (
    ClassWeight,
    evenly_weighted,
    label_factors,
    weights_matter,
    with_label_factors,
)
from polyreg.learners.auto.wording import BitNames, Wording
from polyreg.learners.common.classifier import BitClassifier
from polyreg.learners.common.input_coding import InputCoding, label_bits

MAX_ROWS = 50_000  # a table with more distinct rows is subsampled
MAX_REFITS = 2  # each adds the misclassified rows to the subsample
TESTED_GATES = 1000  # this many of a model's gates are tested for a relation to the weights


class AutoClassifier(BitClassifier):
    """Learn a rule or a weighted vote from any table, choosing the method by cross-validation.

    The table may hold bits, numbers, text and missing values. The methods include additive models,
    boosted trees, sparse logistic models over ANDs and XORs, short rules and parities. It is a
    heuristic: no theorem bounds its error. `decision_function` gives the log-odds of `classes_[1]`.

    Parameters
    ----------
    random_state : int, Generator, RandomState or None, default=None
        The seed of the folds and of the searches.
    max_terms : int, "auto" or None, default=None
        The most terms in the model. A term is an AND of at most three tests, unless a formula with
        as few tests in all does clearly better. "auto" chooses the shortest model whose held-out
        error and AUC are about as good as the best's. None sets no limit.
    class_weight : dict, "balanced" or None, default=None
        A positive weight for each label. "balanced" gives the two labels the same total weight.
        Probabilities and held-out errors are then those of the reweighted examples.
    independent_repeats : bool or None, default=None
        Whether equal rows, and whole numbers in `sample_weight`, are separate examples. If False,
        they only say how much a row matters. None decides by a statistical test on the rows.
    progress : callable or None, default=None
        Called at the start of each step of a fit, with a phrase such as "trying boosting".

    Attributes
    ----------
    model_ : Vote
        The model, which is 1 for `classes_[1]`. It prints in the names of the columns.
    sizes_ : list of Size
        What a shorter model costs. For a few models, from the shortest to the longest, a named
        tuple of its `terms`, its held-out `error`, its `label_errors` on the examples of each of
        `classes_`, its `auc`, and whether it `is_chosen`. An exact rule is listed alone, and the
        list is empty if there was nothing to choose between. Except for the chosen model, `terms`
        is the least `max_terms` that allows it, so a long formula counts as several.
    shares_ : dict
        The name of each chosen method, with its share of the vote.
    encoder_ : BitEncoder or None
        What turns X into the bits that `model_` reads, or None if X held only bits.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> X = pd.DataFrame({"age": rng.uniform(18, 90, 900), "job": rng.choice([*"abc"], 900)})
    >>> y = (X.age >= 40) & (X.job == "b")
    >>> print(AutoClassifier(random_state=0).fit(X, y).model_)
    age >= 40 and job=b
    >>> X = rng.integers(2, size=(500, 6))
    >>> y = X[:, 0] ^ X[:, 1] | X[:, 4]
    >>> AutoClassifier(random_state=0).fit(X, y).model_.format("abcdef")
    'e or (a xor b)'
    """

    def __init__(
        self,
        random_state: RandomState = None,
        max_terms: MaxTerms = None,
        class_weight: ClassWeight = None,
        *,
        independent_repeats: bool | None = None,
        progress: Callable[[str], object] | None = None,
    ) -> None:
        self.random_state = random_state
        self.max_terms = max_terms
        self.class_weight = class_weight
        self.independent_repeats = independent_repeats
        self.progress = progress

    def check(self, n: int, rows: int | None = None) -> None:
        check_random_state(self.random_state)
        if self.max_terms not in (None, "auto"):
            whole_number('max_terms, unless it is "auto" or None,', self.max_terms, 1)
        if not hasattr(self.class_weight, "items"):
            one_of("class_weight, unless it is a dict,", self.class_weight, (None, "balanced"))
        one_of("independent_repeats", self.independent_repeats, (None, False, True))
        if not (self.progress is None or callable(self.progress)):
            raise InputError(f"progress must be a function or None, not {self.progress!r}")

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the classifier to labelled rows.

        Parameters
        ----------
        X : array-like or DataFrame of shape (m, n)
            The inputs. Unless they are all 0/1, booleans or -1/+1, a `BitEncoder` makes them bits.
        y : array-like of shape (m,)
            The labels, which may be any two values.
        sample_weight : array-like of shape (m,), optional
            A weight of at least 0 for each row. By default all rows weigh the same.

        Returns
        -------
        self
            The fitted classifier.

        Examples
        --------
        >>> X, y = [[price] for price in range(200)], ["cheap"] * 50 + ["dear"] * 150
        >>> AutoClassifier(random_state=0).fit(X, y).predict([[12.5], [80]]).tolist()
        ['cheap', 'dear']
        """
        self.check(0)
        table, (classes, labels) = raw_tables.as_table(X), label_bits(y)
        if len(table) != len(labels):
            raise InputError(f"X has {len(table)} rows but y has {len(labels)} labels")
        weights, rng = as_weights(sample_weight, len(labels)), generator(self.random_state)
        totals = np.bincount(labels, weights, 2).astype(np.float64)
        independent = self.independent_repeats
        factors = label_factors(self.class_weight, classes, totals)
        wording: Wording
        if coding := raw_tables.coding_of_bits(table):
            encoder, points, wording = None, coding.bits(table), BitNames(coding.bit_names)
        else:
            self._report("encoding the table")
            encoder, rows, points = raw_tables.encode(table, labels, np.flatnonzero(weights), rng)
            names = tuple(getattr(encoder, "feature_names_in_", ())) or None
            coding, wording = InputCoding(encoder.n_features_in_, names), encoder.features_
            kept = np.bincount(labels[rows], weights[rows], 2)
            factors *= np.divide(totals, kept, out=np.ones(2), where=kept > 0)
            labels = labels[rows]
            if sample_weight is not None:
                sample_weight = np.asarray(sample_weight)[rows]
            elif independent is None and raw_tables.has_few_copies(encoder, table, rows):
                independent = True
        sample = Sample.of(points, labels, sample_weight)
        repeats = Repeats.of(points, labels, sample_weight, independent)
        model, self.shares_, self.sizes_ = self._select(sample, repeats, factors, rng)
        self.model_ = replace(model, wording=wording)
        self.classes_, self.coding_, self.encoder_ = classes, coding, encoder
        return self

    def _select(
        self, sample: Sample, repeats: Repeats, factors: Floats, rng: np.random.Generator
    ) -> Selected:
        """Ignore weights that are unrelated to the rows and to the fitted model's features."""
        has_one_example_a_row = repeats.independent_counts.max() == 1 and len(sample) <= MAX_ROWS
        if has_one_example_a_row and not weights_matter(sample, sample.points):
            even = with_label_factors(evenly_weighted(sample), factors)
            selected = self._select_on(even, repeats, rng)
            if not weights_matter(sample, selected.model.features(sample.points, TESTED_GATES)):
                return selected
        return self._select_on(with_label_factors(sample, factors), repeats, rng)

    def _select_on(self, sample: Sample, repeats: Repeats, rng: np.random.Generator) -> Selected:
        """Fit the model. On a long table, fit a subsample, add misclassified rows, and refit."""
        masses = np.array([sample.zeros, sample.ones])
        rows, max_added = np.count_nonzero(masses), MAX_ROWS / 10
        max_terms = int(self.max_terms) if self.max_terms not in (None, "auto") else self.max_terms
        added, least_error = np.zeros(masses.shape, bool), np.inf
        # Equal generators make every round draw the same subsample.
        for round_rng in [rng, *(deepcopy(rng) for _ in range(MAX_REFITS))]:
            examples = TrainingSet.of(sample, repeats, MAX_ROWS, round_rng, added)
            with threadpool_limits(1):  # a fixed order of sums, so that a seed fixes the model
                found = MethodSelection(
                    examples, sample.n, max_terms, round_rng, self._report
                ).fit()
            expected_errors = rows * sum(size.error for size in found.sizes if size.is_chosen)
            if rows <= MAX_ROWS or (expected_errors > 2 * max_added and not added.any()):
                return found
            wrong = (masses > 0) & (found.model.evaluate(sample.points) != [[0], [1]])
            error = masses[wrong].sum()
            if error < least_error:
                best = found
            is_promising = found.model.rule or error < 0.9 * least_error
            if not (is_promising and 0 < (wrong & ~added).sum() < max_added):
                break
            added, least_error = added | wrong, min(error, least_error)
        return best

    def _report(self, step: str) -> None:
        if self.progress:
            self.progress(step)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        if not hasattr(self, "model_"):
            return super().predict(X)  # which raises NotFittedError
        # This skips `model_.ranking`, a long vote that only the probabilities need.
        return self.classes_.take(self._apply(self.model_.evaluate, X), mode="clip")

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Estimate the probability of each label. The likelier one is always that of `predict`.

        Parameters
        ----------
        X : array-like or DataFrame of shape (m, n)
            The inputs, with the same columns as in `fit`.

        Returns
        -------
        ndarray of shape (m, 2)
            A column for each of `classes_`.

        Examples
        --------
        >>> X, y = [[0]] * 100 + [[1]] * 100, [0] * 90 + [1] * 10 + [0] * 30 + [1] * 70
        >>> AutoClassifier(random_state=0).fit(X, y).predict_proba([[0], [1]]).round(1).tolist()
        [[0.9, 0.1], [0.3, 0.7]]
        """
        log_odds = self._scores(X)[:, None]
        return expit(log_odds * [-1, 1]) if len(self.classes_) == 2 else np.ones_like(log_odds)

    def measurements(self) -> dict[str, float]:
        return {"features": len(self.model_.literals), "literals": self.model_.size}

    def as_concept(self) -> Concept:
        return self.model_

    def _margins(self, X: ArrayLike) -> Floats:
        return self._apply(self.model_.log_odds, X)

    def _apply(self, function: Callable[[Bits], NDArray[Any]], X: ArrayLike) -> NDArray[Any]:
        """Encode the rows as in `fit`, and apply a function to their bits."""
        table = raw_tables.as_table(X)
        if self.encoder_ is None:
            return function(self.coding_.bits(table))
        return np.concatenate([*map(function, raw_tables.encoded_parts(self.encoder_, table))])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
