import numpy as np
import pytest

from polyreg import DecisionTrees, InputError
from polyreg.concepts.circuits import Circuits, Gate
from polyreg.concepts.conversions import junta_to_tree, tree_to_dnf, truncated
from polyreg.concepts.dnf import DNF
from polyreg.concepts.juntas import Junta
from polyreg.concepts.shapes import DecisionLists, HiddenParities, Tribes
from polyreg.concepts.symmetric import Majorities, Parities
from polyreg.cube.bits import all_points, random_points
from polyreg.theory.fourier import fourier_degree, weight_by_level

POINTS = all_points(7)


@pytest.mark.parametrize(
    ("concepts", "levels"),
    [
        (Parities(5), [0, 0, 0, 0, 0, 1]),
        (Majorities(3), [0, 3 / 4, 0, 1 / 4]),
        (Tribes(2, 2), [1 / 64, 36 / 64, 22 / 64, 4 / 64, 1 / 64]),
        (HiddenParities(4), [0, 1 / 4, 1 / 4, 0, 1 / 4, 1 / 4]),
    ],
)
def test_shapes_have_their_known_spectra(concepts, levels):
    for seed in range(5):
        table = concepts.sample(7, np.random.default_rng(seed))(POINTS)
        assert weight_by_level(table)[: len(levels)].tolist() == levels
        assert fourier_degree(table) == concepts.max_degree(7)


def test_a_decision_list_is_as_deep_as_its_size_allows():
    tree = DecisionLists(6).sample(7, np.random.default_rng(0))
    assert (tree.depth, tree.size, fourier_degree(tree(POINTS))) == (6, 7, 6)


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_circuits_alternate_and_are_far_from_constant(depth):
    rng = np.random.default_rng(0)
    circuit, X = Circuits(depth).sample(300, rng), random_points(300, 300, rng)

    def value(node, x, level):
        if isinstance(node, DNF):
            assert level == 2
            return any(all(x[j] == b for j, b in term) for term in node.terms)
        assert isinstance(node, Gate)
        return (all if level % 2 else any)(value(part, x, level - 1) for part in node.inputs)

    assert circuit(X).tolist() == [value(circuit, x, depth) for x in X]
    assert 0.25 < circuit(X).mean() < 0.75


@pytest.mark.parametrize("seed", range(10))
def test_conversions_keep_the_function(seed):
    rng = np.random.default_rng(seed)
    tree = DecisionTrees(size=12).sample(7, rng)
    junta = Junta([5, 0, 3], rng.integers(2, size=8))
    assert (tree_to_dnf(tree)(POINTS) == tree(POINTS)).all()
    assert (junta_to_tree(junta)(POINTS) == junta(POINTS)).all()
    assert truncated(tree, tree.depth) == tree
    assert truncated(tree, 2).depth == 2
    ones = tree(POINTS).mean()
    assert (truncated(tree, 0)(POINTS) != tree(POINTS)).mean() == min(ones, 1 - ones)


def test_too_few_variables_are_refused():
    with pytest.raises(InputError, match="reads 9 variables"):
        Tribes(3, 3).check(8)
