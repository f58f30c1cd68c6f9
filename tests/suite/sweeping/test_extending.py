"""Follow docs/extending.md to the letter."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from polyreg.cli import main
from polyreg.suite.tracking.store import Store

PAGE = (Path(__file__).parents[3] / "docs" / "extending.md").read_text()


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for name, text in re.findall(r"^`(mine/\S+)`\n\n```\w+\n(.*?)```", PAGE, re.M | re.S):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for command in re.findall(r"```sh\npolyreg (.*?)```", PAGE, re.S):
        assert main(shlex.split(command.replace("\\\n", ""))) == 0

    with Store.open(create=False) as store:
        votes, balance = store.runs("votes"), store.runs("balance")
    assert len(votes) == 12
    assert set(votes.learner) == {"best_t", "forest"}
    assert list(votes.opt) == pytest.approx(list(votes["noise.rate"] / 2))
    assert list(balance.share_of_ones) == [0.25, 0.5]
