"""What the papers promise of a learner: true error at most factor * opt + epsilon."""

from dataclasses import dataclass
from functools import singledispatch

from polyreg.cube.basis import count_monomials
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.suite.setting import Setting
from polyreg.theory.ding import agnostic_examples, threshold_draws


@dataclass(frozen=True)
class Guarantee:
    factor: int = 1
    examples: int | None = None  # the sample size that the theorem asks for
    applies: bool = False  # whether its other premises hold

    def covers(self, m: int) -> bool:
        return self.applies and m >= (self.examples or 0)


@singledispatch
def guarantee(learner: object, setting: Setting) -> Guarantee:
    """No theorem covers an unknown learner. It is measured against opt + epsilon all the same."""
    return Guarantee()


@guarantee.register
def _proposition_10(learner: L1PolynomialClassifier, setting: Setting) -> Guarantee:
    """Its proof needs only that the class is feasible for the LP, so it holds with no box too."""
    basis, degree = learner.basis_for(setting.n), setting.concept_class.max_degree(setting.n)
    holds_class = degree <= basis.degree and (
        sum(len(monomial) <= degree for monomial in basis.monomials)
        == count_monomials(setting.n, degree)
    )
    draws_needed = threshold_draws(setting.epsilon / 3, setting.delta / 3)
    return Guarantee(
        factor=2 if learner.threshold == "half" else 1,
        examples=agnostic_examples(len(basis) - 1, setting.epsilon, setting.delta),
        applies=holds_class and (learner.threshold != "sampled" or learner.draws >= draws_needed),
    )
