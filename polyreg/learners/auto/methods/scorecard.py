"""Scorecards: logistic models with a given number of terms, each an AND of at most three tests.

Each round proposes terms that fit the residuals, chooses the best subset of the old and the
proposed terms under a quadratic approximation of the loss, and refits their weights.

The targets are a larger model's probabilities. They vary less than the labels do, so a scorecard
that imitates them wastes fewer terms on noise. This is known as distillation.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from polyreg.cube.bits import Floats, Ints, Words, unpack
from polyreg.cube.kernels.compiled import vectorised
from polyreg.cube.terms import Term
from polyreg.learners.auto.circuit import Circuit, Stage
from polyreg.learners.auto.gates import opposite
from polyreg.learners.auto.groups import Groups, between, split_gain, sum_bins
from polyreg.learners.auto.intersections import intersection_weights, set_weights
from polyreg.learners.auto.training_set import derivatives_at

MAX_TESTS = 3  # in a term
RIDGE = 0.15  # the loss includes half this, times the sum of the squared weights
TEST_COST = 3e-4  # each test must earn this share of the information in the targets,
MIN_TEST_COST = 0.01  # and at least this much log-likelihood
ROUNDS = 4  # for each size
BREADTH = 16  # the number of proposals that are extended in the next round
EXTENSIONS = 2  # proposed for each parent
MAX_SCANNED_CELLS, MIN_SCANNED_ROWS = 300_000, 3000  # proposals come from so many rows


@dataclass(frozen=True)
class _Card:
    terms: list[Term]  # the first is the empty term, whose weight is the bias
    weights: Floats
    margins: Floats
    objective: float


class _Job(NamedTuple):
    """A search for the best test to add to `parent`, perhaps to replace a term of some weight."""

    parent: Term
    replaced: Term = ()
    weight: float = 0.0


def fit_scorecards(
    circuit: Circuit,
    weights: Floats,
    targets: Floats,
    sizes: Iterable[int],
    rng: np.random.Generator,
) -> Iterator[Stage]:
    """Yield a scorecard of at most so many terms for each of the increasing `sizes`."""
    search = _Search(circuit, weights, targets, rng)
    card = search.fit([()], np.array([circuit.examples.log_odds(weights)]))
    for size in sizes:
        for _ in range(ROUNDS):
            card = min(card, search.improve(card, size), key=lambda each: each.objective)
        pairs = zip(map(circuit.all_of, card.terms[1:]), card.weights[1:], strict=True)
        yield Stage(card.margins, card.weights[0], dict(pairs).copy)


class _Search:
    """The state of one run. A term is a tuple of literals on the columns."""

    def __init__(
        self, circuit: Circuit, weights: Floats, targets: Floats, rng: np.random.Generator
    ) -> None:
        self.examples, self.rng = circuit.examples, rng
        self.weights, self.targets = weights, targets
        mean = np.average(targets, weights=weights)
        information = weights @ (rel_entr(targets, mean) + rel_entr(1 - targets, 1 - mean))
        self.test_cost = max(MIN_TEST_COST, TEST_COST * min(information, weights.sum()))
        columns = self.examples.columns
        # Row 2j + b is the literal (j, b), and the last row is always true.
        both = np.stack([~columns, columns], axis=1).reshape(2 * len(columns), -1)
        self.literal_sets = np.vstack([both, ~np.zeros_like(columns[:1])])
        self.promising: list[Term] = []  # the best proposals of the last round

    def bitsets(self, terms: list[Term]) -> Words:
        rows = [[2 * j + b for j, b in term] + [-1] * (MAX_TESTS - len(term)) for term in terms]
        sets: Words = np.bitwise_and.reduce(self.literal_sets[rows], axis=1)
        return sets

    def fit(self, terms: list[Term], start: Floats) -> _Card:
        """Fit the weights by Newton's method, halving a step until it lowers the objective."""
        members = unpack(self.bitsets(terms), len(self.weights)).astype(np.float64)
        ridges = _ridges(len(terms))
        cost = self.test_cost * sum(map(len, terms))

        def card_at(weights: Floats) -> _Card:
            margins = weights @ members
            softplus = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
            loss = self.weights @ (softplus - self.targets * margins)
            return _Card(terms, weights, margins, loss + ridges @ weights**2 / 2 + cost)

        card = card_at(start)
        for _ in range(20):
            residuals, curvatures = derivatives_at(card.margins, self.targets, self.weights).T
            gradient = members @ residuals - ridges * card.weights
            step = np.linalg.solve(members * curvatures @ members.T + np.diag(ridges), gradient)
            if step @ gradient < 0.05:
                break
            trials = (card_at(card.weights + step / 2**i) for i in range(8))
            card = next((trial for trial in trials if trial.objective < card.objective), card)
        return card

    def improve(self, card: _Card, size: int) -> _Card:
        """Choose up to `size` of the card's terms and of new ones, and fit them."""
        derivatives = derivatives_at(card.margins, self.targets, self.weights)
        pool = list(dict.fromkeys([*card.terms, *self.propose(card, derivatives)]))
        sets, (residuals, curvatures) = self.bitsets(pool), derivatives.T
        gram = intersection_weights(sets, sets, curvatures, self.rng, passes=2)
        # The quadratic is w @ gram @ w / 2 - linear @ w, up to a constant.
        linear = set_weights(sets, residuals.copy()) + gram[:, : len(card.terms)] @ card.weights
        gram += np.diag(_ridges(len(pool)))
        costs = self.test_cost * np.array([len(term) for term in pool], float)
        chosen = np.flatnonzero(
            _best_subset(gram.copy(), linear.copy(), costs, len(card.terms), size)
        )
        terms = [pool[i] for i in chosen]
        if terms == card.terms:
            return card
        start = np.linalg.solve(gram[np.ix_(chosen, chosen)], linear[chosen])
        return self.fit(terms, start.astype(np.float64))

    def propose(self, card: _Card, derivatives: Floats) -> list[Term]:
        """Propose each term with a test dropped, replaced or added, and extend promising terms."""
        jobs = [_Job(term) for term in [*card.terms, *self.promising] if len(term) < MAX_TESTS]
        for term, weight in zip(card.terms, card.weights, strict=True):
            jobs += [_Job(term[:i] + term[i + 1 :], term, weight) for i in range(len(term))]
        parents, replaced, weights = map(list, zip(*jobs, strict=True))
        groups, sets = self.examples.groups, (self.bitsets(parents), self.bitsets(replaced))
        rows = max(
            MIN_SCANNED_ROWS, MAX_SCANNED_CELLS // groups.codes.shape[1]
        )  # they are shuffled
        gains, literals = _best_extensions(groups, *sets, np.array(weights), derivatives[:rows])
        found = {}
        for i, best in enumerate(np.argsort(-gains, axis=1, kind="stable").tolist()):
            for group in best[: EXTENSIONS if parents[i] or replaced[i] else BREADTH]:
                term = tuple(sorted({*parents[i], divmod(int(literals[i, group]), 2)}))
                found[term] = 0 if replaced[i] else gains[i, group]
        extensible = [term for term in found if len(term) < MAX_TESTS]
        self.promising = sorted(extensible, key=found.__getitem__, reverse=True)[:BREADTH]
        singles = [term[0] for term in [*self.promising, *card.terms] if len(term) == 1]
        self.promising += [(opposite(literal),) for literal in singles]
        return [*parents, *found]


def _ridges(terms: int) -> Floats:
    """Return the penalty on each squared weight. That on the bias only keeps it finite."""
    return np.append(1e-3, np.full(terms - 1, RIDGE))


@vectorised
def _best_extensions(
    groups: Groups, parents: Words, replaced: Words, replaced_weights: Floats, derivatives: Floats
) -> tuple[Floats, Ints]:
    """For each parent and group, find the best literal (j, b) to add. Return gains, and 2j + b.

    The residuals are first changed to those without the term that the new one would replace.
    """
    shape = len(parents), groups.codes.shape[1]
    gains, literals = np.empty(shape), np.zeros(shape, np.int64)
    gains[:] = -1e300
    sums, changed = np.empty((groups.first_bins[-1] + 1, 2)), np.empty(derivatives.shape)
    rows, total_curvature = np.empty(len(derivatives), np.int64), 0.0
    for row in range(len(derivatives)):
        changed[row, 1] = derivatives[row, 1]
        total_curvature += derivatives[row, 1]
    for i in range(len(parents)):
        count, residual = 0, 0.0
        for row in range(len(derivatives)):
            change = replaced_weights[i] * derivatives[row, 1] * _bit(replaced[i], row)
            changed[row, 0], rows[count] = derivatives[row, 0] + change, row
            residual += changed[row, 0]
            count += _bit(parents[i], row) & (derivatives[row, 1] > 0)
        sum_bins(groups, rows[:count], changed, sums)
        inside = between(sums, 0, groups.first_bins[1])
        for j in range(len(groups.low)):
            true, group = between(sums, groups.low[j], groups.high[j]), groups.group_of[j]
            false = inside[0] - true[0], max(0.0, inside[1] - true[1])
            for value in (1, 0):
                gain = split_gain(true if value else false, (residual, total_curvature), RIDGE)
                if gain > gains[i, group] + 1e-6:
                    gains[i, group], literals[i, group] = gain, 2 * groups.columns[j] + value
    return gains, literals


@vectorised
def _bit(members: Words, row: int) -> int:
    return int(np.int64(members[row >> 6] >> np.uint64(row & 63) & np.uint64(1)))


@vectorised
def _best_subset(
    gram: Floats, linear: Floats, costs: Floats, start: int, size: int
) -> NDArray[np.bool_]:
    """Choose the bias and up to `size` terms, by additions and swaps from the first `start`."""
    is_chosen = np.zeros(len(linear), np.bool_)
    for j in range(start):
        _sweep(gram, linear, is_chosen, j)
    for _ in range(start - 1, size):
        _add_best(gram, linear, is_chosen, costs)
    for _ in range(2):
        for j in range(1, len(linear)):
            if is_chosen[j]:
                _sweep(gram, linear, is_chosen, j)
                _add_best(gram, linear, is_chosen, costs)
    return is_chosen


@vectorised
def _add_best(gram: Floats, linear: Floats, is_chosen: NDArray[np.bool_], costs: Floats) -> None:
    best, choice = 0.0, 0
    for j in range(len(linear)):
        # A term that repeats one or two others only spreads their ridge, so that earns nothing.
        weight = linear[j] / max(gram[j, j], 1e-9)
        gain = (gram[j, j] - 3 * RIDGE) * weight**2 / 2 - costs[j]
        if not is_chosen[j] and gain > best:
            best, choice = gain, j
    if choice:
        _sweep(gram, linear, is_chosen, choice)


@vectorised
def _sweep(gram: Floats, linear: Floats, is_chosen: NDArray[np.bool_], j: int) -> None:
    """Move term j into or out of a least-squares fit, by Goodnight's sweep operator.

    For a term outside the fit, `gram` and `linear` then hold what the terms inside leave of it.
    """
    pivot = gram[j, j]
    gram[j, j] = 1
    row = np.empty(len(linear))
    linear[j] /= pivot
    for k in range(len(linear)):
        gram[j, k] = row[k] = gram[j, k] / pivot
    for i in range(len(linear)):
        if i != j:
            factor, gram[i, j] = gram[i, j], 0
            linear[i] -= factor * linear[j]
            for k in range(len(linear)):
                gram[i, k] -= factor * row[k]
    is_chosen[j] = not is_chosen[j]
