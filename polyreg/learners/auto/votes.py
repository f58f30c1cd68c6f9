"""The model that `AutoClassifier` learns: a weighted vote over logic gates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from polyreg.concepts.base import Concept
from polyreg.cube.bits import Bits, Floats, Words, pack, unpack
from polyreg.cube.terms import Literal, Term
from polyreg.errors import InputError
from polyreg.learners.auto.gates import And, Gate, Wave, literal_bitsets, opposite
from polyreg.learners.auto.wording import BitNames, Wording

MAX_DEPTH = 64  # of nested gates
SHOWN_WEIGHTS = 30
MAX_OPERAND_LENGTH = 400  # characters; a longer one is given a name and a line of its own
ROWS_AT_ONCE = 2**15
MAX_UNCOMPILED_WORK = 2 * 10**8  # rows times terms; beyond it, numba is worth the time to import


@dataclass(frozen=True, repr=False)
class Vote(Concept):
    """A linear threshold function of features, each an input bit or a gate.

    The label is 1 where the bias plus the weights of the true literals is at least 0. A vote that
    one literal decides is called a *rule*, and prints as a formula.

    Parameters
    ----------
    n : int
        The number of input bits. They are the nodes 0 to n - 1.
    gates : tuple of And, Xor, Count or Wave
        Node n + i is `gates[i]`, which may read the inputs and earlier gates.
    literals : tuple of (int, int)
        The features that vote. (j, b) is true where node j has the value b.
    weights : tuple of float
        The weight of each literal.
    bias : float
        The constant term.
    ranking : Vote or None, default=None
        A longer vote on the same bits, which `log_odds` uses to tell sure cases from doubtful ones.
        A rule alone has just two scores. It never changes a label.
    wording : Wording or None, default=None
        How `print` writes the input bits. By default they are x0, x1, ...

    Attributes
    ----------
    variables : tuple of int
        The input bits that the vote reads.
    rule : (int, int) or None
        The literal that decides the label, if the vote is a rule.
    term_sizes : list of int
        The number of tests in each term. A rule has those of its DNF or CNF, whichever has fewer.

    Examples
    --------
    >>> from polyreg.learners.auto.gates import Xor
    >>> vote = Vote(2, (Xor(((0, 1), (1, 1))),), literals=((2, 1),), weights=(2.0,), bias=-1.0)
    >>> print(vote)
    x0 xor x1
    >>> vote([[0, 1], [1, 1]]).tolist()
    [1, 0]
    """

    n: int
    gates: tuple[Gate, ...]
    literals: Term
    weights: tuple[float, ...]
    bias: float
    ranking: "Vote | None" = None
    wording: Wording | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        depths = [0] * self.n
        for literals in self._literal_groups:
            if not all(0 <= node < len(depths) and value in (0, 1) for node, value in literals):
                raise InputError("a vote's literals must be 0 or 1 at an input or an earlier gate")
            depths.append(1 + max((depths[node] for node, _ in literals), default=0))
        if max(depths) > MAX_DEPTH:
            raise InputError(f"a vote's gates may be nested at most {MAX_DEPTH} deep")
        weighted = [(gate.literals, gate.steps) for gate in self.gates if isinstance(gate, Wave)]
        for literals, weights in [*weighted, (self.literals, self.weights)]:
            if len(literals) != len(weights):
                raise InputError(f"a vote has {len(weights)} weights for {len(literals)} literals")

    @property
    def _literal_groups(self) -> list[Term]:
        """The operands of each gate, followed by the literals that vote."""
        return [*(gate.literals for gate in self.gates), self.literals]

    @property
    def variables(self) -> tuple[int, ...]:
        read = {node for literals in self._literal_groups for node, _ in literals}
        return tuple(sorted(node for node in read if node < self.n))

    @property
    def size(self) -> int:
        """The total number of literals, including those inside gates."""
        return sum(map(len, self._literal_groups))

    @property
    def term_sizes(self) -> list[int]:
        sizes = [1] * self.n
        for gate in self.gates:
            sizes.append(sum(sizes[node] for node, _ in gate.literals))
        terms = self.literals
        if len(terms) == 1 and terms[0][0] >= self.n:
            top = self.gates[terms[0][0] - self.n]
            if isinstance(top, And) and any(node >= self.n for node, _ in top.literals):
                terms = top.literals
        return [sizes[node] for node, _ in terms]

    def log_odds(self, points: Bits) -> Floats:
        """Estimate the log-odds of the label 1. They are at least 0 where the vote says 1."""
        margins = self.margins(points)
        return agreeing(self.ranking.margins(points), margins >= 0) if self.ranking else margins

    def margins(self, points: Bits) -> Floats:
        """Return the bias plus the weights of the true literals, at each point."""
        totals, add = np.zeros(len(points)), _add_to_members
        if len(points) * len(self.literals) > MAX_UNCOMPILED_WORK:
            from polyreg.learners.auto.intersections import add_to_members as add
        for start in range(0, len(points) if self.literals else 0, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            sets = literal_bitsets(self.literals, self._node_bitsets(points[rows]))
            add(sets, np.array(self.weights, np.float64), totals[rows])
        return totals + self.bias

    def features(self, points: Bits, limit: int) -> Bits:
        """Return the values of the inputs and of the first `limit` gates, one column each."""
        return unpack(np.array(self._node_bitsets(points)[: self.n + limit]), len(points)).T

    def _node_bitsets(self, points: Bits) -> list[Words]:
        """Evaluate the circuit: return the bitset of the points where each node is 1."""
        nodes = list(pack(np.ascontiguousarray(points[:, : self.n].T)))
        nodes += nodes[:1] * (self.n - len(nodes))  # stand-ins for missing, unused columns
        for gate in self.gates:
            nodes.append(gate.apply(literal_bitsets(gate.literals, nodes)))
        return nodes

    def evaluate(self, points: Bits) -> Bits:
        return (self.margins(points) >= 0).view(np.uint8)

    @property
    def rule(self) -> Literal | None:
        """The literal that is true exactly where the label is 1, or None if there is none."""
        if len(self.literals) != 1 or (self.bias >= 0) == (self.bias + self.weights[0] >= 0):
            return None
        return self.literals[0] if self.bias < 0 else opposite(self.literals[0])

    def format(self, names: Sequence[str]) -> str:
        """Write a rule as a formula, and any other vote as its largest weights, one a line."""
        return self._text(BitNames(names))

    def __str__(self) -> str:
        return self._text(self.wording) if self.wording else super().__str__()

    def _text(self, wording: Wording) -> str:
        lines = self.lines(wording, SHOWN_WEIGHTS)
        return "\n".join(lines if self.rule else ["true if these add up to at least 0:", *lines])

    def lines(self, wording: Wording, limit: int) -> list[str]:
        """Write the rule, or the bias and up to `limit` weights."""
        writer = _FormulaWriter(self, wording)
        if self.rule:
            return [writer.text(self.rule), *writer.definitions]
        heaviest = np.argsort(-np.abs(self.weights), kind="stable")[:limit]
        lines = [f"{self.bias:<+10.15g} always"]
        for i in heaviest:
            lines.append(f"{self.weights[i]:<+10.15g} if {writer.text(self.literals[i])}")
        if hidden := len(self.literals) - len(heaviest):
            lines.append(f"... and {hidden:,} more terms, none larger")
        return lines + writer.definitions

    def __repr__(self) -> str:
        return f"<Vote of {len(self.literals):,} features on {self.n:,} bits>"


def _add_to_members(sets: Words, weights: Floats, totals: Floats) -> None:
    for members, weight in zip(sets, weights, strict=True):
        totals += weight * unpack(members[None], len(totals))[0]


def agreeing(margins: Floats, labels: NDArray[np.bool_]) -> Floats:
    """Move margins that disagree with the labels to just the right side of 0, in the same order.

    A margin that agrees by 1 moves by 0.01, and a larger one by less.
    """
    signs = np.where(labels, 1, -1)
    agreeing: Floats = signs * 0.1 * np.exp(np.arcsinh(signs * margins / 0.2))
    return agreeing


def round_weights(
    weights: Mapping[Literal, float], bias: float, decimals: int
) -> tuple[dict[Literal, float], float]:
    """Round the weights and drop those that become 0. Round the bias to end in an extra digit 5.

    A margin can then never be exactly 0. So someone who adds up the printed numbers gets the same
    label as floating-point arithmetic does.
    """
    short = {literal: round(float(weight), decimals) for literal, weight in weights.items()}
    midway = round(float(np.floor(bias * 10**decimals) + 0.5) / 10**decimals, decimals + 1)
    return {literal: weight for literal, weight in short.items() if weight}, midway


class _FormulaWriter:
    """Writes literals as formulas.

    A long operand is replaced by a name such as <1> and defined once, in `definitions`. Otherwise
    shared gates could make the text exponentially long.
    """

    def __init__(self, vote: Vote, wording: Wording) -> None:
        self.vote, self.wording = vote, wording
        self.definitions: list[str] = []
        self._operands: dict[Literal, str] = {}

    def text(self, literal: Literal) -> str:
        node, value = literal
        if node < self.vote.n:
            return self.wording.literal(node, value)
        gate = self.vote.gates[node - self.vote.n]
        if not (isinstance(gate, And) and all(part < self.vote.n for part, _ in gate.literals)):
            return gate.format(self._operand, value)
        if value:
            return self.wording.conjunction(gate.literals)
        return self.wording.disjunction(tuple(map(opposite, gate.literals)))

    def _operand(self, literal: Literal) -> str:
        if literal[0] < self.vote.n:
            return self.text(literal)
        if literal not in self._operands:
            operand = f"({(text := self.text(literal))})"
            if len(text) > MAX_OPERAND_LENGTH:
                operand = f"<{len(self.definitions) + 1}>"
                self.definitions.append(f"where {operand} is {text}")
            self._operands[literal] = operand
        return self._operands[literal]
