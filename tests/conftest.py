import pytest


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    """Give each test a results folder of its own, and keep it away from the user's server."""
    folder = tmp_path / "results"
    monkeypatch.setenv("POLYREG_RESULTS", str(folder))
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return folder
