"""Keeping text from `${oc.env:NAME}`, which may be a secret, out of the store and its exports."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from polyreg.suite.job import Config

RESOLVER = "oc.env"


def stand_ins(written: Config, resolved: Config) -> dict[str, Any]:
    """The top-level entries that hold such text, in the form in which they may be stored.

    An interpolation that gave such text stays as it was written. A short hash of its value follows,
    so that runs with different values remain different runs.
    """
    secrets = [
        _as_text(value)
        for source, value in _interpolations(written, resolved)
        if RESOLVER in source and value and not isinstance(value, int | float)
    ]

    def conceal(source: Any, value: Any) -> Any:
        if isinstance(source, dict):
            return {key: conceal(source[key], value[key]) for key in source}
        if isinstance(source, list):
            return list(map(conceal, source, value))
        if source != value and any(secret in _as_text(value) for secret in secrets):
            return f"{source} #{hashlib.sha256(_as_text(value).encode()).hexdigest()[:12]}"
        return value

    return {key: node for key, node in conceal(written, resolved).items() if node != resolved[key]}


def _interpolations(written: Any, resolved: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(written, dict | list):
        for key in written if isinstance(written, dict) else range(len(written)):
            yield from _interpolations(written[key], resolved[key])
    elif isinstance(written, str) and written != resolved:
        yield written, resolved


def _as_text(value: Any) -> str:
    """JSON, in which the text of a part is a part of the text."""
    return json.dumps(value, default=str).strip('"')
