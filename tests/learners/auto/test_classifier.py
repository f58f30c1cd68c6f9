import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from polyreg import AutoClassifier, DNFs, InputError
from polyreg.cube.bits import all_points, random_points
from polyreg.learners.auto import classifier, screening


def value(bits):
    return bits @ 2 ** np.arange(bits.shape[1])


def fit_and_score(f, n, rows, noise=0.0):
    rng = np.random.default_rng(0)
    X, fresh = random_points(rows, n, rng), random_points(4000, n, rng)
    learner = AutoClassifier(0).fit(X, f(X) ^ (rng.random(rows) < noise))
    return learner, learner.score(fresh, f(fresh))


@pytest.mark.parametrize(
    ("f", "n", "rows", "text"),
    [
        (lambda X: X[:, ::3].sum(axis=1) % 2, 90, 300, "x0 xor x3 xor x6 xor x9 xor"),
        (lambda X: X.sum(axis=1) % 2, 14, 1000, "x0 xor x1 xor x2 xor"),
        (lambda X: X[:, 2] & ~X[:, 70] & 1, 80, 200, "x2 and not x70"),
        (lambda X: X[:, :9].sum(axis=1) > 3 + X[:, 9], 20, 1000, "at least 5 of (x0, x1, x2,"),
        (lambda X: X.sum(axis=1) % 3 == 0, 10, 2000, "exactly 0 or 3 or 6 or 9 of"),
    ],
)
def test_a_short_rule_is_found_exactly_and_printed(f, n, rows, text):
    learner, accuracy = fit_and_score(f, n, rows)
    assert accuracy == 1
    assert str(learner.model_).startswith(text)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_small_dnf_comes_back_as_a_rule(noise):
    formula = DNFs(4, 3).sample(25, np.random.default_rng(1))
    learner, accuracy = fit_and_score(formula, 25, 2500, noise)
    assert accuracy == 1
    assert learner.model_.rule and learner.model_.variables == formula.variables


def test_a_short_formula_is_preferred_to_one_gate_of_hundreds_of_tests():
    rng = np.random.default_rng(1)
    X = rng.random((6000, 12)) < 0.4
    y = (X[:, 0] & X[:, 1] | X[:, 2] & ~X[:, 3]) ^ (rng.random(len(X)) < 0.1)
    learner = AutoClassifier(random_state=0, max_terms="auto").fit(X, y)
    assert learner.model_.term_sizes == [2, 2]


def test_a_noisy_parity_among_many_bits():
    learner, _ = fit_and_score(lambda X: X[:, 5] ^ X[:, 50] ^ X[:, 99], 100, 1500, noise=0.15)
    assert learner.model_.variables == (5, 50, 99)


@pytest.mark.parametrize("seed", range(3))
def test_the_first_monks_problem_from_124_examples(seed):
    robots = np.array(list(product(*map(range, (3, 3, 2, 3, 4, 2)))))
    X = np.hstack([column[:, None] == np.unique(column) for column in robots.T])
    y = (robots[:, 0] == robots[:, 1]) | (robots[:, 4] == 0)
    seen = np.random.default_rng(seed).choice(432, 124, replace=False)
    learner = AutoClassifier(seed).fit(X[seen], y[seen])
    assert learner.score(X, y) == 1
    assert "xor" not in str(learner.model_)


def test_one_literal_stands_for_a_vote_that_errs_no_less():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    X = y[:, None] ^ (rng.random((400, 12)) < [0.04] + [0.35] * 11)
    assert str(AutoClassifier(0).fit(X, y).model_) == "x0"


def test_a_printed_vote_gives_the_predictions_in_exact_arithmetic():
    rng = np.random.default_rng(0)
    X, cube = random_points(3000, 4, rng), all_points(4)
    learner = AutoClassifier(0).fit(X, X @ [1.1, 0.9, -1.3, 0.8] + rng.logistic(size=3000) > 0.7)
    terms = [line.split(maxsplit=1) for line in learner.model_.format("abcd").splitlines()[1:]]
    assert len(terms) == len(learner.model_.literals) + 1 > 2
    for point, margin in zip(cube.tolist(), learner.decision_function(cube), strict=True):
        bits = dict(zip("abcd", point, strict=True), always=1)
        holds = (eval(text.removeprefix("if ").replace("xor", "!="), bits) for _, text in terms)
        total = sum(Fraction(term[0]) for term, true in zip(terms, holds, strict=True) if true)
        assert total != 0 and float(total) == pytest.approx(margin, abs=1e-12)


def test_the_top_digit_of_a_sum_with_under_half_the_errors_of_a_forest():
    X = random_points(5000, 24, np.random.default_rng(0))
    y = value(X[:, ::2]) + value(X[:, 1::2]) >> 11 & 1
    ours, forest = (
        1 - learner.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:])
        for learner in (AutoClassifier(0), RandomForestClassifier(random_state=0))
    )
    assert ours < min(forest / 2, 0.05)


def test_a_seed_fixes_the_model_and_counts_equal_repeated_rows():
    rng = np.random.default_rng(0)
    X, counts = random_points(150, 8, rng), rng.integers(4, size=150)
    y = X[:, :5].sum(axis=1) + rng.normal(size=150) > 2
    weighted = AutoClassifier(3).fit(X, y, counts)
    repeated = clone(weighted).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert weighted.model_ == repeated.model_ == pickle.loads(pickle.dumps(weighted)).model_


@pytest.mark.parametrize("scale", [10**6, 10**15])
def test_a_few_rows_with_large_counts_are_believed(scale):
    cube, best = all_points(3), np.array([0, 1, 1, 0, 1, 0, 0, 0])
    counts = np.concatenate([np.arange(60, 68), np.arange(40, 48)]) * scale
    learner = AutoClassifier(0).fit(np.vstack([cube, cube]), np.r_[best, 1 - best], counts)
    assert learner.predict(cube).tolist() == best.tolist()


@pytest.mark.parametrize("weights", [(1, 1), (20, 20), (30, 31), (0.3, 0.31)])
def test_noise_is_not_memorised_whatever_the_class_weights(weights):
    rng = np.random.default_rng(0)
    X, y = random_points(400, 30, rng), rng.integers(2, size=400)
    assert AutoClassifier(0).fit(X, y, np.take(weights, y)).decision_function(X).std() < 0.6


WEIGHTS = {
    "1 to 10": lambda rng, rows: rng.integers(1, 11, rows),
    "1 to 3": lambda rng, rows: rng.integers(1, 4, rows),
    "a few huge": lambda rng, rows: np.where(np.arange(rows) < 3, 500, 1),
    "fractions": lambda rng, rows: rng.lognormal(0, 1.5, rows),
}


@pytest.mark.parametrize(("weights", "n"), [*product(WEIGHTS, [20]), ("1 to 10", 10)])
def test_weights_and_copies_that_say_nothing_leave_the_rule(weights, n):
    rng = np.random.default_rng(0)
    X = random_points(600, n, rng)
    y = (X[:, 0] & X[:, 1] | X[:, 2]) ^ (rng.random(600) < 0.2)
    learner = AutoClassifier(0).fit(X, y, WEIGHTS[weights](rng, 600))
    assert learner.model_.rule and learner.model_.variables == (0, 1, 2)
    assert learner.score(X, X[:, 0] & X[:, 1] | X[:, 2]) == 1


@pytest.mark.parametrize("rules", [([0], [1]), ([0, 1], [2, 3])])
def test_whole_weights_still_say_which_rows_matter(rules):
    rng = np.random.default_rng(0)
    X, is_heavy = random_points(900, 20, rng), rng.random(900) < 0.4
    heavy, light = (X[:, columns].sum(axis=1) % 2 for columns in rules)
    learner = AutoClassifier(0).fit(X, np.where(is_heavy, heavy, light), 1 + 19 * is_heavy)
    assert learner.score(X, heavy) > 0.99


def test_independent_repeats_teach_a_random_table():
    rng = np.random.default_rng(0)
    table, seen = rng.integers(2, size=64), rng.integers(64, size=3000)
    y = table[seen] ^ (rng.random(3000) < 0.1)
    assert AutoClassifier(0).fit(all_points(6)[seen], y).score(all_points(6), table) == 1


def test_repeats_count_as_examples_if_the_caller_says_so():
    rng = np.random.default_rng(0)
    X, y = random_points(100, 20, rng), rng.integers(2, size=100)
    counts = rng.integers(20, 40, 100)
    assert AutoClassifier(0, independent_repeats=True).fit(X, y, counts).score(X, y) == 1
    assert AutoClassifier(0).fit(X, y, counts).model_ == AutoClassifier(0).fit(X, y).model_


def test_weights_decide_between_conflicting_labels():
    X = np.tile(all_points(2), (100, 1))
    y = np.r_[X[:200, 0], X[200:, 1]]
    learner = AutoClassifier(0).fit(X, y, np.repeat([0.1, 0.9], 200))
    assert str(learner.model_) == "x1"


def test_every_tiny_table_gives_a_model():
    rng = np.random.default_rng(0)
    for rows, n in product((1, 2, 3, 5, 9), (1, 2, 70)):
        X, y = random_points(rows, n, rng), rng.integers(2, size=rows)
        learner = AutoClassifier(0).fit(
            X, y, 10.0 ** rng.integers(-200, 200, rows) if n == 2 else None
        )
        assert np.isfinite(learner.decision_function(X)).all() and str(learner.model_)


def test_constant_labels_and_constant_columns():
    assert AutoClassifier().fit(all_points(3), ["a"] * 8).predict([[0, 1, 0]]).tolist() == ["a"]
    assert AutoClassifier().fit(np.ones((5, 2)), [0, 0, 0, 1, 1]).predict([[0, 1]]).tolist() == [0]


@pytest.mark.parametrize(
    ("f", "rows", "noise", "variables"),
    [
        (np.bitwise_and, 100, 0, (7, 321)),
        (np.bitwise_xor, 400, 0.1, (7, 321)),
        (np.bitwise_xor, 200, 0, (7, 99, 321)),
        (np.bitwise_xor, 600, 0, tuple(range(0, 500, 6))),
    ],
)
def test_screening_keeps_the_columns_that_matter(f, rows, noise, variables, monkeypatch):
    monkeypatch.setattr(screening, "MAX_COLUMNS", 70)
    learner, accuracy = fit_and_score(lambda X: f.reduce(X[:, variables], axis=1), 500, rows, noise)
    assert accuracy == 1 and learner.model_.variables == variables


@pytest.mark.parametrize("seed", range(3))
def test_a_long_table_whose_part_lacks_the_near_misses(seed, monkeypatch):
    monkeypatch.setattr(classifier, "MAX_ROWS", 2000)  # about one near miss for each literal
    X = random_points(40_000, 24, np.random.default_rng(seed))
    learner = AutoClassifier(seed).fit(X, X[:, :10].all(axis=1))
    assert learner.model_.variables == tuple(range(10))


def test_a_subsample_of_repeated_rows_does_not_flatter_the_held_out_error(monkeypatch):
    monkeypatch.setattr(classifier, "MAX_ROWS", 600)
    monkeypatch.setattr(classifier, "MAX_REFITS", 0)
    rng = np.random.default_rng(0)
    table, indices = rng.integers(2, size=2**11), rng.integers(2**11, size=20_000)
    learner = AutoClassifier(random_state=0).fit(all_points(11)[indices], table[indices])
    (held_out,) = (size.error for size in learner.sizes_ if size.is_chosen)
    assert held_out == pytest.approx(1 - learner.score(all_points(11), table), abs=0.1)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="sample_weight"):
        AutoClassifier().fit([[0], [1]], [0, 1], [1, -1])
    with pytest.raises(InputError, match="random_state"):
        AutoClassifier("seven").fit([[0], [1]], [0, 1])
