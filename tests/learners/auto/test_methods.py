from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from polyreg.cube.bits import pack, random_points
from polyreg.cube.kernels.bitsets import bitset, column_bitsets
from polyreg.cube.repeats import Repeats
from polyreg.cube.sample import Sample
from polyreg.learners.auto.candidates import METHODS
from polyreg.learners.auto.circuit import Circuit
from polyreg.learners.auto.groups import sum_bins
from polyreg.learners.auto.intersections import intersection_weights, set_weights
from polyreg.learners.auto.methods.logistic import LogisticLasso
from polyreg.learners.auto.methods.proposals import best_triples
from polyreg.learners.auto.methods.scorecard import fit_scorecards
from polyreg.learners.auto.training_set import TrainingSet, _draw_examples


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def product_digit(X):
    powers = 2 ** np.arange(X.shape[1] // 2)
    return (X[:, ::2] @ powers) * (X[:, 1::2] @ powers) >> len(powers) - 1 & 1


def examples_of(X, y, rng, rows=10**5, independent=None):
    return TrainingSet.of(Sample.of(X, y), Repeats.of(X, y, None, independent), rows, rng)


@pytest.mark.parametrize("name", sorted(set(METHODS) - {"constant"}))
def test_a_stage_is_its_model_and_ignores_held_back_labels(name, rng):
    X = random_points(3000, 10, rng)
    examples = examples_of(X, X[:, 0] ^ X[:, 1] & X[:, 2] ^ X[:, 3] & X[:, 4], rng)
    is_held = rng.random(len(examples)) < 0.1
    if name == "wave":  # which needs more rows than this cube has
        examples = examples_of(X[:, :7], X[:, 0] ^ X[:, 1] & X[:, 2], rng)
        tiled = (np.tile(a.T, 8).T.copy() for a in (examples.points, examples.labels))
        examples = TrainingSet(
            *tiled, np.ones(1024), np.ones(1024, int), examples.variables, np.arange(1024)
        )
        is_held = rng.random(1024) < 0.1
    flipped = replace(examples, labels=examples.labels ^ is_held)
    margins = []
    for seen in (examples, flipped):
        circuit = Circuit(seen)
        run = METHODS[name](circuit, seen.weights * ~is_held, np.random.default_rng(1))
        *_, stage = islice(run, 4)
        vote = circuit.vote(seen.n, stage.coefficients(), stage.bias)
        original = seen.points[:, np.argsort(seen.variables)]
        assert vote.margins(original) == pytest.approx(stage.margins)
        margins.append(stage.margins)
    assert margins[0].std() > 0
    assert margins[0].tolist() == margins[1].tolist()


@pytest.mark.parametrize("name", ["additive", "boosting"])
def test_a_stage_on_grouped_bits_is_its_model(name, rng):
    X = table_of_every_kind(rng)
    circuit = Circuit(examples_of(X, X[:, 3] ^ (rng.random(len(X)) < 0.2), rng))
    examples = circuit.examples
    *_, stage = islice(METHODS[name](circuit, examples.weights, rng), 4)
    vote = circuit.vote(examples.n, stage.coefficients(), stage.bias)
    original = examples.points[:, np.argsort(examples.variables)]
    assert vote.margins(original) == pytest.approx(stage.margins) and stage.margins.std() > 0.3


@pytest.mark.slow
def test_a_wave_learns_the_middle_digit_of_a_product(rng):
    X, fresh = random_points(5000, 14, rng), random_points(2000, 14, rng)
    circuit = Circuit(examples_of(X, product_digit(X), rng))
    (stage,) = METHODS["wave"](circuit, circuit.examples.weights, rng)
    vote = circuit.vote(14, stage.coefficients(), stage.bias)
    assert np.mean(vote(fresh) == product_digit(fresh)) > 0.99


def test_a_wave_does_not_follow_noisy_labels(rng):
    X, fresh = random_points(3000, 12, rng), random_points(2000, 12, rng)
    circuit = Circuit(examples_of(X, (X.sum(axis=1) % 3 == 0) ^ (rng.random(3000) < 0.1), rng))
    (stage,) = METHODS["wave"](circuit, circuit.examples.weights, rng)
    vote = circuit.vote(12, stage.coefficients(), stage.bias)
    assert np.mean(vote(fresh) == (fresh.sum(axis=1) % 3 == 0)) > 0.99


@pytest.mark.parametrize("count", [2, 15, 10**12])
@pytest.mark.parametrize("probability", [1e-9, 0.3, 0.999, 1])
def test_thinned_rows_keep_their_mass_on_average(count, probability, rng):
    drawn, expected = _draw_examples(np.full(10**5, count), np.full(10**5, probability), rng)
    assert 1 <= drawn.min() <= drawn.max() <= count
    assert probability * np.mean(drawn / expected) == pytest.approx(1, abs=0.01)


def test_a_look_up_finds_the_columns_of_a_random_table(rng):
    X, table = random_points(2000, 14, rng), rng.integers(2, size=(2,) * 7)
    circuit = Circuit(examples_of(X, table[tuple(X[:, ::2].T)], rng))
    *_, stage = METHODS["lookup"](circuit, circuit.examples.weights, rng)
    assert circuit.vote(14, stage.coefficients(), stage.bias).variables == tuple(range(0, 14, 2))


@pytest.mark.parametrize("low", [0, -1])
def test_intersection_weights_are_unbiased(low, rng):
    members, weights = random_points(5, 300, rng), rng.uniform(low, 1, 300) ** 3
    sets, exact = pack(members), members * weights @ members.T
    assert set_weights(~sets, weights) == pytest.approx((1 - members) @ weights)
    estimates = [intersection_weights(sets, sets, weights, rng) for _ in range(400)]
    assert np.mean(estimates, axis=0) == pytest.approx(exact, abs=0.15)
    assert intersection_weights(sets, sets, weights, rng, passes=2) == pytest.approx(
        exact, abs=0.15
    )


def test_best_triples_against_brute_force(rng):
    X, y = random_points(128, 9, rng), rng.integers(2, size=128, dtype=np.uint8)
    strength = {S: abs(((X[:, S].sum(1) + y) % 2).sum() - 64.0) for S in combinations(range(9), 3)}
    strengths, triples = best_triples(column_bitsets(X), bitset(y))
    for a in range(7):
        best = max(size for S, size in strength.items() if S[0] == a)
        assert strengths[a] == strength[tuple(triples[a])] == best


def test_the_lasso_agrees_with_scikit_learn(rng):
    X, weights = random_points(400, 8, rng), rng.uniform(0.5, 2, 400)
    y = X[:, :4] @ [2, -1, 1, 0.5] + rng.logistic(size=400) > 1
    fit = LogisticLasso(2.0 * y - 1, weights, 0.0, np.zeros(400), np.zeros(8))
    for _ in range(30):
        fit.newton_step(column_bitsets(X), np.full(8, 8.0), rng)
    peer = LogisticRegression(l1_ratio=1, solver="saga", tol=1e-8)  # whose penalty is 1
    peer.set_params(max_iter=10_000, random_state=0).fit(X, y, weights / 8)
    assert fit.weights == pytest.approx(peer.coef_[0], abs=1e-3)
    assert 0 < np.count_nonzero(fit.weights) < 8


def test_folds_split_counts_and_keep_lone_examples_whole(rng):
    X = np.vstack([random_points(100, 40, rng), np.ones((1000, 40), np.uint8)])
    examples = examples_of(X, X[:, 0], rng, independent=True)
    folds = examples.folds(5, rng)
    assert folds.sum(axis=0) == pytest.approx(examples.counts)
    assert np.count_nonzero(folds[:, examples.counts == 1], axis=1).tolist() == [20] * 5
    assert np.abs(folds[:, examples.counts == 1000] - 200).max() < 50


def test_a_fold_takes_all_the_copies_of_a_point_whatever_their_labels(rng):
    X = random_points(300, 9, rng).repeat(rng.integers(1, 8, 300), axis=0)
    examples = examples_of(X, X[:, 0] ^ (np.arange(len(X)) < 600), rng)
    points = np.unique(examples.points, axis=0, return_inverse=True)[1]
    held = np.array([np.bincount(points, fold) for fold in examples.folds(5, rng)])
    assert len(held.T) < len(examples)
    assert (np.count_nonzero(held, axis=0) == 1).all()


def test_rows_that_chose_the_columns_are_never_held_back(rng):
    X = random_points(100, 2000, rng)
    held = examples_of(X, rng.integers(2, size=100), rng).folds(5, rng).sum(axis=0)
    assert held == pytest.approx(np.repeat([0, 1], 50))


def test_thinning_keeps_a_rare_label_and_its_share(rng):
    X = random_points(50_000, 40, rng)
    y = X[:, :9].all(axis=1)
    examples = examples_of(X, y, rng, 1000)
    assert len(examples) < 1100
    assert examples.labels.sum() == y.sum()
    assert np.bincount(examples.labels, examples.weights) == pytest.approx(np.bincount(y), rel=0.1)


def table_of_every_kind(rng, rows=400):
    """Cuts with codes and a missing bit, cuts where those are 0, a category, and plain bits."""
    first, category = rng.integers(8, size=(2, rows, 1))
    second = np.where(first == 0, rng.integers(7, size=(rows, 1)), 0)
    cuts = (first >= np.arange(1, 7)) & (first < 7)
    parts = (
        cuts,
        first == [2, 3, 4],
        first == 7,
        second >= np.arange(1, 7),
        category == np.arange(8),
    )
    return np.hstack([*parts, random_points(rows, 3, rng)]).astype(np.uint8)


def test_histograms_give_the_sums_over_every_bit(rng):
    X = table_of_every_kind(rng)
    examples = examples_of(X, X[:, 0], rng)
    groups, derivatives = examples.groups, rng.random((len(examples), 2))
    assert np.diff(groups.first_bits).tolist() == [10, 6, 8, 1, 1, 1]
    assert examples.measurements == 2
    rows, sums = np.arange(0, len(examples), 2), np.empty((groups.first_bins[-1] + 1, 2))
    sum_bins(groups, rows, derivatives, sums)
    expected = examples.points[rows][:, groups.columns].T @ derivatives[rows]
    assert sums[groups.high] - sums[groups.low] == pytest.approx(expected)


def test_the_additive_model_fits_a_number_that_is_really_a_code(rng):
    codes, effects = rng.integers(100, size=6000), rng.choice([-2.0, 2.0], 100)
    X = np.hstack([codes[:, None] >= np.arange(1, 100), random_points(6000, 12, rng)])
    circuit = Circuit(examples_of(X, rng.logistic(size=6000) < effects[codes], rng))
    *_, stage = islice(METHODS["additive"](circuit, circuit.examples.weights, rng), 14)
    margins = circuit.vote(111, stage.coefficients(), stage.bias).margins(X)
    assert np.abs(margins - effects[codes]).mean() < 0.6


def test_a_scorecard_recovers_the_terms_of_its_targets(rng):
    X = random_points(2000, 15, rng)
    circuit = Circuit(examples_of(X, X[:, 0], rng))
    x = circuit.examples.points.T.astype(float)
    margins = 2 * x[0] * x[1] * (1 - x[2]) - 1.5 * x[3] * x[4] + x[5] - 0.5
    *_, stage = fit_scorecards(circuit, circuit.examples.weights, expit(margins), [1, 2, 6], rng)
    assert len(stage.coefficients()) == 3
    assert stage.margins == pytest.approx(margins, abs=0.06)
