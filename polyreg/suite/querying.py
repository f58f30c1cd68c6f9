"""What the general runner does differently for a learner from membership queries.

Importing this registers those learners' guarantees. Gopalan, Kalai and Klivans have none here,
since their theorem asks for more steps than any run takes.
"""

from time import perf_counter

from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.learners.queries.base import QueryLearner
from polyreg.learners.queries.juntas import QueryJunta
from polyreg.learners.queries.kushilevitz_mansour import KushilevitzMansour
from polyreg.learners.queries.refining import RefiningLearner
from polyreg.problems.estimate import Estimate
from polyreg.problems.opt import opt_of
from polyreg.problems.oracles import frozen
from polyreg.problems.problem import Problem
from polyreg.suite.guarantees import Guarantee, guarantee
from polyreg.suite.job import Config
from polyreg.suite.lecture_guarantees import dnf_shape, junta_size, tree_size
from polyreg.suite.setting import Setting, opt_time_limit, stream


def check_queries(config: Config, setting: Setting) -> None:
    if config["m"] == "theory":
        raise InputError("m=theory: a learner from queries ignores m, and asks for what it needs")
    setting.learner.check(setting.n)


def queried_problem(config: Config, setting: Setting) -> tuple[Problem, Estimate]:
    """The problem with its noise frozen, and the opt of that."""
    noisy = setting.problem(config)
    problem = frozen(noisy, stream(config, "sample"))
    if problem is noisy:
        return problem, setting.opt(config)
    return problem, opt_of(problem, stream(config, "opt"), opt_time_limit(config))


def fit_by_queries(learner: QueryLearner, problem: Problem) -> dict[str, float]:
    def label(points: Bits) -> Bits:
        return problem.chance_of_one(points).astype("uint8")

    started = perf_counter()
    learner.fit_oracle(label, problem.n)
    return {"fit_seconds": perf_counter() - started, **learner.measurements()}


def _promise(
    learner: KushilevitzMansour | RefiningLearner | QueryJunta, setting: Setting, suits: bool
) -> Guarantee:
    is_the_model = (
        setting.marginal.is_uniform and setting.has_clean_labels and setting.plants_member
    )
    return Guarantee(applies=suits and is_the_model and learner.delta <= setting.delta)


@guarantee.register
def _kushilevitz_mansour(learner: KushilevitzMansour, setting: Setting) -> Guarantee:
    """Bound the squared distance, with each estimate within t/4.

    With s leaves, at most s t is left out and at most 2s/t sets are listed. At degree d and
    t <= 2^(1-d), nothing is left out and at most 4^(d-1) sets are listed.
    """
    concepts, n, t = setting.concept_class, setting.n, learner.threshold
    by_size = tree_size(concepts, n) <= 8 * setting.epsilon / (9 * t)
    by_degree = 1 << concepts.max_degree(n) <= 2 * min(1, 4 * setting.epsilon**0.5) / t
    return _promise(learner, setting, by_size or by_degree)


@guarantee.register
def _dnf(learner: RefiningLearner, setting: Setting) -> Guarantee:
    """The search must reach 1/(2s + 1), where a DNF is sure to have a coefficient.

    Mansour's proof asks for a far lower threshold. A run that gives up for want of it still counts.
    """
    terms, _ = dnf_shape(setting.concept_class, setting.n)
    goes_low_enough = 2 * terms + 1 <= 1 / learner.min_threshold
    return _promise(learner, setting, goes_low_enough and learner.epsilon <= setting.epsilon)


@guarantee.register
def _junta(learner: QueryJunta, setting: Setting) -> Guarantee:
    return _promise(learner, setting, junta_size(setting.concept_class, setting.n) <= learner.k)
