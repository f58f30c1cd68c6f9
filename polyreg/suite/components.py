"""Building the objects that a config describes."""

import json
import re
from copy import deepcopy
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from polyreg.errors import InputError
from polyreg.suite.job import Config


def build(group: str, node: Config) -> Any:
    """A fresh object from a `_target_` node. Hydra is slow at this, so each node is built once."""
    node_json = json.dumps(node)
    try:
        makers = [resolve_name(name) for name in re.findall('"_target_": "(.*?)"', node_json)]
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{group}: {error}") from error
    return deepcopy(_instantiate(group, node_json, *makers))


@lru_cache(maxsize=256)
def _instantiate(group: str, node_json: str, *makers: object) -> Any:
    """`makers` only keys the cache: a user's class that is edited and reloaded is a new one."""
    node = json.loads(node_json)
    if not isinstance(node, dict) or "_target_" not in node:
        raise InputError(f"{group} must be a config with a _target_, not {node!r}")
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        raise InputError(f"{group}: {error.__cause__ or error}") from error
