"""Section 4, row 2: DNF formulas."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.concepts.dnf import DNF, DNFs
from polyreg.plotting.style import make_panels, with_legend
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import combine_verdicts

from ..common.columns import with_columns
from .mansour_bound import draw_set_counts, judge_set_counts
from .table import cost_table, draw_costs, judge_costs


class PartlyWideDNFs(DNFs):
    """Formulas in which half of the terms have n/2 literals, and so pass Verbeurgt's cut-off."""

    def sample(self, n: int, rng: np.random.Generator) -> DNF:
        wide = DNFs(self.terms, max(1, n // 2)).sample(n, rng).terms[: self.terms // 2]
        return DNF(DNFs(self.terms - len(wide)).sample(n, rng).terms + wide)


def _fits(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[with_columns(runs, "cost").cost.notna()]


def _counts(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.drop(_fits(runs).index)


def judge(runs: pd.DataFrame) -> Finding:
    parts = (judge_costs, _fits(runs)), (judge_set_counts, _counts(runs))
    findings = [judge_part(part) for judge_part, part in parts if len(part)]
    verdict = combine_verdicts(finding.verdict for finding in findings)
    return Finding(verdict, " ".join(finding.summary for finding in findings))


def figure(runs: pd.DataFrame) -> Figure:
    fig, grid = make_panels(2, 2)
    draw_costs(grid.flat[:3], _fits(runs))
    with_legend(fig, columns=4)
    draw_set_counts(grid[1, 1], _counts(runs))
    return fig


CLAIM = Claim(
    title="Section 4: DNF formulas, within explicit limits on the cost",
    statement="The lecture lists DNF formulas of polynomial size as learned in time n^O(log(n/ε)) "
    "from random examples (Verbeurgt). With queries the time is n^O(log log n) at constant ε "
    "(Mansour), and poly(n/ε) by Jackson's Harmonic Sieve. These rates of growth cannot be tested. "
    "The verdict is only on three limits of our own, for the random targets below, with s terms. "
    "(1) From 3,000 examples, Verbeurgt's learner takes at most one step for each possible term of "
    "at most w literals, summed over the w up to lg(2s/ε). (2) Mansour's learner and the Sieve ask "
    "no more queries than one textbook Goldreich–Levin search at the threshold 1/(2s + 1). (3) "
    "Tribes of width w are ε-concentrated on w^(w lg(1/ε)) sets, which is the bound behind "
    "Mansour's entry.",
    method="No finite n refutes an O(·), so each entry becomes an explicit *limit* on a counted "
    "cost: steps for a learner from examples, and queries for the others. A trial draws a new "
    "target, fits once, and measures the error on 20,000 fresh points. Here a target has n/4 "
    "terms. Half are narrow, and half have n/2 literals, which is past Verbeurgt's cut-off. Those "
    "are almost never true, so a learner can ignore them. A *masked* target is XORed with the "
    "parity of n/2 random bits. That moves its coefficients to long sets, which only chosen "
    "queries find. It is no small DNF, but the proofs for queries cover it unchanged. Mansour's "
    "bound is checked exactly, on balanced tribes.",
    judge=judge,
    figure=figure,
    table=lambda runs: cost_table(_fits(runs)),
    meets_premises=lambda runs: runs.premises_met != 0,
    caption="Three panels show a learner's mean cost beside 2ⁿ and its limit, which is the same "
    "for plain and masked targets. The gap between masked and plain targets is the cost of finding "
    "long sets. The last panel shows the number of sets on which tribes are ε-concentrated, with "
    "Mansour's bound dashed.",
    notes=(
        "The limits are worst cases, and lie far above the measured costs. They rule out a cost "
        "of 2ⁿ at the greater n, but cannot tell n^O(log log n) from a polynomial.",
        "The lecture derives the entry for examples from the row above. That works only at "
        "constant ε: see [the circuits](#lecturetable_circuits). Verbeurgt's own argument gives "
        "the entry at every ε.",
        "Departures from the papers: Verbeurgt's learner tries the widths from 1 upwards, and "
        "stops once a cover is good enough. Mansour's halves its threshold until a test on random "
        "examples passes. The Harmonic Sieve boosts with MadaBoost. Both use "
        "[our search](#lecturegoldreich_levin) for heavy coefficients.",
    ),
)
