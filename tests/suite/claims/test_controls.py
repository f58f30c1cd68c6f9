import pandas as pd
import pytest

from polyreg import Claim, Finding
from polyreg.cli import main
from polyreg.errors import InputError
from polyreg.suite.claims.reproducing import draw

MODULE = """
from polyreg import Claim, Finding
from polyreg.suite.claims.verdicts import holds_if_all

CLAIM = Claim(
    "|f - h| = 0", "The fit is exact.", "It is fitted.",
    judge=lambda runs: Finding(holds_if_all(runs.true_error == 0), "Seen.", headline="Headline."),
    figure=lambda runs: runs.plot("seed", "true_error").figure,
    caption="The error.",
    meets_premises=lambda runs: runs.m >= 400,
)
"""
CONFIG = """# @package _global_
n: 5
m: 400
claim:
  _target_: {module}.CLAIM
  sweeps:
    - default: noise=none concept=parity concept.k=2 seed=0,1
  controls: [{controls}]
"""
CELL = "default: noise=none concept=parity concept.k=2"
TOO_LOW = f"{{description: One degree too few, change: learner.degree=1, {CELL}}}"
HARMLESS = f"{{description: One degree too many, change: learner.degree=3, {CELL}}}"


@pytest.fixture
def reproduce(tmp_path, results):
    module = f"claim_{tmp_path.name}"
    (tmp_path / "mine" / "experiment").mkdir(parents=True)
    (tmp_path / "mine" / f"{module}.py").write_text(MODULE)

    def run(controls, *words):
        config = CONFIG.format(module=module, controls=", ".join(controls))
        (tmp_path / "mine" / "experiment" / "exact.yaml").write_text(config)
        folder = str(tmp_path / "mine")
        return main(["reproduce", "exact", "--config-dir", folder, "workers=1", *words])

    return run


@pytest.mark.parametrize(
    ("controls", "verdict", "rejected"),
    [([TOO_LOW], "holds", 1), ([TOO_LOW, HARMLESS], "inconclusive", 1), ([], "inconclusive", 0)],
)
def test_a_claim_holds_only_if_every_control_is_refuted(
    reproduce, results, controls, verdict, rejected
):
    assert reproduce(controls) == 0
    (row,) = pd.read_csv(results / "verdicts.csv").itertuples()
    assert (row.verdict, row.scope, row.runs) == (verdict, "default", 2)
    assert (row.controls, row.controls_rejected) == (len(controls), rejected)
    report = (results / "REPORT.md").read_text(encoding="utf-8")
    assert ("One degree too few: **refuted**" in report) == bool(controls)
    assert ("Headline." in report) == (verdict == "holds")
    assert "Figure: The error." in report
    assert r" | \|f - h\| = 0 | " in report


def test_overrides_reach_a_control_but_do_not_undo_it(reproduce, results):
    assert reproduce([TOO_LOW], "n=6", "learner=half_t", "learner.degree=2") == 0
    (run,) = pd.read_csv(results / "tables" / "exact.controls.csv").to_dict("records")
    assert (run["n"], run["learner"], run["learner.degree"]) == (6, "best_t", 1)


def test_a_control_without_a_change_is_refused(reproduce, capsys):
    assert reproduce(["{description: Nothing}"]) == 2
    assert "needs a description and a change" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("sweeps:", "sweep:", "did you mean sweeps?"),
        ("- default:", "- defualt:", "cannot read claim.sweeps.0.defualt"),
        ("- default:", "-", "cannot read claim.sweeps.0."),
        ("- default:", "default:", "cannot read claim.sweeps."),
        ("# @package _global_", "# @package other", "claim._target_ at the top level"),
        ("seed=0,1", "+token=${oc.env:TOKEN}", r"write \${oc.env:TOKEN}"),
    ],
)
def test_a_mistake_in_the_config_is_named_before_any_run(
    tmp_path, results, monkeypatch, capsys, right, wrong, message
):
    monkeypatch.setenv("TOKEN", "s3cret")
    module = f"claim_{tmp_path.name}"
    (tmp_path / "experiment").mkdir()
    (tmp_path / f"{module}.py").write_text(MODULE)
    config = CONFIG.format(module=module, controls=TOO_LOW).replace(right, wrong)
    (tmp_path / "experiment" / "exact.yaml").write_text(config)
    assert main(["reproduce", "exact", "--config-dir", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
    assert not results.exists()


def test_plot_leaves_the_figure_of_a_users_claim_in_the_report(reproduce, results, tmp_path):
    assert reproduce([]) == 0
    figure = results / "figures" / "exact.png"
    reported = figure.read_bytes()
    assert main(["plot"]) == 0
    assert figure.read_bytes() == reported
    figure.unlink()
    assert main(["plot", "--config-dir", str(tmp_path / "mine")]) == 0
    assert figure.read_bytes() == reported


@pytest.mark.parametrize("returned", [None, ("holds", "Seen."), Finding(True, "Seen.")])
def test_a_judge_or_a_figure_that_returns_something_else_is_named(returned):
    claim = Claim("", "", "", judge=lambda runs: returned, figure=lambda runs: returned)
    runs = pd.DataFrame({"status": ["FINISHED"]})
    with pytest.raises(InputError, match="a judge must return"):
        claim.finding(runs)
    with pytest.raises(InputError, match="figure must return"):
        draw("mine", claim, runs)
