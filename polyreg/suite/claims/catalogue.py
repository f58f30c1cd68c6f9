"""Find the claims. Each is a config under `experiment/`, in `conf/` or in a user's folder."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from math import inf
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from polyreg.errors import InputError
from polyreg.suite.claims.claim import Claim
from polyreg.suite.sweeping.error_messages import as_input_errors, requiring_utf8
from polyreg.suite.sweeping.hydra_adapter import config_loader, locate


def claim_names(config_dir: str | None = None) -> list[str]:
    """List every claim's name: ours in the order of the papers, and then the user's."""
    configs = _claim_configs(config_dir)
    return sorted(configs, key=lambda name: (configs[name].get("order", inf), name))


def select_claims(wanted: Sequence[str], config_dir: str | None = None) -> list[str]:
    """List the claims with these names or in these folders, or all of them if none is named."""
    names = claim_names(config_dir)
    chosen = set() if wanted else set(names)
    for word in wanted:
        if not (found := {name for name in names if Path(name).is_relative_to(word)}):
            raise InputError(f"no claim is named {word!r}; see polyreg reproduce --list")
        chosen |= found
    return [name for name in names if name in chosen]


def claim_target(name: str, config_dir: str | None = None) -> str:
    """Return the dotted name of the `Claim` object."""
    return str(_claim_configs(config_dir)[name]["_target_"])


def load_claim(name: str, config_dir: str | None = None) -> Claim:
    """Import the `Claim` that has this name."""
    target = claim_target(name, config_dir)
    with config_loader(config_dir):  # which lets the user's modules be imported
        claim = locate(target)
    if not isinstance(claim, Claim):
        raise InputError(f"experiment/{name}.yaml: {target} is not a polyreg.Claim")
    return claim


def _claim_configs(config_dir: str | None) -> dict[str, Any]:
    """Return the `claim` node of each config. A user's file may change our sweeps, not a judge."""
    return (_read_folder(Path(config_dir)) if config_dir else {}) | _packaged()


@cache
def _packaged() -> dict[str, Any]:
    return _read_folder(Path(str(files("polyreg.conf"))))


def _read_folder(config_dir: Path) -> dict[str, Any]:
    folder, nodes = config_dir / "experiment", {}
    for path in folder.rglob("*.yaml"):
        with as_input_errors(), requiring_utf8(path):
            node = OmegaConf.select(OmegaConf.load(path), "claim")
        if OmegaConf.is_dict(node) and "_target_" in node:
            nodes[path.relative_to(folder).with_suffix("").as_posix()] = node
    return nodes
