"""Building the objects that a config describes."""

import sys
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from pkgutil import resolve_name
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import instantiate

from polyreg.errors import InputError
from polyreg.suite.job import Config, targets


@dataclass(frozen=True)
class _CacheKey:
    """Wraps a config, which is not hashable, so that a cached function can take it."""

    config: Config = field(compare=False)
    text: str
    factories: tuple[object, ...]  # what its `_target_`s name, so a reloaded class is built anew

    @classmethod
    def of(cls, config: Config) -> "_CacheKey":
        return cls(config, repr(config), tuple(map(_resolved, targets(config))))


def _resolved(target: str) -> object:
    """Return what a dotted name stands for. `resolve_name` is slow even for a loaded module."""
    module, _, name = target.rpartition(".")
    loaded = vars(sys.modules[module]) if module in sys.modules else {}
    return loaded[name] if name in loaded else resolve_name(target)


def build(group: str, node: Config) -> Any:
    """Return a new object for a config node with a `_target_`. `group` names it in errors."""
    # Hydra's `instantiate` is slow, so each node is instantiated once and then copied.
    try:
        key = _CacheKey.of(node)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{group}: {error}") from error
    return deepcopy(_instantiate(group, key))


@lru_cache(maxsize=256)
def _instantiate(group: str, key: _CacheKey) -> Any:
    node = key.config
    if not isinstance(node, dict) or "_target_" not in node:
        raise InputError(f"{group} must be a config with a _target_, not {node!r}")
    try:
        return instantiate(node, _convert_="all")
    except InstantiationException as error:
        raise InputError(f"{group}: {error.__cause__ or error}") from error
