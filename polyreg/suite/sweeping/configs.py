"""The config at each point of a grid.

Hydra takes some 50 ms to compose a config, longer than many jobs run. So it composes once for
each choice of config groups, and plain values such as the seed are then set in place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from polyreg.checks import number_between
from polyreg.suite.job import unused_keys
from polyreg.suite.sweeping.environment import RESOLVER, stand_ins
from polyreg.suite.sweeping.grid import Assignment, Axis

NO_NOISE = "polyreg.problems.noise.NoNoise"


@dataclass(frozen=True)
class Composed:
    overrides: list[str]
    config: dict[str, Any]
    choices: dict[str, str]
    swept: dict[str, Any]
    stand_ins: dict[str, Any] = field(default_factory=dict)


def resolved(config: DictConfig, allow_missing: bool = False) -> dict[str, Any]:
    """Plain dicts and lists, without Hydra's own node."""
    return _plain(_without_hydra(config), throw_on_missing=not allow_missing)


def configs(axes: Sequence[Axis], master: DictConfig, loader: ConfigLoader) -> Iterator[Composed]:
    """What Hydra's basic sweeper would hand to its jobs, in the same order."""
    varying = [index for index, axis in enumerate(axes) if len(axis) > 1]
    plain = [index for index in varying if _is_plain(axes[index], axes, master, loader)]
    templates: dict[tuple[str, ...], _Template] = {}
    for number, assignments in enumerate(product(*axes)):
        lines = [assignment.line for assignment in assignments]
        shape = tuple(lines[index] for index in varying if index not in plain)
        template = templates.get(shape) or _Template(lines, number, master, loader)
        if template.reusable:
            templates[shape] = template
        config = template.fill([assignments[index] for index in plain])
        swept = {assignments[index].key: assignments[index].value for index in varying}
        yield Composed(lines, config, template.choices, swept, template.stand_ins(config))


def as_run(composed: Composed) -> Composed:
    """A run must log no setting that had no effect on it, or a figure would mislead."""
    unused = unused_keys(composed.config)
    config, choices, stored = (
        {key: value for key, value in part.items() if key not in unused}
        for part in (composed.config, composed.choices, composed.stand_ins)
    )
    swept, noise = dict(composed.swept), config.get("noise")
    if isinstance(noise, dict) and noise.get("_target_") == NO_NOISE and "rate" in noise:
        number_between("noise.rate", noise["rate"], 0, 0.5)
        config["noise"] = {**noise, "rate": 0.0}
        if "noise.rate" in swept:
            swept["noise.rate"] = 0.0
    return Composed(composed.overrides, config, choices, swept, stored)


class _Template:
    """A config that Hydra composed, to be reused with other plain values."""

    def __init__(
        self, lines: list[str], number: int, master: DictConfig, loader: ConfigLoader
    ) -> None:
        whole = loader.load_sweep_config(master, lines)
        whole.hydra.job.num, whole.hydra.job.id = number, str(number)
        HydraConfig.instance().set_config(whole)
        self.choices = {
            str(group): str(option)
            for group, option in whole.hydra.runtime.choices.items()
            if option is not None and not str(group).startswith("hydra/")
        }
        self._config = _without_hydra(whole)
        self.reusable = "${hydra:" not in str(self._config)  # it may ask for the job's number
        self._reads_environment = RESOLVER in str(self._config)
        self.fill([])
        OmegaConf.copy_cache(self._config, master)  # one value of ${now:...} for the whole sweep

    def fill(self, assignments: Sequence[Assignment]) -> dict[str, Any]:
        for assignment in assignments:
            OmegaConf.update(self._config, assignment.key, assignment.value)
        return _plain(self._config, throw_on_missing=True)

    def stand_ins(self, filled: dict[str, Any]) -> dict[str, Any]:
        if not self._reads_environment:
            return {}
        written: Any = OmegaConf.to_container(self._config)
        return stand_ins(written, filled)


def _is_plain(axis: Axis, axes: Sequence[Axis], master: DictConfig, loader: ConfigLoader) -> bool:
    """Whether the axis only puts scalars under a key that no other override's value touches."""

    def chooses_option(axis: Axis) -> bool:  # Hydra makes these choices before it sets any value
        group, hydra = axis[0].key.partition("@")[0], master.hydra
        options = loader.get_group_options(
            group, None, hydra.job.config_name, list(hydra.overrides.hydra)
        )
        return bool(options) and not any(isinstance(each.value, dict) for each in axis)

    def overlaps(other: Axis) -> bool:
        shorter, longer = sorted((f"{axis[0].key}.", f"{other[0].key}."), key=len)
        return other is not axis and longer.startswith(shorter) and not chooses_option(other)

    is_scalar = not any(isinstance(each.value, dict | list) or "${" in each.line for each in axis)
    return is_scalar and not chooses_option(axis) and not any(map(overlaps, axes))


def _without_hydra(config: DictConfig) -> DictConfig:
    task = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
    OmegaConf.copy_cache(config, task)
    return task


def _plain(config: DictConfig, throw_on_missing: bool) -> dict[str, Any]:
    plain: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=throw_on_missing)
    return dict(plain)
