import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from polyreg import (
    DecisionTrees,
    DNFs,
    GopalanKalaiKlivans,
    HarmonicSieve,
    InputError,
    Juntas,
    KushilevitzMansour,
    Mansour,
    QueryJunta,
)
from polyreg.cube.bits import all_points, random_points
from polyreg.cube.polynomial import Polynomial
from polyreg.learners.queries.gopalan_kalai_klivans import project_onto_l1_ball
from polyreg.problems.persistent_noise import persistent_flips

LEARNERS = [KushilevitzMansour, Mansour, HarmonicSieve, QueryJunta, GopalanKalaiKlivans]


def distance(learner, concepts, n, rate=0.0):
    rng = np.random.default_rng(0)
    concept, flips = concepts.sample(n, rng), persistent_flips(lambda X: rate, n, rng)
    learner.set_params(random_state=0).fit_oracle(lambda X: concept(X) ^ flips(X), n)
    X = random_points(20_000, n, rng)
    return np.mean(learner.predict(X) != concept(X))


@pytest.mark.parametrize(("n", "rate"), [(1000, 0), (100, 0.1)])
def test_kushilevitz_mansour_learns_a_deep_tree(n, rate):
    assert distance(KushilevitzMansour(), DecisionTrees(5), n, rate) == 0


@pytest.mark.parametrize("kind", [Mansour, HarmonicSieve])
def test_dnf_learners_reach_their_error(kind):
    learner = kind(epsilon=0.02)
    assert distance(learner, DNFs(8, 4), 50) <= 0.02 and learner.passed_


@pytest.mark.parametrize("kind", [Mansour, HarmonicSieve])
def test_dnf_learners_give_up_on_a_random_function(kind):
    coins = persistent_flips(lambda X: 0.5, 40, np.random.default_rng(0))
    assert not kind(min_threshold=0.1, random_state=0).fit_oracle(coins, 40).passed_


def test_the_sieve_needs_no_correlation_below_jacksons():
    learner = HarmonicSieve(epsilon=0.002, min_threshold=1 / 9)
    assert distance(learner, DNFs(4, 3), 30) <= 0.002 and learner.passed_


def test_a_junta_among_100_000_bits():
    junta = Juntas(8).sample(100_000, np.random.default_rng(0))
    learner = QueryJunta(8, random_state=0).fit_oracle(junta, 100_000)
    assert learner.model_.variables == junta.variables
    assert (learner.model_.table == junta.table).all() and learner.queries_ < 600


def test_the_hardest_junta_is_found_at_the_stated_rate():
    def conjunction(X):
        return X[:, :4].all(axis=1)

    fits = (
        QueryJunta(4, delta=0.3, random_state=s).fit_oracle(conjunction, 70) for s in range(100)
    )
    assert sum(fit.model_.variables != (0, 1, 2, 3) for fit in fits) <= 30


@pytest.mark.slow
def test_gopalan_kalai_klivans_descends_under_noise():
    learner = GopalanKalaiKlivans(8, steps=8)
    assert distance(learner, DecisionTrees(3), 40, rate=0.15) <= 0.01
    assert learner.losses_[-1] < learner.losses_[0] - 0.03


@pytest.mark.parametrize("radius", [0.5, 2, 100])
def test_projection_agrees_with_a_general_optimiser(radius):
    weights = np.random.default_rng(0).normal(size=6)
    polynomial = Polynomial.of_parities(6, {(j,): weight for j, weight in enumerate(weights)})
    sizes = minimize(
        lambda sizes: np.square(sizes - np.abs(weights)).sum(),
        np.zeros(6),
        bounds=[(0, None)] * 6,
        constraints={"type": "ineq", "fun": lambda sizes: radius - sizes.sum()},
        tol=1e-14,
    ).x
    expected = (1 - 2.0 * all_points(6)) @ (np.sign(weights) * sizes)
    assert project_onto_l1_ball(polynomial, radius)(all_points(6)) == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("kind", LEARNERS)
@pytest.mark.parametrize("n", [1, 3, 70])
def test_the_protocol(kind, n):
    asked = []

    def f(X):
        asked.append(len(X))
        return X[:, 0] & X[:, -1]

    X, learner = random_points(200, n, np.random.default_rng(0)), kind(random_state=1)
    with pytest.raises(NotFittedError):
        learner.predict(X)
    measured = learner.fit_oracle(f, n).measurements()
    assert measured["queries"] + measured["examples"] == sum(asked)
    assert (pickle.loads(pickle.dumps(learner)).predict(X) == f(X)).all()
    assert clone(learner).fit_oracle(f, n).measurements() == measured
    with pytest.raises(InputError, match="columns"):
        learner.predict(np.zeros((1, n + 1)))


@pytest.mark.parametrize("kind", LEARNERS)
def test_every_bad_parameter_is_named_before_any_query(kind):
    for name in kind().get_params():
        with pytest.raises(InputError, match=name):
            kind(**{name: -1}).fit_oracle(pytest.fail, 10)


@pytest.mark.parametrize("kind", LEARNERS)
def test_a_failed_fit_leaves_the_previous_one(kind):
    learner = kind(random_state=0).fit_oracle(lambda X: X[:, 0] & X[:, 1], n=4)
    before = learner.measurements()
    with pytest.raises(ZeroDivisionError):
        learner.fit_oracle(lambda X: 1 / 0, n=5)
    assert learner.measurements() == before
