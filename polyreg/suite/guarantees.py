"""What the papers promise of a learner: true error at most factor * opt + epsilon."""

from dataclasses import dataclass
from functools import singledispatch

from polyreg.concepts.dnf import DNFs
from polyreg.cube.basis import Basis, count_monomials
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.suite.setting import Setting
from polyreg.theory.approximants import LEAST_ERROR, dnf_degree
from polyreg.theory.ding import agnostic_examples, threshold_draws


@dataclass(frozen=True)
class Guarantee:
    factor: int = 1
    examples: int | None = None  # the sample size that the theorem asks for
    applies: bool = False  # whether its other premises hold
    by_approximation: bool = False  # whether Proposition 13's premises hold, which do as well

    def covers(self, m: int) -> bool:
        return (self.applies or self.by_approximation) and m >= (self.examples or 0)


@singledispatch
def guarantee(learner: object, setting: Setting) -> Guarantee:
    """No theorem covers an unknown learner. It is measured against opt + epsilon all the same."""
    return Guarantee()


@guarantee.register
def _proposition_10(learner: L1PolynomialClassifier, setting: Setting) -> Guarantee:
    """Its proof needs only that the class is feasible for the LP, so it holds with no box too."""
    basis = learner.basis_for(setting.n)
    holds_class = spans(basis, setting.concept_class.max_degree(setting.n))
    draws_needed = threshold_draws(setting.epsilon / 3, setting.delta / 3)
    draws_enough = learner.threshold != "sampled" or learner.draws >= draws_needed
    return Guarantee(
        factor=2 if learner.threshold == "half" else 1,
        examples=agnostic_examples(len(basis) - 1, setting.epsilon, setting.delta),
        applies=holds_class and draws_enough,
        by_approximation=draws_enough and _proposition_13(learner, basis, setting),
    )


def _proposition_13(learner: L1PolynomialClassifier, basis: Basis, setting: Setting) -> bool:
    """Whether the basis comes within e = epsilon/4 of every DNF, and the learner can afford that.

    At Proposition 10's m, generalisation costs epsilon/3, and the best concept's sample error
    exceeds opt by at most epsilon/33 (Hoeffding). Approximation costs e, and sampled thresholds
    epsilon/6. The box doubles e, and so does t = 1/2. The box leaves room for neither other cost.
    """
    formulas, n = setting.concept_class, setting.n
    if not isinstance(formulas, DNFs) or (learner.box and learner.threshold != "best"):
        return False
    width, error = min(n, formulas.width or n), setting.epsilon / 4
    return error >= LEAST_ERROR and spans(basis, min(n, dnf_degree(formulas.terms, width, error)))


def spans(basis: Basis, degree: int) -> bool:
    """Whether the basis has every monomial up to this degree."""
    return degree <= basis.degree and (
        sum(len(monomial) <= degree for monomial in basis.monomials)
        == count_monomials(basis.n, degree)
    )
