"""Proposition 10: Algorithm 1 learns Boolean polynomials to opt + epsilon, or 2 opt + epsilon."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from polyreg.plotting.style import COLOURS, make_panels, series_style
from polyreg.suite.claims.claim import Claim, Finding, premises_met
from polyreg.suite.claims.verdicts import Verdict, judge_failure_rate

from ..common.columns import worst_excess_error
from ..common.figures import CLASSES, LEARNERS

ADVERSARIES = ("boundary", "subcube", "rival", "search")
UNSEEN = 1_000  # a run is on unseen points if the cube has this many points for each example
SERIES = {"sampled_t": 0, "half_t": 1}  # a learner has the colour of its bound; others come third
TITLES = CLASSES | {"disjoint_dnf": "Disjoint DNF formulas"}


def judge(runs: pd.DataFrame) -> Finding:
    verdict, summary = judge_failure_rate(runs, "its true error exceeds the bound")
    summary += (
        f" The sample sizes run from {runs.examples.min():,.0f} to {runs.examples.max():,.0f}."
    )
    if len(unseen := runs[_has_unseen_points(runs)]):
        summary += (
            f" In {unseen.trials.sum():,.0f} trials the sample held less than one in {UNSEEN:,} of "
            f"the cube's points, and the true error exceeded opt by at most "
            f"{worst_excess_error(unseen).max():z.3f}."
        )
    return Finding(verdict, summary, headline=_headline(runs) if verdict == Verdict.HOLDS else None)


def _headline(runs: pd.DataFrame) -> str | None:
    ring = runs[_is_ring(runs)]
    half, sampled = ring[ring.learner == "half_t"], ring[ring.learner == "sampled_t"]
    if half.empty or sampled.empty:
        return None
    return (
        f"L1 regression kept Proposition 10's bounds in {(runs.trials - runs.failures).sum():,.0f} "
        f"of {runs.trials.sum():,.0f} trials, each with at least {runs.examples.min():,.0f} "
        f"examples.{_describe_unseen(runs)} The two bounds really differ: on the ring, t = 1/2 "
        f"errs {(half.true_error / half.opt_upper).mean():.2f} opt, while the worst error of a "
        f"sampled t is {sampled.worst_true_error.max():.2g}."
    )


def _describe_unseen(runs: pd.DataFrame) -> str:
    if (unseen := runs[_has_unseen_points(runs)]).empty:
        return ""
    return (
        f" Only {unseen.trials.sum():,.0f} of them, on up to {unseen.n.max():.0f} bits and at ε = "
        f"{unseen.epsilon.max():g}, had a cube far larger than the sample."
    )


def _is_ring(runs: pd.DataFrame) -> pd.Series:
    return runs.marginal == "parity_ring"


def _has_unseen_points(runs: pd.DataFrame) -> pd.Series:
    return (runs.marginal == "uniform") & (np.log2(UNSEEN * runs.examples) < runs.n)


def table(runs: pd.DataFrame) -> pd.DataFrame:
    runs = runs[premises_met(runs)]
    is_scattered, is_unseen = runs.concept == "scattered", _has_unseen_points(runs)
    kinds = {
        "unseen points, scattered basis": is_unseen & is_scattered,
        "unseen points": is_unseen,
        "scattered basis": is_scattered,
        "the ring": _is_ring(runs),
        "adversarial noise": runs.noise.isin(ADVERSARIES),
    }
    rows = runs.assign(
        problems=np.select(list(kinds.values()), list(kinds), "independent noise"),
        learner=runs.learner.replace(LEARNERS),
        excess=worst_excess_error(runs),
    )
    columns = {
        "n": ("n", "max"),
        "ε": ("epsilon", "max"),
        "δ": ("delta", "max"),
        "trials": ("trials", "sum"),
        "over the bound": ("failures", "sum"),
        "worst error − opt": ("excess", "max"),
    }
    return rows.groupby(["problems", "learner"], sort=False).agg(**columns).reset_index()


def figure(runs: pd.DataFrame) -> Figure:
    """Draw the ring, with a panel for each class. If overrides removed it, draw all the runs."""
    is_ring = _is_ring(runs)
    classes = (runs[is_ring] if is_ring.any() else runs).groupby("concept", sort=False)
    fig, (row,) = make_panels(1, len(classes), sharey=True)
    fig.set_figheight(3.9)
    for axes, (concept, own) in zip(row, classes, strict=True):
        _draw_panel(axes, own)
        axes.set_title(TITLES.get(concept, concept), fontweight="bold")
    row[0].set_ylabel("true error of L1 regression")
    fig.supxlabel("opt, the true error of the best function in the class", fontsize="medium")
    fig.suptitle("The threshold t decides between opt and 2 opt", fontsize="x-large")
    return fig


def _draw_panel(axes: Axes, runs: pd.DataFrame) -> None:
    """Draw each learner and its bound in one colour, with their names on the lines."""
    epsilon, opt = runs.epsilon.max(), np.array([0, max(1.1 * runs.opt_upper.max(), 0.01)])
    for factor, name in enumerate(["opt + ε", "2 opt + ε"], 1):
        (line,) = axes.plot(opt, factor * opt + epsilon, "--", color=COLOURS[factor - 1], lw=1.2)
        _name_line(axes, line, f"bound: {name}", above=factor == 2)
    for learner, own in runs.groupby("learner", sort=False):
        style = series_style(SERIES.get(learner, 2))
        (line,) = axes.plot(own.groupby("opt_upper").true_error.mean(), lw=2.5, ms=6.5, **style)
        _name_line(axes, line, LEARNERS.get(learner, learner), learner != "half_t", "bold")
    axes.set_xlim(*opt)


def _name_line(axes: Axes, line: Line2D, name: str, above: bool, weight: str = "normal") -> None:
    """Write a name along a straight line, towards its right end."""
    start, end = np.asarray(line.get_xydata())[[0, -1]]
    run, rise = end - start
    axes.text(
        start[0] + 0.7 * run,
        start[1] + 0.7 * rise,
        f"{name}\n" if above else f"\n{name}",  # the empty row keeps the name off the line
        rotation=np.degrees(np.arctan2(rise, run)),
        transform_rotates_text=True,
        ha="center",
        va="center",
        linespacing=1.9,
        color=line.get_color(),
        fontsize="large",
        fontweight=weight,
    )


CLAIM = Claim(
    title="Proposition 10: agnostic learning of Boolean polynomials",
    statement="Take any distribution and any set of N monomials, and let opt be the least error "
    "of a 0/1-valued polynomial over them. With enough examples and with probability 1 − δ, "
    "Algorithm 1 errs at most opt + ε with a sampled threshold, and at most 2 opt + ε with "
    "t = 1/2.",
    method="Every trial draws m = (576/ε²)(2(N+1) ln(36/ε) + ln(12/δ)) examples, and opt is exact. "
    "On small cubes, the labels of a planted concept are flipped independently, or by one of four "
    "adversaries: at the boundary, on a subcube, towards a rival concept, and where a search finds "
    "that t = 1/2 suffers most. The ring here is that on three bits, each replaced by the parity "
    "of three inputs, so it needs degree 3. A *scattered* basis has five monomials, of degrees 1 "
    "to 4, for each five bits. All these samples cover their cube many times, so a look-up table "
    "would pass too. The cells with *unseen points* rule that out. They have 32 uniform bits and "
    "10% noise, and their basis is scattered or of degree 1.",
    judge=judge,
    figure=figure,
    caption="Algorithm 1 on the ring, a distribution that is built to be hard for t = 1/2. Each "
    "dot is the mean over one cell's trials, and each dashed line is the bound for the threshold "
    "of its colour. t = 1/2 climbs along 2 opt. A sampled t makes no error: the ring's labels have "
    "no noise, and a thresholded polynomial matches them though no concept of the class does. The "
    "panels agree because the best polynomial of degree 3 is here also a DNF of width 3 and a tree "
    "of depth 3.",
    table=table,
    notes=(
        "The paper states no sample size. Ours is Theorem 6's at ε/3 and δ/3, with N + 1 for the "
        "VC dimension. The thresholds are drawn at ε/3 and δ/3 too.",
        "Most of the cells in which a constant meets the bound are the ring's. They show that "
        "t = 1/2 needs its factor 2, and the other cells show that Algorithm 1 learns.",
        "For trees, parities and DNF formulas, opt is over that class. It lies within the Boolean "
        "polynomials of the fit's degree, so its bound follows from the proposition.",
        "The best t with no box is not Algorithm 1. The same proof covers it, so it is judged too.",
        "The polynomial running time is not judged here.",
    ),
)
