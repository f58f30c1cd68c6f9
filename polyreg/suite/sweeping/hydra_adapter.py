"""The parts of Hydra that have no public API. No other module uses Hydra's private names.

Hydra expects to run once, from a decorated `main`. polyreg composes configs and runs sweeps any
number of times in one process, so it builds Hydra's internal objects itself.
"""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository
from hydra._internal.hydra import Hydra
from hydra._internal.utils import _locate, create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.hydra_config import HydraConfig
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.errors import ConfigCompositionException
from hydra.experimental.callback import Callback
from hydra.plugins.config_source import ConfigResult
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from polyreg.errors import InputError
from polyreg.suite.sweeping.error_messages import requiring_utf8
from polyreg.suite.sweeping.secrets import watching_environment
from polyreg.suite.sweeping.user_code import importable

BASIC_SWEEPER = "hydra._internal.core_plugins.basic_sweeper.BasicSweeper"
OPTUNA_SWEEPER = "hydra_plugins.hydra_optuna_sweeper.optuna_sweeper.OptunaSweeper"

_parsed_files: dict[tuple[str, str, str], bytes] = {}  # pickled, by source, name and content


class _ParseOnceRepository(ConfigRepository):
    """Parses a config file again only if it has changed. Hydra would do so for every config."""

    def __deepcopy__(self, memo: object) -> "_ParseOnceRepository":
        """Copy shallowly. Hydra may replace a copy's list of sources, but changes no source."""
        return copy(self)

    def load_config(self, config_path: str) -> ConfigResult | None:
        source = self._find_object_source(config_path, ObjectType.CONFIG)
        if source is None or source.scheme() not in ("file", "pkg"):
            return super().load_config(config_path)
        folder = files(source.path) if source.scheme() == "pkg" else Path(source.path)
        file = folder / source._normalize_file_name(config_path)
        with requiring_utf8(file):
            text = file.read_text(encoding="utf-8-sig")
        if (key := (repr(source), config_path, text)) not in _parsed_files:
            result = super().load_config(config_path)
            assert result is not None
            # After a byte order mark, Hydra would miss `# @package _global_` and ignore the keys.
            result.header = source._get_header_dict(text)
            if config_path.startswith("experiment/"):  # no job would read `experiment.KEY`
                result.header["package"] = result.header["package"] or "_global_"
            _parsed_files[key] = pickle.dumps(result)
        parsed: ConfigResult = pickle.loads(_parsed_files[key])  # a copy, as composing changes it
        return parsed


@contextmanager
def config_loader(config_dir: str | PathLike[str] | None = None) -> Iterator[ConfigLoader]:
    """Set up Hydra for one command. A file in `config_dir` wins over a packaged one of its name.

    Inside the block the user's modules can be imported, and errors do not show secrets.
    """
    version.setbase("1.3")
    search_path = create_config_search_path("pkg://polyreg.conf")
    folders = [Path.cwd()]
    if config_dir is not None:
        if not Path(config_dir).is_dir():
            raise InputError(f"--config-dir: there is no folder {config_dir}")
        folders.append(Path(config_dir).resolve())
        search_path.prepend("command-line", f"file://{folders[-1]}", SearchPathQuery("main"))
    loader = ConfigLoaderImpl(search_path)
    loader.repository = _ParseOnceRepository(search_path)
    Hydra("polyreg", loader)  # this registers Hydra's resolvers
    outer = HydraConfig.instance().cfg
    try:
        with importable(map(str, folders)), watching_environment():
            yield loader
    finally:
        HydraConfig.instance().cfg = outer


def master_config(loader: ConfigLoader, config_name: str, lines: Sequence[str]) -> DictConfig:
    """Compose the config that describes the sweep as a whole. It leaves out swept overrides.

    In `concept=junta,parity concept.k=2`, the key `concept.k` exists in every job but not in the
    default concept. Such an override is skipped here, and checked when each job is composed.
    """
    with suppress(ConfigCompositionException):
        return loader.load_configuration(config_name, list(lines), RunMode.MULTIRUN)

    overrides = OverridesParser.create().parse_overrides(list(lines))
    hydra_lines = [str(each.input_line) for each in overrides if each.is_hydra_override()]
    values = [
        each
        for each in overrides
        if not (each.is_hydra_override() or each.is_sweep_override())
        and (
            isinstance(each.value(), dict)
            or not loader.get_group_options(each.key_or_group, None, config_name, hydra_lines)
        )
    ]
    others = [str(each.input_line) for each in overrides if each not in values]
    master = loader.load_configuration(config_name, others, RunMode.MULTIRUN)
    for override in values:
        with suppress(ConfigCompositionException):
            ConfigLoaderImpl._apply_overrides_to_config([override], master)
    master.hydra.overrides.task = [line for line in lines if line not in hydra_lines]
    return master


def print_config(
    loader: ConfigLoader, name: str, lines: list[str], part: str, package: str | None, resolve: bool
) -> None:
    """Print what Hydra prints for `--cfg PART`."""
    Hydra("polyreg", loader).show_cfg(name, lines, part, package, resolve)


def print_info(loader: ConfigLoader, name: str, lines: list[str], topic: str) -> None:
    """Print what Hydra prints for `--info TOPIC`."""
    Hydra("polyreg", loader).show_info(topic, name, lines)


def hydra_context(loader: ConfigLoader, master: DictConfig) -> HydraContext:
    """Instantiate the config's callbacks, and bundle them with the loader as a launcher expects."""
    return HydraContext(loader, Callbacks(master))


@contextmanager
def multirun_callbacks(context: HydraContext, master: DictConfig) -> Iterator[None]:
    """Call `on_multirun_start` before the block, and `on_multirun_end` after it."""
    context.callbacks.on_multirun_start(config=master, config_name=master.hydra.job.config_name)
    yield
    context.callbacks.on_multirun_end(config=master, config_name=master.hydra.job.config_name)


def optuna_sweeper(context: HydraContext, master: DictConfig, launcher: Any) -> Any:
    """Build the Optuna plugin's sweeper, and make it send its jobs to `launcher`."""
    plugin: Any = Plugins.instance().instantiate_sweeper(
        hydra_context=context, task_function=lambda _: None, config=master
    )
    plugin.sweeper.launcher = launcher
    plugin.sweeper.params = master.hydra.sweeper.params  # its own copy would be resolved twice
    return plugin


def has_job_callbacks(context: HydraContext) -> bool:
    """Return whether a callback defines `on_job_start` or `on_job_end`."""
    return any(
        getattr(type(callback), name, None) not in (None, getattr(Callback, name))
        for callback in context.callbacks.callbacks
        for name in ("on_job_start", "on_job_end")
    )


def parser_with(
    loader: ConfigLoader, wrappers: Mapping[str, Callable[..., Any]]
) -> OverridesParser:
    """Return Hydra's parser with some functions wrapped. A wrapper gets the original first."""
    parser = OverridesParser.create(loader)
    functions = parser.functions.functions
    functions |= {name: partial(wrapper, functions[name]) for name, wrapper in wrappers.items()}
    return parser


def quoted_value(override: Override) -> Any:
    """Return an override's value with its quotation marks, which `override.value()` drops."""
    return override._value


def locate(target: str) -> Any:
    """Import the object that a `_target_` names. Hydra's `get_object` would also log a failure."""
    try:
        return _locate(target)
    except (ImportError, ValueError) as error:
        raise InputError(f"cannot load {target}: {error.__cause__ or error}") from error
