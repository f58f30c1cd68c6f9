"""What Ding's Propositions 10 and 13 promise of L1 regression."""

from polyreg.concepts.dnf import DNFs
from polyreg.cube.basis import Basis
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.suite.degrees import approximant_degree
from polyreg.suite.learning.guarantees.base import Guarantee, spans
from polyreg.suite.setting import Setting
from polyreg.theory.approximants import MIN_ERROR
from polyreg.theory.ding import agnostic_examples, threshold_draws


def proposition_10(learner: L1PolynomialClassifier, setting: Setting) -> Guarantee:
    """Check Proposition 10. Its proof needs only a feasible concept, so the box is optional."""
    basis = learner.basis_for(setting.n)
    contains_class = spans(basis, setting.concept_class.max_degree(setting.n))
    draws_suffice = has_enough_draws(learner, setting)
    return Guarantee(
        factor=2 if learner.threshold == "half" else 1,
        examples=agnostic_examples(len(basis) - 1, setting.epsilon, setting.delta),
        applies=contains_class and draws_suffice,
        by_approximation=draws_suffice and _proposition_13(learner, basis, setting),
    )


def has_enough_draws(learner: L1PolynomialClassifier, setting: Setting) -> bool:
    """Return whether sampled thresholds, if any, cost at most epsilon/3 and delta/3."""
    needed = threshold_draws(setting.epsilon / 3, setting.delta / 3)
    return learner.threshold != "sampled" or learner.draws >= needed


def _proposition_13(learner: L1PolynomialClassifier, basis: Basis, setting: Setting) -> bool:
    """Return whether Proposition 13 covers the run, by approximating every DNF within epsilon/4.

    The errors must add up to at most epsilon. At Proposition 10's m, generalisation adds epsilon/3,
    and the best concept's sample error exceeds opt by at most epsilon/33 (Hoeffding). Approximation
    adds epsilon/4, and a sampled threshold epsilon/6. The box doubles the approximation's share,
    and so does t = 1/2. So with the box, only the best threshold stays within epsilon.
    """
    formulas, n, epsilon = setting.concept_class, setting.n, setting.epsilon
    if not isinstance(formulas, DNFs) or (learner.box and learner.threshold != "best"):
        return False
    return epsilon / 4 >= MIN_ERROR and spans(basis, approximant_degree(formulas, n, epsilon))
