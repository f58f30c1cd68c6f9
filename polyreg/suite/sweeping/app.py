"""The Hydra application behind `polyreg run`, callable from Python any number of times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.types import HydraContext, RunMode
from omegaconf import OmegaConf

from polyreg.errors import InputError
from polyreg.suite.sweeping.configs import resolved
from polyreg.suite.sweeping.mistakes import config_mistakes
from polyreg.suite.sweeping.own_code import importable
from polyreg.suite.sweeping.sweeper import ResumingSweeper, SweepResult

SWEEPERS = (
    f"{ResumingSweeper.__module__}.{ResumingSweeper.__name__}",
    "hydra._internal.core_plugins.basic_sweeper.BasicSweeper",  # means the same jobs
)


@contextmanager
def application(config_dir: str | None = None) -> Iterator[Hydra]:
    """Hydra over our configs. A file in `config_dir` wins over a packaged one of its name."""
    version.setbase("1.3")
    search_path = create_config_search_path("pkg://polyreg.conf")
    folders = [Path.cwd()]
    if config_dir is not None:
        if not Path(config_dir).is_dir():
            raise InputError(f"--config-dir {config_dir} is no folder")
        folders.append(Path(config_dir).resolve())
        search_path.prepend("command-line", f"file://{folders[-1]}", SearchPathQuery("main"))
    outer = HydraConfig.instance().cfg
    try:
        with importable(map(str, folders)):
            yield Hydra("polyreg", ConfigLoaderImpl(search_path))
    finally:
        HydraConfig.instance().cfg = outer


def compose(overrides: Sequence[str], *, config_dir: str | None = None) -> dict[str, Any]:
    """The resolved config, with its `name` and `claim`. Overrides that sweep are left out."""
    with application(config_dir) as hydra, config_mistakes():
        config = hydra.compose_config("config", list(overrides), RunMode.MULTIRUN)
        HydraConfig.instance().set_config(config)
        return resolved(config, allow_missing=True)


def sweep(
    overrides: Sequence[str],
    *,
    config_dir: str | None = None,
    config_name: str = "config",
    multirun: bool = True,
) -> SweepResult:
    """Run and record the jobs of `polyreg run -m OVERRIDES` that the store lacks.

    A bad config raises InputError before any work or write. The workers stay for the next call.
    """
    with application(config_dir) as hydra:
        with config_mistakes():
            config = hydra.compose_config(config_name, list(overrides), RunMode.MULTIRUN)
            if multirun or config.hydra.mode == RunMode.MULTIRUN:
                config.hydra.mode = RunMode.MULTIRUN
            else:
                config.hydra.mode = RunMode.RUN
            options: Any = OmegaConf.to_container(config.hydra.sweeper, resolve=True)
            if options.pop("_target_") not in SWEEPERS:
                raise InputError("hydra/sweeper cannot be replaced: polyreg sweeps grids only")
            sweeper = ResumingSweeper(**options)
            callbacks = Callbacks(config)
        sweeper.setup(hydra_context=HydraContext(hydra.config_loader, callbacks), config=config)
        callbacks.on_multirun_start(config=config, config_name=config_name)
        result = sweeper.sweep(OmegaConf.to_container(config.hydra.overrides.task))  # type: ignore[arg-type]
        callbacks.on_multirun_end(config=config, config_name=config_name)
        return result
