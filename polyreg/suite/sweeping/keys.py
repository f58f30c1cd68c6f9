"""A job's key: a hash of everything that its result depends on."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import packages_distributions, version
from importlib.resources import files
from pathlib import Path
from typing import Any

from polyreg.errors import InputError
from polyreg.suite.job import Job
from polyreg.suite.sweeping.configs import Composed, as_run
from polyreg.suite.sweeping.own_code import Sources, own_sources
from polyreg.suite.tracking.names import canonical

NUMERICAL_LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
_COVERED = {"polyreg", "sklearn", *NUMERICAL_LIBRARIES}  # by `package_version`

_distributions = cache(packages_distributions)


def digest(*parts: object) -> str:
    """A hash of plain data in which the order of a mapping's keys does not count."""
    with_text_keys = json.loads(json.dumps(parts, default=repr))
    return hashlib.sha256(json.dumps(with_text_keys, sort_keys=True).encode()).hexdigest()[:32]


def targets(node: Any) -> Iterator[str]:
    """Every `_target_` in a config."""
    if isinstance(node, Mapping):
        if "_target_" in node:
            yield str(node["_target_"])
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from targets(child)


@cache
def package_version() -> str:
    """A hash of polyreg's source and the numerical libraries' versions, however installed."""
    sources = {}
    for package in ("polyreg", "polyreg.conf", "polyreg.experiments"):
        folder = Path(str(files(package)))
        for path in folder.rglob("*.py"):
            name = ".".join((package, *path.relative_to(folder).parts))
            sources[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    return digest(sources, [version(library) for library in NUMERICAL_LIBRARIES])


def make_jobs(composed: Sequence[Composed]) -> tuple[list[Job], Sources]:
    """A job for each config, and the user's modules that the jobs need.

    A key covers only the modules of its own job, so an edit to one learner repeats no other's jobs.
    """
    needs = [frozenset(targets(each.config)) for each in composed]
    sources = {names: own_sources(names) for names in set(needs)}
    versions = {names: _code_version(names, sources[names]) for names in sources}
    every_source = {name: source for some in sources.values() for name, source in some.items()}
    code_version = _code_version(frozenset().union(*sources), every_source)[:12]
    data_digest = cache(_file_digest)
    jobs = []
    for each, names in zip(map(as_run, composed), needs, strict=True):
        path = each.config.get("data")
        data = None if path is None else data_digest(str(path))
        key = digest(canonical(each.config), versions[names], data)
        jobs.append(Job(key, code_version, each.config, each.choices, each.swept, each.stand_ins))
    return jobs, every_source


def _code_version(names: Iterable[str], sources: Sources) -> str:
    others = {name.partition(".")[0] for name in names} - _COVERED - set(sources)
    libraries = {each: version(each) for top in others for each in _distributions().get(top, [])}
    texts = {name: source.text for name, source in sources.items()}
    return digest(package_version(), libraries, texts)


def _file_digest(path: str) -> str:
    if not Path(path).is_file():
        raise InputError(f"data={path} is no file")
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
