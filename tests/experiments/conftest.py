import pandas as pd
import pytest

from polyreg.suite.claims.catalogue import load_claim
from polyreg.suite.claims.config import claim_config
from polyreg.suite.claims.controls import judge_controls
from polyreg.suite.claims.publishing import publish
from polyreg.suite.claims.reproducing import run_claim, run_controls


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each claim's controls take seconds to run, so they belong to the slow tests."""
    for item in items:
        if "control_verdicts" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def reproduce(results):
    """Run a claim at its quick size and publish it, without controls. Return its runs and judge."""

    def run(name, *overrides):
        claim, config = load_claim(name), claim_config(name, None)
        runs = run_claim(name, config, "quick", ["workers=1", *overrides])
        assert (runs.status == "FINISHED").all()
        entry = publish(name, claim, runs, pd.DataFrame(columns=["control"]), "quick", "rerun")
        assert (results / entry.figure).stat().st_size > 0
        return runs, claim.finding

    return run


@pytest.fixture
def control_verdicts(results):
    """Run a claim's controls at their quick size, and list the verdict on each."""

    def run(name):
        runs = run_controls(name, claim_config(name, None), "quick", ["workers=1"])
        assert (runs.status == "FINISHED").all()
        return [control.verdict for control in judge_controls(load_claim(name), runs)]

    return run
