"""Run a claim's sweeps and controls, and draw its figure."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from polyreg.errors import InputError
from polyreg.io.frames import read_csv
from polyreg.plotting.style import save_figure
from polyreg.suite.claims.catalogue import load_claim
from polyreg.suite.claims.claim import Claim, finished
from polyreg.suite.claims.config import ClaimConfig, SweepConfig
from polyreg.suite.sweeping import sweep
from polyreg.suite.sweeping.summary import failure_lines
from polyreg.suite.tracking.sources import CONTROLS, figure_path, table_path
from polyreg.suite.tracking.store import Store


def run_claim(
    name: str,
    config: ClaimConfig,
    effort: str,
    overrides: Sequence[str] = (),
    config_dir: str | None = None,
) -> pd.DataFrame:
    """Run the claim's sweeps, and return a row for each of their jobs, finished or not.

    The effort is "default", "quick" or "full". The overrides apply to every sweep.
    """
    for line in overrides:
        if _group(line) in ("claim", "experiment"):
            raise InputError(f"reproduce takes the claim from its name, so it cannot use {line}")
    parts = config.sweeps or [SweepConfig()]
    sweeps = [[f"experiment={name}", *part.overrides(effort), *overrides] for part in parts]
    return _run_sweeps(name, sweeps, config_dir)


def run_controls(
    name: str,
    config: ClaimConfig,
    effort: str,
    overrides: Sequence[str] = (),
    config_dir: str | None = None,
) -> pd.DataFrame:
    """Run the claim's controls, and return their jobs' rows with a first column `control`.

    The overrides apply here too, except to the parts of the config that a control sets.
    """
    tables = []
    for control in config.controls:
        own = [*control.overrides(effort), *control.change.split()]
        kept = [line for line in overrides if _group(line) not in {*map(_group, own), "name"}]
        words = [f"experiment={name}", *kept, *own]
        runs = _run_sweeps(name + CONTROLS, [words], config_dir)
        runs.insert(0, "control", control.description)
        tables.append(runs)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=["control"])


def _group(override: str) -> str:
    """Return the top-level key that an override changes."""
    return re.split(r"[.=@]", override.lstrip("+~"))[0]


def _run_sweeps(name: str, sweeps: Sequence[list[str]], config_dir: str | None) -> pd.DataFrame:
    keys: list[str] = []
    for words in sweeps:
        result = sweep([f"name={name}", *words], config_dir=config_dir)
        for line in failure_lines(result.failures):
            print(line, file=sys.stderr)
        keys += [job.key for job in result.jobs]
    with Store.open(create=False) as store:
        return _in_job_order(store.runs(result.name, keys), keys)


def draw(name: str, claim: Claim, runs: pd.DataFrame, path: Path | None = None) -> Path:
    """Save the claim's figure of the finished runs, and return its path."""
    done = finished(runs)
    if done.empty:
        raise InputError(f"{name} has no finished run to draw")
    save_figure(lambda: _figure_of(claim, done), path := path or figure_path(name))
    return path


def _figure_of(claim: Claim, runs: pd.DataFrame) -> Any:
    """Call the claim's `figure`. It may return axes, as the plots of pandas and seaborn do."""
    drawn = claim.figure(runs)
    if not hasattr(drawn, "figure"):  # a figure has this attribute too
        raise InputError(f"a claim's figure must return a Matplotlib figure, not {drawn!r:.60}")
    return drawn.figure


def redraw(store: Store, name: str, path: Path, config_dir: str | None = None) -> tuple[Path, str]:
    """Draw the runs that the last `reproduce` judged. Return the file, and the runs' source.

    They come from the store if it has them all, and otherwise from the claim's table.
    """
    table = read_csv(table_path(name)) if table_path(name).exists() else None
    keys = None if table is None else list(table.job_key)
    if name in store.names():
        runs = store.runs(name, keys)
        if keys is None or len(runs) == len(keys):
            runs = runs if keys is None else _in_job_order(runs, keys)
            return draw(name, load_claim(name, config_dir), runs, path), store.location
    if table is None:
        raise InputError(f"{name} has no runs yet; try polyreg reproduce {name}")
    return draw(name, load_claim(name, config_dir), table, path), str(table_path(name))


def _in_job_order(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Put the rows in the order of the jobs' keys, and add a row for each job that has none."""
    table = runs.set_index("job_key").reindex(list(dict.fromkeys(keys))).reset_index()
    return table.fillna({"status": "MISSING"})
