"""What the general runner does differently for a learner from membership queries."""

from time import perf_counter

from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.learners.queries.base import QueryLearner
from polyreg.problems.estimate import Estimate
from polyreg.problems.opt import opt_of
from polyreg.problems.oracles import frozen
from polyreg.problems.problem import Problem
from polyreg.suite.job import Config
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
