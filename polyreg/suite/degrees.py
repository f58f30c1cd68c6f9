"""The numbers that `learner.degree=auto` and `learner.degree=approximant` stand for."""

from polyreg.concepts.base import ConceptClass
from polyreg.concepts.dnf import DNFs
from polyreg.concepts.sizes import threshold_degree
from polyreg.cube.basis import largest_degree
from polyreg.errors import InputError
from polyreg.suite.job import Config
from polyreg.theory.approximants import dnf_degree

SMALL_BASIS = 2_000  # without a penalty, `auto` stops at this many monomials


def resolve_degree(node: Config, concept_class: ConceptClass, n: int, epsilon: float) -> Config:
    """Replace those two words by numbers in a `learner` node, or in a wrapper's base learner."""
    if isinstance(node.get("base"), dict):
        return {**node, "base": resolve_degree(node["base"], concept_class, n, epsilon)}
    if node.get("degree") == "auto" and node.get("penalty"):
        return {**node, "degree": threshold_degree(concept_class, n)}
    if node.get("degree") == "auto":
        small = max(1, largest_degree(n, SMALL_BASIS))
        return {**node, "degree": min(concept_class.max_degree(n), small)}
    if node.get("degree") == "approximant":
        return {**node, "degree": approximant_degree(concept_class, n, epsilon)}
    return node


def approximant_degree(concept_class: ConceptClass, n: int, epsilon: float) -> int:
    """Return the degree of Proposition 12's approximant, at the error that Proposition 13 needs."""
    if not isinstance(concept_class, DNFs):
        raise InputError(
            f"learner.degree=approximant needs concept=dnf, not {type(concept_class).__name__}"
        )
    width = min(n, concept_class.width or n)
    return min(n, dnf_degree(concept_class.terms, width, epsilon / 4))
