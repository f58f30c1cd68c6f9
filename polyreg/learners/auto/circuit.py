"""The features that the methods have built, and the stages in which they report their progress."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from polyreg.concepts.dnf import Literal
from polyreg.concepts.gates import And, Feature, Xor, true_sets
from polyreg.concepts.votes import Vote
from polyreg.cube.bits import Floats, Words
from polyreg.learners.auto.examples import Examples


class Circuit:
    """Gates on the columns of some examples. Nodes are numbered as in a `Vote`, each built once."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.gates: dict[int, Feature] = {}
        self.sizes = [1] * examples.n  # the inputs in each node's formula
        self._nodes: dict[Feature, int] = {}
        self._sets = dict(enumerate(examples.columns))

    def add(self, gate: Feature) -> Literal:
        if gate not in self._nodes:
            self._nodes[gate] = len(self.sizes)
            self.gates[len(self.sizes)] = gate
            self.sizes.append(sum(self.sizes[node] for node, _ in gate.literals))
        return self._nodes[gate], 1

    def all_of(self, literals: Iterable[Literal]) -> Literal:
        """The AND, with ANDs among its operands opened."""
        parts: set[Literal] = set()
        for node, value in literals:
            gate = self.gates.get(node)
            parts.update(gate.literals if value and isinstance(gate, And) else [(node, value)])
        return parts.pop() if len(parts) == 1 else self.add(And(tuple(sorted(parts))))

    def parity_of(self, nodes: Iterable[int]) -> Literal:
        """The XOR, with XORs among its operands opened."""
        parts: set[Literal] = set()
        for node in nodes:
            gate = self.gates.get(node)
            parts ^= set(gate.literals if isinstance(gate, Xor) else [(node, 1)])
        return parts.pop() if len(parts) == 1 else self.add(Xor(tuple(sorted(parts))))

    def __getitem__(self, node: int) -> Words:
        """The rows on which a node is 1. Bits past the last row mean nothing."""
        if node not in self._sets:
            gate = self.gates[node]
            self._sets[node] = gate.apply(self.sets(gate.literals))
        return self._sets[node]

    def sets(self, literals: Iterable[Literal]) -> Words:
        return true_sets(tuple(literals), self)

    def vote(self, n: int, weights: Mapping[Literal, float], bias: float) -> Vote:
        """A model on the caller's n columns, with only the gates that it needs."""
        needed = {node for node, _ in weights}
        for node in reversed(self.gates):
            if node in needed:
                needed.update(part for part, _ in self.gates[node].literals)
        kept = [node for node in self.gates if node in needed]
        numbers = dict(enumerate(self.examples.variables.tolist()))
        numbers.update(zip(kept, range(n, n + len(kept)), strict=True))

        def renumbered(literals: Iterable[Literal]) -> tuple[Literal, ...]:
            return tuple((numbers[node], int(value)) for node, value in literals)

        gates = [
            replace(g, literals=renumbered(g.literals)) for g in map(self.gates.get, kept) if g
        ]
        gates = [
            g if hasattr(g, "steps") else replace(g, literals=tuple(sorted(g.literals)))
            for g in gates
        ]
        return Vote(n, tuple(gates), renumbered(weights), tuple(map(float, weights.values())), bias)


@dataclass(frozen=True)
class Stage:
    """A hypothesis on a method's way from simple to complex."""

    margins: Floats  # log-odds of the label 1, on every row
    size: int  # literals
    bias: float
    weights: Callable[[], Mapping[Literal, float]]  # put off, since most stages are passed over


# A method sees the labels only through the weights, in which a held-back row has 0.
Method = Callable[[Circuit, Floats, np.random.Generator], Iterator[Stage]]
