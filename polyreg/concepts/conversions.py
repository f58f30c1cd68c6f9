"""From one representation to another: O'Donnell's Fact 3.3 and Proposition 5.11."""

from polyreg.checks import whole_number
from polyreg.concepts.dnf import DNF
from polyreg.concepts.juntas import Junta
from polyreg.concepts.trees import Branch, Leaf, Tree
from polyreg.cube.bits import Bits


def tree_to_dnf(tree: Tree) -> DNF:
    """One term for each path to a leaf labelled 1."""
    return DNF(tuple(tuple(sorted(path)) for path, label in tree.paths() if label))


def junta_to_tree(junta: Junta) -> Tree:
    """Query the junta's variables, last first, until the label is settled."""

    def tree(table: Bits, k: int) -> Tree:
        if table.min() == table.max():
            return Leaf(int(table[0]))
        if_zero, if_one = (tree(half, k - 1) for half in table.reshape(2, -1))
        return if_zero if if_zero == if_one else Branch(junta.variables[k - 1], if_zero, if_one)

    return tree(junta.table, len(junta.variables))


def truncated(tree: Tree, depth: int) -> Tree:
    """Cut the tree at this depth. A new leaf gets the likelier label under uniform inputs."""
    if not isinstance(tree, Branch):
        return tree
    if whole_number("depth", depth) == 0:
        return Leaf(int(sum(label * 0.5 ** len(path) for path, label in tree.paths()) >= 0.5))
    below = (truncated(child, depth - 1) for child in (tree.if_zero, tree.if_one))
    return Branch(tree.variable, *below)
