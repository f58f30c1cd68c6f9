"""Reading the runs of earlier releases as if this one had stored them.

Runs with equal configs are one job, and the latest replaces the others. So when a release adds a
key to the configs, it must be listed here, or the same command would double every row.
"""

import re
from dataclasses import replace
from hashlib import sha256
from typing import Any

from polyreg.suite.job import Config
from polyreg.suite.tracking.record import Record, config_text
from polyreg.suite.tracking.stand_ins import keyed_hash

# For each `_target_`, the keys added since 0.1, with the value that an older run implied.
IMPLIED_BY_TARGET: dict[str, dict[str, Any]] = {
    "polyreg.learners.l1_polynomial.L1PolynomialClassifier": {"penalty": 0.0},
    "polyreg.experiments.ding.prop_4.run": {"factor": 2},
    "polyreg.experiments.ding.prop_5.run": {"offset": 1, "missing_degrees": 0},
    "polyreg.experiments.ding.thm_6.run": {"formula": "theorem"},
    "polyreg.experiments.beyond.least_squares.run": {"factor": 2},
    "polyreg.experiments.ding.prop_12.run": {"term_degree": "right"},
    "polyreg.experiments.beyond.dnf_degree.run": {"term_degree": "right"},
    "polyreg.experiments.ding.claim_9.run": {"correction": "bernstein"},
}

# The same for the top level of a job on a file. `polyreg fit` 0.1 stored no runner and no delta.
IMPLIED_WITH_A_FILE = {
    "test": None,
    "positive": None,
    "numeric": None,
    "balanced": None,
    "delta": 0.05,
    "runner": {"_target_": "polyreg.suite.own_data.run"},
}

# A stored `config_hash` with another start was made under other upgrades, and is out of date.
# Any other change to what `config_hash` returns must change this too, or stored runs are missed.
HASH_SCHEME = sha256(repr((IMPLIED_BY_TARGET, IMPLIED_WITH_A_FILE)).encode()).hexdigest()[:6]

_UNKEYED_STAND_IN = re.compile(r"(.*\$\{.* #)([0-9a-f]{12})", re.DOTALL)


def upgraded(record: Record) -> Record:
    """Fill in the keys that a record lacks, and replace plain hashes of secrets by keyed ones."""
    unkeyed: list[str] = []
    config = _upgraded_config(record.config, unkeyed)
    # Such a job's key was a plain hash of the values too, and could confirm a guess at them.
    job_key = keyed_hash(record.job_key, digits=32) if unkeyed else record.job_key
    return replace(record, config=config, job_key=job_key)


def config_hash(config: Config) -> str:
    """Return a hash that the runs of one job share. It starts with `HASH_SCHEME`."""
    text = config_text(_upgraded_config(config, []))
    return HASH_SCHEME + sha256(text.encode()).hexdigest()[:16]


def _upgraded_config(config: Config, unkeyed: list[str]) -> Config:
    """Also note in `unkeyed` each stand-in for a secret that had a plain hash."""

    def upgrade(node: Any) -> Any:
        if isinstance(node, dict):
            node = {key: upgrade(child) for key, child in node.items()}
            implied = IMPLIED_BY_TARGET.get(str(node.get("_target_")))
            return _with_defaults(node, implied) if implied else node
        if isinstance(node, list):
            return list(map(upgrade, node))
        if isinstance(node, str) and "#" in node and (match := _UNKEYED_STAND_IN.fullmatch(node)):
            unkeyed.append(node)
            return match[1] + keyed_hash(match[2])
        return node

    upgraded: dict[str, Any] = upgrade(config)
    has_file = upgraded.get("data") is not None
    return _with_defaults(upgraded, IMPLIED_WITH_A_FILE) if has_file else upgraded


def _with_defaults(node: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return node | {key: value for key, value in defaults.items() if key not in node}
