"""Corollary 5.12: the Low-Degree algorithm learns decision trees of size s."""

from math import ceil, log2

import pandas as pd
from matplotlib.figure import Figure

from polyreg.concepts.trees import Tree
from polyreg.errors import InputError
from polyreg.plotting.style import make_panels, with_legend
from polyreg.suite.claims.claim import Claim, Finding, premises_met
from polyreg.suite.claims.verdicts import judge_failure_rate
from polyreg.suite.job import Config, Metrics
from polyreg.suite.setting import clean_problem

from .low_degree import FAILS_IF, check_learner, describe_sizes, plot_errors, run_learner

check = check_learner


def run(config: Config) -> Metrics:
    if not isinstance(tree := clean_problem(config).concept, Tree):
        raise InputError("Corollary 5.12 needs concept=tree, decision_list or hidden_parity")
    degree = ceil(log2(tree.size / config["epsilon"]))
    return {**run_learner(config, degree), "leaves": tree.size, "depth": tree.depth}


def judge(runs: pd.DataFrame) -> Finding:
    verdict, summary = judge_failure_rate(runs, FAILS_IF)
    deeper = runs.trials[runs.depth > runs.promised_degree].sum()
    summary += f" In {deeper:,.0f} trials the tree was deeper than the degree."
    return Finding(verdict, f"{summary} {describe_sizes(runs)}")


def table(runs: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "leaves": ("leaves", "max"),
        "greatest depth": ("depth", "max"),
        "degree": ("promised_degree", "max"),
        "examples": ("examples", "max"),
        "worst error": ("worst_true_error", "max"),
    }
    return runs[premises_met(runs)].groupby("concept").agg(**columns).reset_index()


def figure(runs: pd.DataFrame) -> Figure:
    fig, [[axes]] = make_panels()
    plot_errors(axes, runs)
    return with_legend(fig, columns=1)


CLAIM = Claim(
    title="Corollary 5.12: small trees from random examples",
    statement="Decision trees with s leaves are learnt to error ε from uniform random examples, in "
    "time n^O(log(s/ε)/ε). The time is not measured. The verdict is on a statement that implies "
    "it: the Low-Degree algorithm reaches ε at degree ⌈lg(s/ε)⌉.",
    method="The Low-Degree algorithm runs at degree ⌈lg(s/ε)⌉, with the sample size that the notes "
    "on Theorem 5.4 derive. The targets are random trees, decision lists, which are the deepest "
    "trees for their size, and hidden parities. Errors are exact.",
    judge=judge,
    figure=figure,
    table=table,
    caption="The mean error at each degree. Only the runs at the promised degree are judged. Deep "
    "trees are easy, because few inputs reach their deep leaves. It is the parity that needs a "
    "degree of about lg s.",
    notes=(
        "The lecture goes through total influence, which costs the factor 1/ε in the exponent. We "
        "test a stronger statement without it. At most s/2 inner nodes lie at depth D. Replacing "
        "each by its mean gives a polynomial of degree D, at a squared distance of at most "
        "s/2^(D + 1). For D = ⌈lg(s/ε)⌉ that is the ε/2 that Theorem 5.4 needs.",
        "The runs show that a degree of about lg s is needed. They do not show that the further "
        "lg(1/ε) is: on these targets, half of the promised degree already has a mean error below "
        "ε.",
        "The lecture's final n^O(log n) assumes a constant ε and a polynomial s.",
    ),
)
