"""The output that the page on users' data shows is what `polyreg fit` prints.

Rounding differs between machines, and may change which terms a search picks. So the rules are
compared as functions, and the figures within a tolerance.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from polyreg.cli import main
from polyreg.models import model

PAGE = (Path(__file__).parents[1] / "docs" / "your_data.md").read_text(encoding="utf-8")
NUMBER = re.compile(r"(\d[\d,]*(?:\.\d+)?)(%?)")


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def probabilities(rule, table):
    _, bias, *terms, _ = (line.split(None, 2) for line in rule.splitlines())
    tests = (re.sub(r"(\w)=(\w+)", r"\1 == '\2'", test) for *_, test in terms)
    parts = (float(term[0]) * table.eval(test) for term, test in zip(terms, tests, strict=True))
    return expit(float(bias[0]) + sum(parts))


def figures_in(text):
    return np.array(
        [float(x.replace(",", "")) / (100 if p else 1) for x, p in NUMBER.findall(text)]
    )


def assert_alike(shown, real):
    """The words must be equal, counts within a tenth, and errors and AUCs within 0.02."""
    assert NUMBER.sub(r"#\2", shown).split() == NUMBER.sub(r"#\2", real).split()
    figures = figures_in(real)
    assert (abs(figures_in(shown) - figures) <= np.where(figures > 1, figures / 10, 0.02)).all()


def without_terms_and_other_sizes(output):
    return " ".join(x for x in output.splitlines() if not re.match(r" +[-+\d]", x) or "above" in x)


def errors_by_size(output):
    rows = re.findall(r"^ +([\d,]+) (.*% +[\d.]+)", output, re.MULTILINE)
    return {int(terms.replace(",", "")): errors for terms, errors in rows}


def test_the_shown_output_is_the_real_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(block("python"), {})
    assert main(block("sh").splitlines()[0].split()[1:]) == 0
    printed, notes = capsys.readouterr()
    assert "left out 'id'" in notes
    shown, real = block("text"), printed.partition("Saved the model")[0]

    table = pd.read_csv("patients.csv")
    ours, theirs = (probabilities(each.partition("\n\n")[0], table) for each in (shown, real))
    assert np.abs(ours - theirs).mean() < 0.015
    assert_alike(*map(without_terms_and_other_sizes, (shown, real)))
    sizes, real_sizes = errors_by_size(shown), errors_by_size(real)
    assert len(sizes) > 1
    for terms, errors in sizes.items():
        assert_alike(errors, real_sizes[min(real_sizes, key=lambda size: abs(size - terms))])


def test_the_model_that_describes_the_format_opens(tmp_path):
    (path := tmp_path / "model.json").write_text(model.__doc__.split("\n\n")[2])
    assert "  age >= 65 and smoker=yes\n" in model.Model.load(path).rule()
