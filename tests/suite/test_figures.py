from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from polyreg import InputError, load_runs, plot_runs, sweep
from polyreg.io.writing import write_csv
from polyreg.suite.tracking.table import GENERAL_RUNNER, L1_REGRESSION, with_derived_metrics

LEARNERS = {"half_t": (True, "half"), "best_t": (False, "best")}


def table(n=(8, 16), **metrics):
    """Make the runs of half_t and best_t, as an older release stored them."""
    rows = [
        {
            "learner": learner,
            "n": size,
            "epsilon": 0.1,
            "seed": seed,
            "runner._target_": GENERAL_RUNNER,
            "learner._target_": L1_REGRESSION,
            "learner.degree": "auto",
            "learner.box": box,
            "learner.threshold": threshold,
            "status": "FINISHED",
            "true_error": 0.25,
            "baseline_error": 0.5,
        }
        for (learner, (box, threshold)), size, seed in product(LEARNERS.items(), n, (0, 1))
    ]
    return with_derived_metrics(pd.DataFrame(rows).assign(**metrics))


def exact(**changes):
    bounds = lambda runs: np.where(runs.learner == "half_t", 0.3, 0.2)  # noqa: E731
    return table(**{"opt": 0.1, "bound": bounds} | changes)


def legend(figure):
    return [" ".join(text.get_text().split()) for text in figure.legends[0].get_texts()]


def notes(figure):
    return " ".join(figure.legends[0].get_title().get_text().split())


def levels(figure):
    return {line.get_label(): line.get_ydata()[0] for line in figure.axes[0].lines}


def test_the_legend_shows_every_setting_in_which_the_learners_differ():
    assert legend(plot_runs(exact())) == [
        "best_t (no box, threshold=best)",
        "half_t (box, threshold=half)",
        *("opt", "opt + ε (best_t)", "2 opt + ε (half_t)", "best constant"),
    ]


def test_settings_that_differ_between_joined_sweeps_are_shown():
    runs = exact()
    runs.insert(0, "m", np.where(runs.learner == "half_t", 100, 5000))
    figure = plot_runs(runs, x="learner", hue="n")
    assert "half_t (m=100, box," in figure.axes[0].get_xticklabels()[1].get_text()
    runs = runs.assign(m=runs.n**2)
    runs.insert(0, "marginal.n", runs.n)
    assert "Changing with n: m." in notes(plot_runs(runs, x="n"))


def test_the_settings_of_many_learners_along_x_go_into_a_note():
    runs = exact().assign(learner=lambda runs: runs.learner + runs.seed.astype(str))
    figure = plot_runs(runs, x="learner")
    assert figure.axes[0].get_xticklabels()[0].get_text() == "best_t0"
    assert "; half_t1 (box, threshold=half)." in notes(figure)


def test_a_line_at_a_single_x_is_a_stroke_through_its_point():
    runs = exact().query("learner == 'best_t' or n == 8").assign(bound=lambda runs: 3 * runs.bound)
    [axes] = plot_runs(runs, xscale="log").axes
    [stroke] = [line for line in axes.lines if line.get_label() == "bound (half_t)"]
    axes.figure.draw_without_rendering()
    middle = stroke.get_transform().transform(stroke.get_xydata()).mean(axis=0)
    assert axes.transData.inverted().transform(middle) == pytest.approx([8, 0.9])
    assert axes.get_ylim()[1] > 0.9


def test_opt_is_taken_off_every_line_beside_the_excess_error():
    assert list(levels(plot_runs(exact(), y="excess_error")).values()) == pytest.approx(
        [0.15, 0.15, 0, 0.1, 0.2, 0.4]
    )


def test_bounds_come_from_the_bracket_of_an_unknown_opt():
    runs = table(opt_lower=0.05, opt_upper=0.15)
    figure = plot_runs(runs)
    shades = [shade.get_paths()[0].vertices[:, 1] for shade in figure.axes[0].collections[2:]]
    ranges = [(shade.min(), shade.max()) for shade in shades]
    assert np.allclose(ranges, [(0.05, 0.15), (0.15, 0.25), (0.2, 0.4)])
    assert legend(figure)[-1] == "opt only bracketed"


def test_a_bracketed_excess_error_is_a_range_and_is_not_left_out():
    runs = table(opt_lower=0.05, opt_upper=0.15)
    assert runs.excess_error.isna().all()
    figure = plot_runs(runs, y="excess_error")
    assert np.allclose(figure.axes[0].collections[1].get_segments()[0], [[8, 0.1], [8, 0.2]])
    assert "In 8 of 8 runs opt is only bracketed" in notes(figure)


def test_a_degree_that_changed_is_marked_and_named():
    figure = plot_runs(exact(n=(8, 16, 20, 30), degree=lambda runs: 3.0 - (runs.n > 22)))
    marks = [(text.get_position()[0], text.get_text()) for text in figure.axes[0].texts]
    assert marks == [(8, "$d$ = 3"), (30, "$d$ = 2")]
    assert "The degree d is 2 for n = 30; 3 for n = 8 to 20." in notes(figure)
    by_learner = exact(degree=lambda runs: 2.0 + runs["learner.box"])
    assert "is 2 for best_t; 3 for half_t." in notes(plot_runs(by_learner))


def test_undecided_runs_and_bounds_that_a_constant_meets_are_counted():
    assert (
        notes(plot_runs(exact(undecided=0.0))) == "Each point shows the mean and range of 2 runs."
    )
    runs = exact(undecided=[1.0] + [0] * 7, baseline_error=0.25)
    assert "In 1 of 8 runs it is undecided" in notes(plot_runs(runs))
    assert "In 4 of 8 runs even a constant meets" in notes(plot_runs(runs))
    assert notes(plot_runs(runs, notes=False)) == ""


def test_a_search_for_the_least_m_is_drawn_as_examples_with_the_searches_that_failed():
    runs = exact(examples=[np.nan] + [100] * 7, examples_lower=[2**20] + [np.nan] * 7)
    runs.insert(0, "m", "least")
    figure = plot_runs(runs)
    assert figure.axes[0].get_ylabel() == "examples $m$"
    assert "In 1 of 8 runs no sample size met the bound." in notes(figure)


def test_a_log_scale_hides_nothing_unsaid():
    runs = exact(true_error=lambda runs: np.where(runs.n == 8, 0.2, 0.1 + 1e-17 * runs.n))
    assert "4 of 8 runs are at or below 0" in notes(plot_runs(runs, y="excess_error", yscale="log"))
    with pytest.raises(InputError, match="use symlog"):
        plot_runs(runs[runs.n > 8], y="excess_error", yscale="log")
    with pytest.raises(InputError, match="cannot show n = 0"):
        plot_runs(exact(n=(0, 1)), xscale="log")
    assert plot_runs(exact(n=(0, 1)), xscale="symlog").axes[0].get_xscale() == "symlog"


@pytest.mark.parametrize("roles", [{}, {"x": "learner"}, {"x": "seed", "col": "n"}])
def test_at_a_columns_width_all_type_is_legible_and_on_the_page(roles):
    runs = exact(n=(8, 16, 32), undecided=1.0, premises_met=0.0)
    figure = plot_runs(runs, width=3.3, title="On $n$ bits", **roles)
    figure.draw_without_rendering()
    assert figure.get_figwidth() == 3.3
    assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= 7
    box = figure.get_tightbbox()
    assert box.x0 >= 0 <= box.y0 and box.x1 <= 3.3 and box.y1 <= figure.get_figheight()


def test_only_labels_are_mathematics_and_never_a_users_values():
    runs = exact().replace({"half_t": r"$\nonsense$"}).rename(columns={"n": r"$\n$"})
    figure = plot_runs(runs, ylabel=r"$\alpha$")
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert figure.axes[0].yaxis.label.get_parse_math()


def test_joined_tables_are_drawn_as_one():
    runs = exact()
    joined = pd.concat(part.reset_index(drop=True) for _, part in runs.groupby("learner"))
    assert levels(plot_runs(joined)) == levels(plot_runs(runs))


def test_columns_that_a_user_added_can_be_drawn():
    runs = exact().assign(ratio=2.5, size=lambda runs: np.where(runs.n > 8, "large", "small"))
    [axes] = plot_runs(runs, x="size", y="ratio").axes
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["large (n=16)", "small (n=8)"]


def test_metrics_derived_for_old_runs_are_those_that_new_runs_log():
    problem = ["n=8", "m=200", "concept=dnf", "noise=random,rival", "opt_time_limit=0"]
    result = sweep([*problem, "learner=half_t,best_t", "trials=2", "workers=1"])
    names = ["excess_error", "bound_lower", "bound_upper"]
    logged = pd.DataFrame(result.metrics).T[names]
    assert list(logged.count()) == [2, 2, 2]
    derived = with_derived_metrics(load_runs("default").drop(columns=names)).set_index("job_key")
    assert np.allclose(derived.loc[logged.index, names], logged, equal_nan=True)


def test_load_runs_reads_the_store_or_an_old_table(record, outcome, results):
    stored = record("a", [outcome({"true_error": 0.5, "opt": 0.125}, n=1)])
    write_csv(stored.drop(columns="excess_error"), results / "tables" / "b.csv")
    assert list(load_runs("a").excess_error) == [0.375]
    pd.testing.assert_frame_equal(load_runs("b"), stored)
    with pytest.raises(InputError, match="there are a, b"):
        load_runs("c")
