"""Fact 3.3: how the sizes of trees, DNF formulas and juntas bound each other."""

import numpy as np

from polyreg.concepts.conversions import junta_to_tree, tree_to_dnf
from polyreg.concepts.juntas import Junta
from polyreg.concepts.trees import DecisionTrees, Tree
from polyreg.cube.bits import Bits, all_points, random_points
from polyreg.suite.job import Config, Metrics
from polyreg.suite.streams import stream
from polyreg.theory.fourier import influences

from ..common.mistakes import mistake_of
from .inequalities import CENSUS, compare, draw_concepts
from .inequalities import check as check
from .inequality_claims import Part, inequality_claim


def run(config: Config) -> Metrics:
    return _on_census(config) if config["family"] == "all" else _on_conversions(config)


def _on_census(config: Config) -> Metrics:
    """Compare the least possible sizes, over all functions of 4 bits."""
    r, relevant = config["level"], _count_relevant(CENSUS.tables)
    of_depth, juntas = CENSUS.tree_depth == r, relevant == r
    leaves, terms = CENSUS.tree_size, CENSUS.dnf_size
    smaller, larger = (leaves, terms) if mistake_of(config, "converse") else (terms, leaves)
    return compare(
        config,
        leaves=(leaves[of_depth], 2**r, leaves.max()),
        variables=(relevant[of_depth], leaves[of_depth], CENSUS.n),
        terms=(smaller[of_depth], larger[of_depth], smaller.max()),
        junta_depth=(CENSUS.tree_depth[juntas], r, CENSUS.n),
        junta_width=(CENSUS.dnf_width[juntas], r, CENSUS.n),
        junta_terms=(terms[juntas], 2**r, terms.max()),
    )


def _on_conversions(config: Config) -> Metrics:
    """Compare sizes after converting random trees and juntas. A wrong result counts as infinite."""
    n, r, rng = config["n"], min(config["level"], config["n"]), stream(config, "sample")
    points = all_points(n)

    def dnf_measures(tree: Tree, table: Bits) -> tuple[float, float, float]:
        formula = tree_to_dnf(tree)
        if (tree(points) != table).any() or (formula(points) != table).any():
            return np.inf, np.inf, np.inf
        return tree.depth, formula.width, len(formula.terms)

    trees, tables = draw_concepts(config, DecisionTrees(r, size=max(1, 3 * 2**r // 4)))
    sizes = [tree.size for tree in trees]
    juntas = [Junta.planted(table, n, rng) for table in random_points(len(trees), 2**r, rng)]
    depths, widths, terms = np.transpose(
        [dnf_measures(junta_to_tree(f), f(points)) for f in juntas]
    )
    return compare(
        config,
        leaves=(sizes, [2**tree.depth for tree in trees], 2**n),
        variables=(_count_relevant(tables), sizes, n),
        terms=([dnf_measures(*pair)[2] for pair in zip(trees, tables, strict=True)], sizes, 2**n),
        junta_depth=(depths, r, n),
        junta_width=(widths, r, n),
        junta_terms=(terms, 2**r, 2**n),
    )


def _count_relevant(tables: Bits) -> np.ndarray:
    return np.asarray(np.count_nonzero(influences(tables), axis=-1))


CLAIM = inequality_claim(
    {
        "leaves": Part("Depth limits size", "leaves", "2 to the power of the depth"),
        "variables": Part("A tree is a junta", "variables that matter", "leaves"),
        "terms": Part("A tree is a DNF", "terms", "leaves"),
        "junta_depth": Part("A junta is a shallow tree", "depth", "variables"),
        "junta_width": Part("A junta is a narrow DNF", "width", "variables"),
        "junta_terms": Part("A junta is a small DNF", "terms", "2 to the power of the variables"),
    },
    title="Fact 3.3: trees, DNF formulas and juntas",
    statement="A tree of depth d has at most 2^d leaves. A tree with s leaves reads at most s "
    "variables, and is a DNF formula of at most s terms. A function of r variables has a tree of "
    "depth r, and a formula of width r with at most 2^r terms.",
    method="On 4 bits, every measure is the least possible, found by dynamic programming. Larger "
    "trees and juntas are converted, and each result is compared with its truth table.",
    caption="The cases closest to each of the six bounds. Three are met exactly at every size. The "
    "other three have room: s leaves read at most s − 1 variables, and only a leaf labelled 1 "
    "becomes a term. The two bounds on terms reach the table's ratio of 1 only at the constant 1.",
)
