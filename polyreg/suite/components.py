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
    try:
        key = cache_key(node)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{group}: {error}") from error
    return deepcopy(_instantiate(group, *key))


def cache_key(node: Config) -> tuple[Any, ...]:
    """The node as JSON, then what its `_target_`s name: edited and reloaded code is new code."""
    node_json = json.dumps(node)
    return node_json, *map(resolve_name, re.findall('"_target_": "(.*?)"', node_json))


@lru_cache(maxsize=256)
def _instantiate(group: str, node_json: str, *makers: object) -> Any:
    node = json.loads(node_json)
    if not isinstance(node, dict) or "_target_" not in node:
        raise InputError(f"{group} must be a config with a _target_, not {node!r}")
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        raise InputError(f"{group}: {error.__cause__ or error}") from error
