"""Ctrl-C, sent to a process in the middle of a call that would take far longer than it is given."""

import signal
import subprocess
import sys
import time

import pytest

START = """
import signal
import numpy as np
from threadpoolctl import threadpool_limits
from polyreg import DNFs, BooleanPolynomials, DecisionTrees, L1PolynomialClassifier
from polyreg.solvers.regression.cholesky import pivoted_cholesky
from polyreg.solvers.minimax import least_error
from polyreg.solvers.regression.parallel_cholesky import cholesky_in_place
signal.signal(signal.SIGINT, signal.default_int_handler)
threadpool_limits(1)
bits = lambda *shape: np.random.default_rng(len(shape)).integers(2, size=shape)
"""
PATIENCE = 10  # seconds, with room for a busy machine


@pytest.mark.parametrize(
    ("prepare", "call"),
    [
        ("", "DNFs(8, 3).optimum(bits(2000, 14), bits(2000))"),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("", "DecisionTrees(6).optimum(bits(20_000, 300), bits(20_000))"),
                ("", "BooleanPolynomials(4).optimum(bits(2000, 11), bits(2000))"),
                (
                    "X = bits(30_000, 2000)",
                    "L1PolynomialClassifier(3, penalty=0.1).fit(X, X[:, 0])",
                ),
                ("least_error(bits(1024), 1)", "least_error(bits(1024), 7)"),
                ("A = np.eye(16_000, order='F')", "cholesky_in_place(A)"),
                ("A = np.eye(16_000, order='F')", "pivoted_cholesky(A)"),
            ]
        ),
    ],
)
def test_ctrl_c_ends_a_long_call(prepare, call):
    command = [sys.executable, "-c", f"{START}{prepare}\nprint(flush=True)\n{call}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            process.kill()
