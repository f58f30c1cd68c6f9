"""Any other MLflow store, such as a tracking server, through MLflow's public client."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar
from unittest.mock import patch

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run
from mlflow.exceptions import MlflowException
from mlflow.store.entities.paged_list import PagedList

from polyreg.errors import InputError
from polyreg.suite.tracking.record import RECORD_TAG, SWEEP_TAG, Record

Item = TypeVar("Item")

# MLflow's own defaults retry for minutes. After the probe, the user's settings win over ours.
_PROBE = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "10"}
_DEFAULTS = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3", "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "1"}
_OURS = f"tags.`{RECORD_TAG}0` != ''"


class Remote:
    def __init__(self, uri: str) -> None:
        self.location = _without_password(uri)
        with patch.dict(os.environ, _PROBE):
            self._client = MlflowClient(uri)
            self._client.search_experiments(max_results=1)

    @classmethod
    @contextmanager
    def open(cls, uri: str) -> Iterator["Remote"]:
        try:
            remote = cls(uri)
        except Exception as error:  # each kind of store fails in a way of its own
            raise _unusable(uri, error) from None
        for name, value in _DEFAULTS.items():
            os.environ.setdefault(name, value)
        try:
            yield remote
        except MlflowException as error:
            raise _unusable(uri, error) from None

    def sweeps(self) -> dict[str, str]:
        search = partial(self._client.search_experiments, filter_string=f"tags.`{SWEEP_TAG}` != ''")
        return {experiment.name: experiment.experiment_id for experiment in _all_pages(search)}

    def begin(self, name: str) -> str:
        experiment_id = self._find_or_create(name)
        # A run is created with its record, so one that a killed writer left can be completed.
        # That is harmless even if its writer is alive on another machine.
        for run in self._runs(experiment_id, f"{_OURS} AND attributes.status = 'RUNNING'"):
            self._complete(run.info.run_id, Record.from_tags(run.data.tags))
        return experiment_id

    def set_tags(self, experiment_id: str, tags: Mapping[str, str]) -> None:
        for key, value in tags.items():
            self._client.set_experiment_tag(experiment_id, key, value)

    def write(self, experiment_id: str, records: Sequence[Record]) -> None:
        for record in records:
            run = self._client.create_run(experiment_id, record.started, record.tags())
            self._complete(run.info.run_id, record)

    def read(self, experiment_id: str) -> list[Record]:
        return [Record.from_tags(run.data.tags) for run in self._runs(experiment_id, _OURS)]

    def _find_or_create(self, name: str) -> str:
        found = self._client.get_experiment_by_name(name)
        if found and found.lifecycle_stage == "active":
            return str(found.experiment_id)
        if found:  # a deleted experiment keeps its name, and only an active one can be renamed
            old_id = found.experiment_id
            self._client.restore_experiment(old_id)
            self._client.rename_experiment(old_id, f"{name} (deleted {old_id})")
            self._client.delete_experiment(old_id)
        try:
            return self._client.create_experiment(name)
        except MlflowException:  # another machine may have been quicker
            if found := self._client.get_experiment_by_name(name):
                return str(found.experiment_id)
            raise

    def _complete(self, run_id: str, record: Record) -> None:
        metrics = [Metric(*metric, record.ended, 0) for metric in record.shown_metrics().items()]
        params = [Param(*param) for param in record.shown_params().items()]
        self._client.log_batch(run_id, metrics, params, synchronous=True)
        self._client.set_terminated(run_id, record.status, record.ended)

    def _runs(self, experiment_id: str, condition: str) -> list[Run]:
        return _all_pages(partial(self._client.search_runs, [experiment_id], condition))


def _all_pages(search: Callable[..., PagedList[Item]]) -> list[Item]:
    page = search()
    items = list(page)
    while page.token:
        page = search(page_token=page.token)
        items.extend(page)
    return items


def _unusable(uri: str, error: BaseException) -> InputError:
    while cause := error.__cause__ or error.__context__:  # the innermost says it most briefly
        error = cause
    message = f"cannot use MLFLOW_TRACKING_URI={uri}: {error}"
    return InputError(_without_password(message)[:400])


def _without_password(text: str) -> str:
    """It stands before the host, or in the query."""
    return re.sub(r"(?<=://)\S*@|\?\w+=\S*", "", text)
