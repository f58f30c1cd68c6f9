"""What the lecture promises of its learners from examples. Importing this registers them."""

from dataclasses import replace

from polyreg.concepts.shapes import DecisionLists
from polyreg.concepts.sizes import dnf_shape, junta_size, tree_size
from polyreg.learners.doubling import DoublingClassifier
from polyreg.learners.ehrenfeucht_haussler import EhrenfeuchtHausslerClassifier
from polyreg.learners.fourier import FourierClassifier
from polyreg.learners.lookup import LookupClassifier
from polyreg.learners.mos_junta import MOSJuntaClassifier
from polyreg.learners.self_testing import SelfTestingClassifier
from polyreg.learners.verbeurgt import VerbeurgtClassifier
from polyreg.suite.guarantees import Guarantee, guarantee, spans
from polyreg.suite.setting import Setting
from polyreg.theory import lecture

MAX_RANK = 22  # a higher rank asks for more examples than a run can hold


@guarantee.register
def _section_2(learner: LookupClassifier, setting: Setting) -> Guarantee:
    examples = lecture.lookup_examples(setting.n, setting.delta)
    return Guarantee(examples=examples, applies=setting.is_the_lectures_model)


@guarantee.register
def _theorem_5_4(learner: FourierClassifier, setting: Setting) -> Guarantee:
    """The class is known to be concentrated only on all the sets up to some degree."""
    concepts, n, basis = setting.concept_class, setting.n, learner.basis_for(setting.n)
    by_size = lecture.tree_degree(tree_size(concepts, n), setting.epsilon)
    degree = min(concepts.max_degree(n), by_size)
    holds_class = learner.estimates_constant and spans(basis, degree)
    return Guarantee(
        examples=lecture.fourier_examples(len(basis), setting.epsilon, setting.delta),
        applies=holds_class and setting.is_the_lectures_model,
    )


@guarantee.register
def _verbeurgt(learner: VerbeurgtClassifier, setting: Setting) -> Guarantee:
    n, widest, epsilon = setting.n, learner.widest(setting.n), learner.epsilon
    terms, width = dnf_shape(setting.concept_class, n)
    is_wide_enough = widest >= min(n, width) or (
        setting.marginal.is_uniform and widest >= lecture.verbeurgt_width(learner.terms, epsilon)
    )
    is_large_enough = terms <= learner.terms and epsilon <= setting.epsilon
    return Guarantee(
        examples=lecture.verbeurgt_examples(n, learner.terms, widest, epsilon, setting.delta),
        applies=is_wide_enough and is_large_enough and setting.is_realisable,
    )


@guarantee.register
def _ehrenfeucht_haussler(learner: EhrenfeuchtHausslerClassifier, setting: Setting) -> Guarantee:
    concepts, n = setting.concept_class, setting.n
    rank = 1 if isinstance(concepts, DecisionLists) else tree_size(concepts, n).bit_length() - 1
    if rank > MAX_RANK:
        return Guarantee()
    examples = lecture.rank_examples(n, rank, setting.epsilon, setting.delta)
    return Guarantee(examples=examples, applies=setting.is_realisable)


@guarantee.register
def _juntas(learner: MOSJuntaClassifier, setting: Setting) -> Guarantee:
    k = min(int(learner.k), setting.n)
    holds_class = junta_size(setting.concept_class, setting.n) <= k
    return Guarantee(
        examples=lecture.junta_examples(setting.n, k, setting.delta),
        applies=holds_class and setting.is_the_lectures_model,
    )


@guarantee.register
def _self_testing(learner: SelfTestingClassifier, setting: Setting) -> Guarantee:
    once = guarantee(
        learner.copy_of_base(), replace(setting, epsilon=learner.epsilon / 2, delta=0.5)
    )
    return _with_test(learner, once, learner.rounds, setting)


@guarantee.register
def _remark_3_4(learner: DoublingClassifier, setting: Setting) -> Guarantee:
    """The sample must serve the first guess that is large enough."""
    inner = replace(setting, epsilon=learner.epsilon / 2, delta=learner.delta / 2)
    promises = (guarantee(copy, inner) for copy in learner.stages(setting.n))
    first = next((promise for promise in promises if promise.applies), Guarantee())
    applies = first.applies and setting.is_realisable
    return _with_test(learner, replace(first, applies=applies), 1, setting)


def _with_test(
    wrapper: SelfTestingClassifier | DoublingClassifier,
    promise: Guarantee,
    shares: int,
    setting: Setting,
) -> Guarantee:
    if promise.examples is None:
        return Guarantee(promise.factor)
    examples = wrapper.test_size + max(wrapper.test_size, shares * promise.examples)
    is_as_strict = wrapper.epsilon <= setting.epsilon and wrapper.delta <= setting.delta
    return Guarantee(promise.factor, examples, promise.applies and is_as_strict)
