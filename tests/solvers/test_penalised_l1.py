from functools import partial
from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from polyreg import DecisionTrees, DNFs, InputError, L1PolynomialClassifier
from polyreg.cube.sample import Sample
from polyreg.solvers import penalised_l1


def highs_objective(X, y, weights, monomials, box, penalty):
    """The program as it is defined, on the written-out matrix."""
    is_closed = all(S[:j] + S[j + 1 :] in monomials for S in monomials for j in range(len(S)))
    A = np.column_stack([(1 - 2 * X if is_closed else X)[:, S].prod(axis=1) for S in monomials])
    A, y, weights = A[weights > 0], y[weights > 0], weights[weights > 0] / weights.sum()
    prices, identity = [0] + [penalty] * (len(monomials) - 1), sparse.eye(len(y))
    above = [(0, 1 - b if box else None) for b in y]  # p - b
    below = [(0, b if box else None) for b in y]
    solve = partial(
        linprog,
        np.concatenate([prices, prices, weights, weights]),
        A_eq=sparse.hstack([A, -A, -identity, identity]),
        b_eq=y,
        bounds=[(0, None)] * (2 * len(prices)) + above + below,
    )
    tight = {"dual_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9}
    result = solve(options=tight)  # its simplex method can give up on costs below 1e-9
    return (result if result.success else solve(options={"presolve": False})).fun


def random_problem(seed):
    rng = np.random.default_rng(seed)
    n, m, degree = rng.integers(4, 11), int(2 ** rng.uniform(2, 8)), int(rng.integers(1, 4))
    X = (rng.random((m, n)) < rng.choice([0.5, 0.5, 0.15])).astype(int)
    if seed % 3 == 0:  # dependent columns
        X[:, 0], X[:, 1], X[:, -1] = X[:, 2], rng.integers(2), 1 ^ X[:, 2] ^ X[:, 3]
    concept = [DecisionTrees(3), DNFs(3, 2)][seed % 2].sample(n, rng)
    y = concept(X) ^ (rng.random(m) < rng.choice([0, 0.1, 0.5]))
    y[:2] = 0, 1
    weights = [np.ones(m), rng.integers(4, size=m) + 0.0, 10 ** rng.uniform(-6, 0, m)][seed % 7 % 3]
    weights[:2] = 1
    monomials = [S for size in range(degree + 1) for S in combinations(range(n), size)]
    options = {"degree": degree}
    if seed % 5 == 0:
        monomials = [S for S in monomials if not S or rng.random() < 0.5]
        options = {"basis": monomials}
    low, high = [(-3, -0.3), (-3, -0.3), (-14, -3), (-0.5, 9)][seed % 11 % 4]
    options |= {"box": bool(rng.integers(2)), "penalty": 10 ** rng.uniform(low, high)}
    return X, y, weights, monomials, options


# At seed 483, rounding error makes a monomial that is already in the working set seem violated.
@pytest.mark.parametrize("seed", [*range(300), 483])
def test_the_objective_is_that_of_highs(seed):
    X, y, weights, monomials, options = random_problem(seed)
    fit = L1PolynomialClassifier(**options).fit(X, y, weights)
    optimum = highs_objective(X, y, weights, monomials, options["box"], options["penalty"])
    assert fit.objective_ == pytest.approx(optimum, abs=2e-7)
    assert fit.objective_ - 1e-7 <= fit.lower_bound_ <= optimum + 1e-9

    values, terms = fit.polynomial_(X), fit.polynomial_.of_bits.weights[1:]
    loss = np.average(np.abs(values - y), weights=weights)
    assert loss + fit.penalty_ * np.abs(terms).sum() == pytest.approx(fit.objective_, abs=1e-12)
    assert terms.all()
    assert not options["box"] or np.abs(values[weights > 0] - 0.5).max() <= 0.5 + 1e-12


@pytest.mark.parametrize("box", [False, True])
def test_a_scan_within_the_working_set_leaves_the_bound_true_on_the_whole_basis(box, monkeypatch):
    scan, found = penalised_l1._Rounds._violators_within, []

    def recorded(*arguments):
        found.append(scan(*arguments))
        return found[-1]

    monkeypatch.setattr(penalised_l1._Rounds, "_violators_within", recorded)
    rng, penalty = np.random.default_rng(0), 0.05
    X = rng.integers(2, size=(4000, 120))
    sample = Sample.of(X, DNFs(3, 3).sample(120, rng)(X) ^ (rng.random(4000) < 0.1))
    fit = penalised_l1.solve_penalised(sample, penalised_l1.unlisted_basis(120, 3), box, penalty)
    assert any(found)

    signs = np.column_stack([np.ones(len(sample)), 1 - 2.0 * sample.points])
    largest = max(abs((signs.T * (fit.dual * column)) @ signs).max() for column in signs.T)
    assert largest <= penalty * (1 + 1e-12)
    bound = np.minimum(sample.ones - fit.dual / 2, sample.zeros + fit.dual / 2).sum()
    assert bound == pytest.approx(fit.objective, abs=1e-7)


@pytest.mark.parametrize("seed", [seed for seed in range(1000, 1075) if seed % 5])
def test_reordering_columns_and_swapping_labels_changes_no_prediction(seed):
    X, y, weights, _, options = random_problem(seed)
    rng = np.random.default_rng(seed)
    options["penalty"] = "auto" if seed % 4 == 0 else 10 ** rng.uniform(-2.5, -0.7)
    weights = np.ceil(3 * weights)
    options |= {"threshold": ["best", "sampled"][seed % 3 == 1], "random_state": 0}
    order, new = rng.permutation(X.shape[1]), rng.integers(2, size=(200, X.shape[1]))
    plain = L1PolynomialClassifier(**options).fit(X, y, weights)
    changed = L1PolynomialClassifier(**options).fit(X[:, order], 1 - y, weights)
    assert changed.polynomial_(new[:, order]) == pytest.approx(1 - plain.polynomial_(new), abs=1e-6)
    assert (changed.predict(new[:, order]) != plain.predict(new)).all()


@pytest.mark.parametrize(("y", "favoured"), [("aaabb", "a"), ("bbbaa", "b"), ("baab", "b")])
def test_a_tie_goes_to_the_commoner_label_or_else_the_first(y, favoured):
    X = [[label == "a", label == "b"] for label in y]  # p = 1/2 where the two columns agree
    fit = L1PolynomialClassifier(degree=1, penalty=0.01).fit(X, list(y))
    assert fit.polynomial_([[0, 0], [1, 1]]) == pytest.approx(0.5, abs=1e-6)
    assert fit.predict([[0, 0], [1, 1], [1, 0], [0, 1]]).tolist() == [favoured, favoured, "a", "b"]


def test_a_constant_fit_does_not_depend_on_the_first_column():
    X, y = np.array([[0, 0], [0, 1], [0, 1], [1, 1], [0, 0], [0, 1]]), [0, 0, 1, 1, 1, 0]
    for columns in (X, X[:, ::-1]):
        fit = L1PolynomialClassifier(degree=1, penalty=0.9).fit(columns, y, [5, 1, 2, 4, 1, 1])
        assert fit.polynomial_(columns) == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_chosen_penalty_does_not_depend_on_the_order_of_one_hot_columns(seed):
    rng = np.random.default_rng(seed)
    X = np.eye(4, dtype=int)[rng.integers(4, size=(2000, 5))].reshape(2000, 20)
    y = X[:, 0] & X[:, 5] ^ (rng.random(2000) < 0.1)
    plain, shuffled = (
        L1PolynomialClassifier(penalty="theory").fit(columns, y).penalty_
        for columns in (X, X[:, rng.permutation(20)])
    )
    assert plain == shuffled


def test_a_constant_column_joins_no_term():
    X = np.random.default_rng(0).integers(2, size=(300, 12))
    X[:, :6] = 0
    fit = L1PolynomialClassifier(degree=3, penalty=0.05).fit(X, X[:, 7] ^ X[:, 9])
    assert fit.polynomial_.of_bits.basis.monomials == ((), (7, 9))


def test_too_large_a_basis_is_refused_with_the_way_out():
    X, y = np.eye(2, 2000, dtype=int), [0, 1]
    with pytest.raises(InputError, match=r"degree 1 would fit.*penalty="):
        L1PolynomialClassifier(degree=2).fit(X, y)
    with pytest.raises(InputError, match=r"limit is 10,000,000,000: degree 3 would fit$"):
        L1PolynomialClassifier(degree=4, penalty=0.1).fit(X, y)


@pytest.mark.parametrize("penalty", [-1, np.nan, np.inf, "Auto", None, True])
def test_a_bad_penalty_is_named(penalty):
    with pytest.raises(InputError, match="penalty"):
        L1PolynomialClassifier(penalty=penalty).fit([[0], [1]], [0, 1])
