"""How any command ends."""

import os
import subprocess
import sys
from unittest.mock import patch

import pytest

from polyreg.cli import main
from polyreg.errors import SolverError


@pytest.mark.parametrize(
    ("error", "cause"), [(SolverError("no\nproof"), "no proof"), (MemoryError(), "out of memory")]
)
def test_a_failure_is_one_line(capsys, error, cause):
    with patch("polyreg.cli.predict.main", side_effect=error):
        assert main(["predict"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize("words", ["'predict'", "'--help'"])
def test_a_reader_that_left_is_no_error(words):
    script = (
        "import sys; from polyreg.cli import main, predict\n"
        "predict.main = lambda _: print('a line') or 0\n"
        f"sys.exit(main([{words}]))"
    )
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        ended = subprocess.run([sys.executable, "-Ic", script], stdout=pipe, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (141, b"")
