import pytest

from polyreg.cli import main
from polyreg.io.writing import write_csv


@pytest.fixture
def runs(record, outcome):
    return record("mine/a", [outcome({"score": n}, n=n, tag="$\\x$") for n in (1, 2)])


def test_plot_uses_the_store_and_else_the_tables(runs, results, capsys):
    write_csv(runs, results / "tables" / "mine" / "a.csv")
    write_csv(runs, results / "tables" / "b.csv")
    assert main(["plot"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        f"Drew {results}/figures/b.png from {results}/tables/b.csv",
        f"Drew {results}/figures/mine/a.png from {results}/mlflow.db",
    ]
    assert (results / "figures" / "mine" / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_moved_folder_is_drawn_where_it_is(runs, results, tmp_path, monkeypatch):
    moved = results.rename(tmp_path / "moved")
    monkeypatch.setenv("POLYREG_RESULTS", str(moved))
    assert main(["plot", "--format", "pdf", "mine/a", "--hue", "tag"]) == 0
    assert (moved / "figures" / "mine" / "a.pdf").read_bytes().startswith(b"%PDF")
    assert not results.exists()


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_output_replaces_a_figure_but_no_other_file(runs, tmp_path, results, capsys, suffix):
    path = tmp_path / "paper" / f"figure.{suffix}"
    assert [main(["plot", "--output", str(path)]) for _ in range(2)] == [0, 0]
    assert not (results / "figures").exists()
    path.write_bytes(b"%PDF-1.5 the paper, with /Creator (Matplotlib v3) in a figure")
    assert main(["plot", "--output", str(path)]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert path.read_bytes().startswith(b"%PDF-1.5")


def test_notes_that_leave_the_figure_are_printed(runs, capsys):
    assert main(["plot", "--no-notes"]) == 0
    assert capsys.readouterr().out.endswith("\n  Each point is one run.\n")


def test_a_steered_claim_does_not_replace_the_reports_figure(record, outcome, results):
    record("ding/prop_10", [outcome(n=1)])
    assert main(["plot", "ding/prop_10", "--x", "n"]) == 0
    assert [path.name for path in results.rglob("*.png")] == ["prop_10.custom.png"]


def test_a_sweep_with_a_claims_name_is_drawn_as_a_sweep(record, outcome, results):
    record("ding/prop_4", [outcome(n=1), outcome(n=2)])
    assert main(["plot"]) == 0
    assert [path.name for path in results.rglob("*.png")] == ["prop_4.custom.png"]


def test_one_bad_sweep_costs_only_its_own_figure(runs, record, outcome, results, capsys):
    record("broken", [outcome({}, n=1, failure="E")])
    assert main(["plot"]) == 2
    assert capsys.readouterr().err == "polyreg: cannot draw broken: none of its runs finished\n"
    assert (results / "figures" / "mine" / "a.png").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["typo"], "there are mine/a"),
        (["../../a"], "there are mine/a"),
        (["--y", "scor"], "the nearest are score"),
        (["--y", "tag"], "column of numbers"),
        (["--format", "gif"], "invalid choice"),
        (["--output", "a.gif"], "must end in one of .png"),
        (["--output", "a.png", "--format", "pdf"], "not allowed with"),
        (["mine/a", "b", "--output", "a.png"], "holds one figure"),
        (["--width", "nan"], "between 2 and 30"),
        (["--title", r"$\nonsense$"], "as mathematics"),
        (["--x", "tag", "--xscale", "log"], "has no scale"),
    ],
)
def test_a_mistake_is_one_line(runs, results, capsys, arguments, cause):
    assert main(["plot", *arguments]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (results / "figures").exists()


@pytest.mark.parametrize("command", ["plot", "ui"])
def test_without_runs_nothing_is_created(results, capsys, command):
    assert main([command]) == 2
    assert "try polyreg run" in capsys.readouterr().err
    assert not results.exists()
