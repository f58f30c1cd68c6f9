"""A weighted vote over features, each a gate on input bits and earlier features.

It is plain data. Nodes 0 to n - 1 are the inputs, and node n + i is `gates[i]`. The label is 1
where the bias and the weights of the true literals add up to at least 0. A vote with one literal
is a rule, and prints as a formula.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyreg.concepts.base import Concept
from polyreg.concepts.dnf import Literal, Term
from polyreg.concepts.gates import Feature, Wave, opposite, true_sets
from polyreg.cube.bits import Bits, Floats, Words
from polyreg.cube.bitsets import column_bitsets
from polyreg.cube.compiled import compiled
from polyreg.errors import InputError

SHOWN_WEIGHTS = 30
LONGEST_OPERAND = 400  # characters; a longer one is given a name and a line of its own
BITS_AT_ONCE = 2**30  # nodes times points


@dataclass(frozen=True, repr=False)
class Vote(Concept):
    n: int
    gates: tuple[Feature, ...]
    literals: Term
    weights: tuple[float, ...]
    bias: float

    def __post_init__(self) -> None:
        readers = [*(gate.literals for gate in self.gates), self.literals]
        for nodes, literals in enumerate(readers, self.n):
            if not all(0 <= node < nodes and value in (0, 1) for node, value in literals):
                raise InputError("a vote's literals must be 0 or 1 at an input or an earlier gate")
        weighted = [(gate.literals, gate.steps) for gate in self.gates if isinstance(gate, Wave)]
        for literals, weights in [*weighted, (self.literals, self.weights)]:
            if len(literals) != len(weights):
                raise InputError(f"a vote has {len(weights)} weights for {len(literals)} literals")

    @property
    def variables(self) -> tuple[int, ...]:
        read = {node for part in (*self.gates, self) for node, _ in part.literals}  # type: ignore[attr-defined]
        return tuple(sorted(node for node in read if node < self.n))

    @property
    def size(self) -> int:
        """The number of literals in all."""
        return len(self.literals) + sum(len(gate.literals) for gate in self.gates)

    def margins(self, points: Bits) -> Floats:
        """The bias plus the weights of the true literals, at each point."""
        totals = np.full(len(points), self.bias, np.float64)
        rows = max(64, BITS_AT_ONCE // (self.n + len(self.gates) + len(self.literals)))
        for start in range(0, len(points) if self.literals else 0, rows):
            nodes = list(column_bitsets(points[start : start + rows, : self.n]))
            nodes += nodes[:1] * (self.n - len(nodes))  # last columns that nothing reads
            for gate in self.gates:
                nodes.append(gate.apply(true_sets(gate.literals, nodes)))
            sets = true_sets(self.literals, nodes)
            add_weights(sets, np.array(self.weights, np.float64), totals[start : start + rows])
        return totals

    def evaluate(self, points: Bits) -> Bits:
        return (self.margins(points) >= 0).view(np.uint8)

    def format(self, names: Sequence[str]) -> str:
        """A formula if one literal decides, and else the heaviest weights, one a line."""
        writer = _Writer(self, names)
        if len(self.literals) > 1:
            return "\n".join([*self._weight_lines(writer), *writer.definitions])
        if (self.bias >= 0) == (self.bias + sum(self.weights) >= 0):
            return "true" if self.bias >= 0 else "false"
        rule = self.literals[0] if self.bias < 0 else opposite(self.literals[0])
        return "\n".join([writer.text(rule), *writer.definitions])

    def __repr__(self) -> str:
        return f"<Vote of {len(self.literals):,} features on {self.n:,} bits>"

    def _weight_lines(self, writer: "_Writer") -> list[str]:
        heaviest = np.argsort(-np.abs(self.weights), kind="stable")[:SHOWN_WEIGHTS]
        lines = ["true where these add up to at least 0:", f"{self.bias:+9.3f}  always"]
        lines += [f"{self.weights[i]:+9.3f}  if {writer.text(self.literals[i])}" for i in heaviest]
        if hidden := len(self.literals) - len(heaviest):
            lines.append(f"and {hidden:,} lighter weights")
        return lines


class _Writer:
    """Writes gates in place, but for long ones, so that the text is linear in the model's size."""

    def __init__(self, vote: Vote, names: Sequence[str]) -> None:
        self.vote, self.names = vote, names
        self.definitions: list[str] = []
        self._operands: dict[Literal, str] = {}

    def text(self, literal: Literal) -> str:
        node, value = literal
        if node < self.vote.n:
            return self.names[node] if value else f"not {self.names[node]}"
        return self.vote.gates[node - self.vote.n].format(self._operand, value)

    def _operand(self, literal: Literal) -> str:
        if literal[0] < self.vote.n:
            return self.text(literal)
        if literal not in self._operands:
            operand = f"({(text := self.text(literal))})"
            if len(text) > LONGEST_OPERAND:
                operand = f"<{len(self.definitions) + 1}>"
                self.definitions.append(f"where {operand} is {text}")
            self._operands[literal] = operand
        return self._operands[literal]


@compiled
def add_weights(sets: Words, weights: Floats, totals: Floats) -> None:
    """Add each set's weight to the totals of its members."""
    sums = np.empty(64)
    for word in range(sets.shape[1]):
        sums[:] = 0
        for i in range(len(weights)):
            members, weight = sets[i, word], weights[i]
            for bit in range(64):
                sums[bit] += weight if members >> np.uint64(bit) & np.uint64(1) else 0.0
        for bit in range(min(64, len(totals) - 64 * word)):
            totals[64 * word + bit] += sums[bit]
