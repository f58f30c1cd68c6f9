"""The grid that a list of Hydra overrides spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import prod
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override

from polyreg.errors import InputError

MAX_JOBS = 200_000


@dataclass(frozen=True)
class Assignment:
    """One override that sweeps nothing."""

    line: str  # "+noise.rate=0.1"
    key: str  # "noise.rate"
    value: Any

    @classmethod
    def of(cls, override: Override) -> "Assignment":
        key = override.get_key_element().lstrip("+~")
        return cls(str(override.input_line), key, override.value())


Axis = list[Assignment]


def point(lines: Sequence[str], loader: ConfigLoader, remedy: str) -> list[Axis]:
    """The grid of a single job."""
    overrides = OverridesParser.create(loader).parse_overrides(list(lines))
    for override in overrides:
        if override.is_sweep_override():
            raise InputError(f"{override.input_line} is a sweep: {remedy}")
    return [[Assignment.of(override)] for override in overrides]


def grid(lines: Sequence[str], loader: ConfigLoader) -> list[Axis]:
    """One axis for each key, in the order of first mention. The key's last override counts."""
    parser = OverridesParser.create(loader)
    latest = {each.get_key_element(): each for each in parser.parse_overrides(list(lines))}
    values = {key: _values(override) for key, override in latest.items()}
    if prod(map(len, values.values())) > MAX_JOBS:
        raise InputError(f"a sweep holds at most {MAX_JOBS:,} jobs: split this one")
    return [
        [Assignment.of(parser.parse_override(f"{key}={value}")) for value in axis]
        for key, axis in values.items()
    ]


def _values(override: Override) -> list[str]:
    if not override.is_sweep_override():
        return [override.get_value_element_as_str()]
    if not override.is_discrete_sweep():
        raise InputError(f"{override.input_line} is continuous: list the values, or use range()")
    values = list(map(str, islice(override.sweep_string_iterator(), MAX_JOBS + 1)))
    if not values:
        raise InputError(f"{override.input_line} gives no values")
    return values
