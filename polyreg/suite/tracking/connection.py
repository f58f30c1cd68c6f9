"""Calling MLflow's client, with retries for transient errors and one safe line for any other."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from mlflow import MlflowClient
from mlflow.exceptions import ERROR_CODE_TO_HTTP_STATUS, MlflowException

from polyreg.errors import InputError
from polyreg.suite.tracking.backend import DEFAULT_WORKSPACE, workspace
from polyreg.suite.tracking.credentials import mask_credentials, without_credentials
from polyreg.suite.variables import temporary_variables

Result = TypeVar("Result")

PAUSES = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 30, 30)  # seconds between attempts
FIRST_CONTACT_PAUSES = PAUSES[:6]
_TRANSIENT_STATUSES = (429, 500, 503, 504)  # MLflow reports 408, 502 and network faults as 500

# MLflow makes one retry, which honours Retry-After. `call` makes the others, because MLflow never
# repeats a write that may have arrived, and would keep trying a dead server for minutes.
_SETTINGS = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1", "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "1"}


class RequestRefused(InputError):
    """The store refused a request, and would refuse it again."""


@contextmanager
def connect(uri: str) -> Iterator[MlflowClient]:
    """Yield a client whose store has answered. A store that is down is reported at once."""
    in_workspace = {"MLFLOW_ENABLE_WORKSPACES": "true"} if workspace() != DEFAULT_WORKSPACE else {}
    with temporary_variables(_SETTINGS | in_workspace, overwrite=False), _without_logs():
        with temporary_variables({"MLFLOW_HTTP_REQUEST_TIMEOUT": "10"}, overwrite=False):
            client = call(uri, partial(_client, uri), pauses=())
            probe = partial(client.search_experiments, max_results=1)
            call(uri, probe, FIRST_CONTACT_PAUSES, first_contact=True)
        if in_workspace and not uri.startswith("http"):  # a database would accept any name
            call(uri, partial(client.get_workspace, workspace()))
        yield client


def call(
    uri: str,
    request: Callable[[], Result],
    pauses: Sequence[float] = PAUSES,
    *,
    first_contact: bool = False,
) -> Result:
    """Make a request that is safe to repeat, and retry a transient error after each pause."""
    earlier = sys.exception()
    try:
        return request()
    except InputError:  # from a call within this one
        raise
    except Exception as error:  # each kind of store fails in a way of its own
        cause = _root_cause(error, earlier)
        code = error.error_code if isinstance(error, MlflowException) else ""
        is_transient = ERROR_CODE_TO_HTTP_STATUS.get(code) in _TRANSIENT_STATUSES
        message = f"cannot use MLFLOW_TRACKING_URI={without_credentials(uri)}: "
        message += mask_credentials(str(cause))[:300]
    # Raise outside the handler, so that the error is not chained to one that quotes a password.
    if not is_transient:
        raise RequestRefused(message)
    if not pauses or (first_contact and _is_unreachable(cause)):
        raise InputError(message)
    time.sleep(pauses[0])
    return call(uri, request, pauses[1:], first_contact=first_contact)


def _client(uri: str) -> MlflowClient:
    if uri.startswith(("mssql", "mysql", "postgresql")):  # MLflow would retry for 100 seconds
        from mlflow.store.db.utils import create_sqlalchemy_engine

        engine = create_sqlalchemy_engine(uri)  # type: ignore[no-untyped-call]
        engine.connect().close()
        engine.dispose()
    return MlflowClient(uri)


def _is_unreachable(cause: BaseException) -> bool:
    """Return whether the address is malformed or nothing listens there."""
    return isinstance(cause, OSError | ValueError) and not isinstance(cause, ConnectionResetError)


def _root_cause(error: BaseException, earlier: BaseException | None) -> BaseException:
    """Return the innermost cause, whose message is the shortest, stopping short of `earlier`."""
    while (cause := error.__cause__ or error.__context__) and cause is not earlier:
        error = cause
    return error


@contextmanager
def _without_logs() -> Iterator[None]:
    """Silence MLflow and urllib3, whose logs quote URLs and the server's answers."""
    levels = {logger: logger.level for logger in map(logging.getLogger, ("mlflow", "urllib3"))}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
