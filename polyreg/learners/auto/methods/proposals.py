"""Candidate features for feature pursuit: gates that correlate with the current residuals.

A feature's *gradient* is the sum of the residuals over the rows where it is 1. The lasso gives a
new feature a nonzero weight only if that exceeds the feature's penalty in absolute value.
"""

from collections.abc import Sequence

import numpy as np

from polyreg.cube.bits import Floats, Ints, Words, table_indices
from polyreg.cube.kernels.bitsets import bitset, column_bitsets
from polyreg.cube.kernels.compiled import vectorised
from polyreg.cube.transforms import walsh_hadamard
from polyreg.learners.auto.circuit import Circuit
from polyreg.learners.auto.gates import And, Xor
from polyreg.learners.auto.intersections import intersection_weights, set_weights
from polyreg.learners.auto.screening import MAX_COLUMNS, best_partners

MAX_FEATURE_SIZE = 32  # input literals in a feature's formula
XOR = 4  # a kind of gate. Kind 2u + v, from 0 to 3, is (first = u) AND (second = v)
TRIPLE_ROWS = 1024  # rows for the scan of all triples, or 4 times as many if columns are few


def penalty_factors(sizes: Floats) -> Floats:
    """Return the penalty of features of these sizes, relative to that of a single input."""
    return 1 + 0.15 * (sizes - 1)


def largest_gradients(
    circuit: Circuit, nodes: Sequence[int], residuals: Floats, penalty: float, number: int
) -> list[int]:
    """Return up to `number` of the nodes with the largest gradient relative to their penalty."""
    gradients = np.abs(set_weights(circuit.bitsets(nodes), residuals))
    gradients /= penalty * penalty_factors(circuit.sizes_of(nodes))
    return [nodes[i] for i in np.argsort(-gradients, kind="stable")[:number] if gradients[i] > 0.5]


def simplifications(circuit: Circuit, node: int) -> list[int]:
    """Return the gates among an AND's or XOR's operands, and the gate without each operand."""
    gate = circuit.gates.get(node)
    if not isinstance(gate, And | Xor):
        return []
    rests = [gate.literals[:i] + gate.literals[i + 1 :] for i in range(len(gate.literals))]
    operands = [part for part, _ in gate.literals if part in circuit.gates]
    if isinstance(gate, And):
        return operands + [circuit.all_of(rest)[0] for rest in rests]
    return operands + [circuit.parity_of(part for part, _ in rest)[0] for rest in rests]


def best_combinations(
    circuit: Circuit,
    parents: Sequence[int],
    partners: Sequence[int],
    derivatives: tuple[Floats, Floats],
    penalty: float,
    number: int,
    rng: np.random.Generator,
) -> list[int]:
    """Find each parent's best AND and XOR with a partner, and return the best `number` of them."""
    constant = circuit.all_of(())[0]
    first, second = circuit.bitsets([*parents, constant]), circuit.bitsets([*partners, constant])
    residuals, curvatures = (intersection_weights(first, second, d, rng) for d in derivatives)
    sizes = np.add.outer(circuit.sizes_of(parents), circuit.sizes_of(partners))
    penalties = np.where(sizes <= MAX_FEATURE_SIZE, penalty * penalty_factors(sizes), 1e100)
    gains, choices = _best_gates(residuals, curvatures, penalties)
    found = []
    for index in np.argsort(-gains.ravel(), kind="stable")[: min(number, (gains > 0).sum())]:
        partner, kind = divmod(int(choices.flat[index]), 5)
        a, b = parents[index // 2], partners[partner]
        pair = [(a, kind >> 1), (b, kind & 1)]
        found.append(circuit.parity_of([a, b]) if kind == XOR else circuit.all_of(pair))
    return [node for node, _ in found]


@vectorised
def _best_gates(residuals: Floats, curvatures: Floats, penalties: Floats) -> tuple[Floats, Ints]:
    """Find each parent's best AND and best XOR, by the estimated gain of a Newton step.

    Entry (a, b) of `residuals` and `curvatures` is the sum over the rows where parent a and partner
    b are both 1. The last row and column belong to the constant 1, so inclusion and exclusion give
    the sums g and h for every kind of gate. A choice is coded as 5 * partner + kind.
    """
    gains, choices = np.zeros((len(penalties), 2)), np.zeros((len(penalties), 2), np.int64)
    g, h = residuals[-1, -1], curvatures[-1, -1] + 1e-9
    for a in range(len(penalties)):
        ga, ha = residuals[a, -1], curvatures[a, -1]
        for b in range(penalties.shape[1]):
            gb, hb = residuals[-1, b], curvatures[-1, b]
            gab, hab = residuals[a, b], curvatures[a, b]
            gradients = (g - ga - gb + gab, gb - gab, ga - gab, gab, ga + gb - 2 * gab)
            curvature_sums = (h - ha - hb + hab, hb - hab, ha - hab, hab, ha + hb - 2 * hab)
            for kind in range(5):
                curvature, slot = curvature_sums[kind], kind // XOR
                excess = abs(gradients[kind] - g * curvature / h) - penalties[a, b] / 2
                gain = max(0.0, excess) ** 2 / (abs(curvature * (1 - curvature / h)) + 0.5)
                if gain > gains[a, slot]:
                    gains[a, slot], choices[a, slot] = gain, 5 * b + kind
    return gains, choices


def heavy_parities(circuit: Circuit, residuals: Floats, columns: Ints, number: int) -> list[int]:
    """Return the parities of `columns` that correlate most with the residuals, beyond chance."""
    cells = table_indices(circuit.examples.points[:, columns])
    sizes = np.abs(walsh_hadamard(np.bincount(cells, residuals, 2 ** len(columns))))
    sizes[0] = 0
    largest_by_chance = np.sqrt(2 * np.log(len(sizes)) * (residuals @ residuals))
    heavy = np.flatnonzero(sizes > largest_by_chance)
    heavy = heavy[np.argsort(-sizes[heavy], kind="stable")[:number]]
    digits = np.arange(len(columns))
    return [circuit.parity_of(columns[subset >> digits & 1 == 1].tolist())[0] for subset in heavy]


def heavy_triples(circuit: Circuit, weights: Floats, number: int) -> list[int]:
    """Return parities of three columns that correlate with the label, even if no subset does."""
    examples = circuit.examples
    rows = np.flatnonzero(weights)[: TRIPLE_ROWS * (1 if examples.n > 256 else 4)]
    rows = rows[: len(rows) // 64 * 64]
    if not len(rows) or examples.n > MAX_COLUMNS:
        return []
    columns, labels = column_bitsets(examples.points[rows]), bitset(examples.labels[rows])
    strengths, triples = best_triples(columns, labels)
    best = np.argsort(-strengths, kind="stable")[: min(number, np.count_nonzero(strengths))]
    return [circuit.parity_of(triple)[0] for triple in triples[best].tolist()]


def best_triples(columns: Words, labels: Words) -> tuple[Ints, Ints]:
    """For each column a, find the later b < c whose XOR with a correlates most with the labels."""
    n, words = columns.shape
    strengths, triples = np.zeros(n, np.int64), np.zeros((n, 3), np.int64)
    by_word = np.ascontiguousarray(columns.T)
    for a in range(n - 2):
        pair_strengths, partners = best_partners(by_word, labels ^ columns[a], 64 * words, a + 1)
        b = pair_strengths.argmax()
        strengths[a], triples[a] = pair_strengths[b], (a, b, partners[b])
    return strengths, triples
