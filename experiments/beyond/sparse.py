"""How the examples needed grow with n: as n^d for Algorithm 1, and as log n with a penalty."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import t as student

from polyreg.checks import whole_number
from polyreg.plotting.curves import plot_bound, plot_curve, set_log_scale
from polyreg.plotting.style import make_panels, series_style, with_legend
from polyreg.problems.estimate import Estimate
from polyreg.suite import learning
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import SIGNIFICANCE, Verdict, combine_verdicts
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.access import RandomExamples
from polyreg.suite.learning.fitting import seeded
from polyreg.suite.learning.least_examples import MIN_SIZE, least_examples
from polyreg.suite.learning.trials import Trial, error_bound, opt_metrics, trial_count
from polyreg.suite.setting import Setting
from polyreg.suite.streams import Streams

from ..common.figures import CLASSES

TEST_POINTS = 4_000
LEARNERS = {
    "sampled_t": "Algorithm 1",
    "low_degree": "Low-Degree",
    "boosting": "gradient boosting",
    "sparse": "penalised L1",
}
POWERS = {"sparse": (-np.inf, 0.5), "sampled_t": (1.5, np.inf)}  # of n, that the claim allows
NOISES = {"random": "random noise", "boundary": "adversarial noise"}


def check(config: Config) -> None:
    learning.check(config)
    whole_number("max_m", config["max_m"], MIN_SIZE)


def run(config: Config) -> Metrics:
    """Use the search and the fits of `m=least`, but score every learner on the same test points.

    The general runner would give some learners an exact error, and others an interval from many
    more points, which is slower and can leave a trial undecided.
    """
    setting, streams = Setting.of(config), Streams(config)
    problem, opt = setting.problem(config), setting.opt(config)
    points = setting.marginal.sample(TEST_POINTS, streams["test"])
    ones = problem.probability_of_one(points)

    def series(m: int) -> Iterator[Trial]:
        access = RandomExamples(config, setting).with_size(m)
        while True:
            learner = seeded(setting.learner, streams["learner"])
            access.fit(learner, problem, streams)
            yield Trial(Estimate.exactly(float(np.abs(ones - learner.predict(points)).mean())))

    bound = error_bound(opt, 1, setting.epsilon)
    m, trials = least_examples(series, bound, trial_count(config), setting.delta, config["max_m"])
    return {"examples": m, "is_enough": float(bool(trials)), **opt_metrics(opt, bound)}


def growth(runs: pd.DataFrame) -> Estimate | None:
    """Fit examples = c n^power by least squares on logarithms, with its own c for each problem.

    Return the power with its confidence limits, or None if the runs are too few for that.
    """
    logs = np.log(runs[["n", "examples"]].astype(float))
    problems = logs.groupby([runs.concept, runs.noise])
    x, y = (logs - problems.transform("mean")).to_numpy().T
    freedom = len(runs) - problems.ngroups - 1
    if freedom < 1 or x @ x < 1e-9:
        return None
    power = x @ y / (x @ x)
    spread = np.sqrt(np.square(y - power * x).sum() / freedom / (x @ x))
    margin = student.ppf(1 - SIGNIFICANCE, freedom) * spread
    return Estimate(power, power - margin, power + margin)


def judge(runs: pd.DataFrame) -> Finding:
    verdicts, sentences, ends = [], [], []
    for learner, (least, most) in POWERS.items():
        if (own := runs[runs.learner == learner]).empty:
            continue
        power, name = growth(own), LEARNERS[learner]
        if power is None or not own.is_enough.all():
            verdicts.append(Verdict.INCONCLUSIVE)
            sentences.append(f"For {name}, too few runs found a sample size.")
            continue
        if power.high < least or power.low > most:
            verdicts.append(Verdict.REFUTED)
        else:
            is_inside = least < power.low and power.high < most
            verdicts.append(Verdict.HOLDS if is_inside else Verdict.INCONCLUSIVE)
        sentences.append(
            f"For {name}, the examples grow as n^{power.value:.2f} (one-sided 95% limits "
            f"{power.low:.2f} and {power.high:.2f})."
        )
        ends.append(_at_greatest_n(own))
    boosting = runs[runs.learner == "boosting"]
    if ends and len(boosting) and boosting.is_enough.all():
        ends.append(_at_greatest_n(boosting))
    headline = (
        "A penalty on the coefficients saves examples. For trees of depth 2 and DNFs of two short "
        f"terms, on uniform inputs with {runs['noise.rate'].max():.0%} noise, the examples needed "
        f"to reach opt + {runs.epsilon.max():g} were {', '.join(ends)}."
    )
    summary = " ".join(sentences) or "Neither of the two learners was run."
    return Finding(combine_verdicts(verdicts), summary, headline=headline if ends else None)


def _at_greatest_n(runs: pd.DataFrame) -> str:
    """Give the range of one learner's sample sizes over the problems."""
    sizes, name = runs.examples[runs.n == runs.n.max()], LEARNERS[runs.learner.iloc[0]]
    return f"{sizes.min():,.0f} to {sizes.max():,.0f} for {name} on {runs.n.max()} bits"


def table(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for learner, own in runs.groupby("learner", sort=False):
        power = growth(own[own.is_enough == 1])
        at_ends = own.groupby("n").examples.median().iloc[[0, -1]]
        rows.append(
            {
                "learner": LEARNERS.get(str(learner), learner),
                "bits": " to ".join(map(str, at_ends.index)),
                "median examples": " to ".join(f"{m:,.0f}" for m in at_ends),
                "fitted power of n": round(power.value, 2) if power else None,
                "searches given up": int((own.is_enough == 0).sum()),
            }
        )
    return pd.DataFrame(rows)


def figure(runs: pd.DataFrame) -> Figure:
    noises, classes = runs.noise.unique(), runs.concept.unique()
    fig, grid = make_panels(len(noises), len(classes), sharex=True, sharey=True)
    for row, noise in zip(grid, noises, strict=True):
        for axes, concept in zip(row, classes, strict=True):
            panel = runs[(runs.noise == noise) & (runs.concept == concept)]
            for series, learner in enumerate(dict.fromkeys([*LEARNERS, *runs.learner])):
                own = panel[panel.learner == learner]
                found, given_up = own[own.is_enough == 1], own[own.is_enough == 0]
                if len(own):
                    label = LEARNERS.get(learner, learner)
                    plot_curve(axes, found, "n", "examples", series, label=label)
                    axes.plot(given_up.n, given_up.examples, ls="", mfc="w", **series_style(series))
            bits = np.geomspace(runs.n.min(), runs.n.max(), 50)
            steep = bits[bits <= 6 * bits[0]]
            plot_bound(axes, steep, steep**2, "n²")
            plot_bound(axes, bits, 10 * np.log(bits), "10 ln n", series=1)
            axes.set_title(f"{CLASSES.get(concept, concept)}, {NOISES.get(noise, noise)}")
        row[0].set_ylabel("examples needed")
    for axes in grid.flat:
        set_log_scale(axes, "xy")
    for axes in grid[-1]:
        axes.set_xlabel("input bits n")
    return with_legend(fig)


CLAIM = Claim(
    title="With a penalty, the examples needed grow more slowly than √n",
    statement="For decision trees of depth 2 and DNFs of two terms of width 2, on uniform inputs "
    "with 10% random or adversarial noise, the examples that reach opt + ε grow faster than n^1.5 "
    "for Algorithm 1 at degree 2, and slower than √n for L1 regression with a penalty on its "
    "coefficients. Theorem 6 gives n² for the first. Theory gives log n for the second, but that "
    "is not what is judged.",
    method="Each run draws a concept, and searches for the least sample size at which a share "
    "1 − δ of the trials reach opt + ε, with ε = 0.1 and δ = 0.2. Fresh trials confirm it. opt is "
    f"exact, and each learner's error is measured on the same {TEST_POINTS:,} new points. The "
    "penalty is chosen on held-out examples. A power of n is fitted over all four problems, each "
    "with its own constant. The adversary flips the labels at the concept's boundary.",
    judge=judge,
    figure=figure,
    table=table,
    caption="The examples needed against the number of bits, on logarithmic axes. The grey lines "
    "show the two rates of growth. If a search gave up, its marker is hollow.",
    notes=(
        "From 16 to 512 bits log n grows like n^0.23. A fitted power above that does not confirm "
        "logarithmic growth, so only the two limits are judged.",
        "Low-Degree and gradient boosting are shown, and not judged. Boosting has 30 trees of "
        "depth 2. It too picks few bits out of many, but it has no agnostic guarantee.",
        "Algorithm 1's power rests on a short range of n, since each fit costs about n⁶ steps. At "
        "n = 512 it would have 131,329 monomials, eight times what our solver accepts.",
        "The penalty for which log n is proved (`penalty=theory`) is larger than the one chosen "
        "here, and needs far more examples.",
    ),
)
