"""The guarantees for the learners from membership queries.

The learner of Gopalan, Kalai and Klivans has none here, since their theorem asks for more steps
than any run takes.
"""

from polyreg.concepts.sizes import dnf_shape, junta_size, tree_size
from polyreg.learners.queries.common.refining import RefiningLearner
from polyreg.learners.queries.juntas import QueryJunta
from polyreg.learners.queries.kushilevitz_mansour import KushilevitzMansour
from polyreg.suite.learning.guarantees.base import Guarantee
from polyreg.suite.setting import Setting


def _query_guarantee(
    learner: KushilevitzMansour | RefiningLearner | QueryJunta, setting: Setting, covers_class: bool
) -> Guarantee:
    is_confident_enough = learner.delta <= setting.delta
    return Guarantee(
        applies=covers_class and is_confident_enough and setting.is_uniform_and_realisable
    )


def kushilevitz_mansour(learner: KushilevitzMansour, setting: Setting) -> Guarantee:
    """Check that the threshold t keeps the squared distance to the concept within epsilon.

    Each estimated coefficient is within t/4. For a tree with s leaves, the omitted Fourier weight
    is at most s t, and at most 2s/t sets are listed. For degree d and t <= 2^(1-d), no weight is
    omitted, and at most 4^(d-1) sets are listed.
    """
    concepts, n, t = setting.concept_class, setting.n, learner.threshold
    by_size = tree_size(concepts, n) <= 8 * setting.epsilon / (9 * t)
    by_degree = 1 << concepts.max_degree(n) <= 2 * min(1, 4 * setting.epsilon**0.5) / t
    return _query_guarantee(learner, setting, by_size or by_degree)


def dnf(learner: RefiningLearner, setting: Setting) -> Guarantee:
    """Check that the search goes down to 1/(2s + 1), where a DNF of s terms has a coefficient.

    Mansour's proof asks for a far lower threshold. A run that gives up before it reaches that one
    still counts as covered.
    """
    terms, _ = dnf_shape(setting.concept_class, setting.n)
    goes_low_enough = 2 * terms + 1 <= 1 / learner.min_threshold
    is_as_strict = learner.epsilon <= setting.epsilon
    return _query_guarantee(learner, setting, goes_low_enough and is_as_strict)


def juntas(learner: QueryJunta, setting: Setting) -> Guarantee:
    covers_class = junta_size(setting.concept_class, setting.n) <= learner.k
    return _query_guarantee(learner, setting, covers_class)
