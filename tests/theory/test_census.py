from itertools import combinations, product

import numpy as np

from polyreg.concepts.dnf import DNF
from polyreg.concepts.trees import Branch, Leaf
from polyreg.cube.bits import all_points
from polyreg.theory.census import census

POINTS = all_points(3)


def number(concept):
    return int(concept(POINTS) @ 2 ** np.arange(8))


def trees(variables):
    yield from (Leaf(0), Leaf(1))
    for j in variables:
        below = list(trees(variables - {j}))
        yield from (Branch(j, *pair) for pair in product(below, repeat=2))


def least(concepts, measures):
    found = np.full((len(measures), 256), 99)
    for concept in concepts:
        column = found[:, number(concept)]
        column[:] = np.minimum(column, [measure(concept) for measure in measures])
    return found.tolist()


def test_least_trees_equal_brute_force():
    depths, sizes = least(trees({0, 1, 2}), [lambda t: t.depth, lambda t: t.size])
    assert (census(3).tree_depth.tolist(), census(3).tree_size.tolist()) == (depths, sizes)


def test_least_formulas_equal_brute_force():
    patterns = product([0, 1, None], repeat=3)
    terms = [tuple((j, b) for j, b in enumerate(p) if b is not None) for p in patterns]
    formulas = (DNF(chosen) for size in range(5) for chosen in combinations(terms, size))
    sizes, widths = least(formulas, [lambda f: len(f.terms), lambda f: f.width])
    assert (census(3).dnf_size.tolist(), census(3).dnf_width.tolist()) == (sizes, widths)


def test_known_values_on_4_bits():
    four, parity, conjunction = census(4), 0x6996, 0x8000
    assert [(four.tree_depth <= d).sum() for d in range(5)] == [2, 10, 166, 8406, 65536]
    assert (four.tree_size[parity], four.dnf_size[parity], four.dnf_width[parity]) == (16, 8, 4)
    assert [four.truncation_distance(d)[parity] for d in range(5)] == [0.5] * 4 + [0]
    assert [four.truncation_distance(d)[conjunction] for d in range(5)] == [1 / 16] * 4 + [0]
