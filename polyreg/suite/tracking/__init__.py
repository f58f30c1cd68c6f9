"""Keeping runs in MLflow, and reading them back."""

import os

# MLflow reads these when it is imported, here or in a child process. Without them it contacts
# outside hosts, and prints its own progress.
for _name, _value in {
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_MODEL_CATALOG_URI": "",
}.items():
    os.environ.setdefault(_name, _value)
