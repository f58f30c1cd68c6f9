"""Run one experiment, or with -m a sweep over every combination of the values given.

The runs go to MLflow. The same command again runs only the jobs that are missing.
"""

import argparse
import shlex
import sys
import textwrap

from hydra.types import RunMode
from omegaconf import OmegaConf

from polyreg.cli import Parser
from polyreg.cli.garbage import collecting_rarely
from polyreg.errors import InputError
from polyreg.suite.sweeping import SweepResult, sweep
from polyreg.suite.sweeping.error_messages import as_input_errors
from polyreg.suite.sweeping.grid import single_job
from polyreg.suite.sweeping.hydra_adapter import config_loader, print_config, print_info
from polyreg.suite.sweeping.overrides import keep_text_as_typed
from polyreg.suite.sweeping.summary import failure_lines, print_table

GROUPS = ("concept", "marginal", "noise", "learner", "instance")
INFO_TOPICS = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


@collecting_rarely()
def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if (options.resolve or options.package) and not options.cfg:
        parser.error("--resolve and --package need --cfg")
    if options.cfg or options.info:
        _show(options)
        return 0
    result = sweep(
        options.overrides,
        config_dir=options.config_dir,
        config_name=options.config_name,
        multirun=options.multirun,
    )
    _print_result(result)
    return 1 if result.failures else 0


def _parser() -> Parser:
    with config_loader() as loader:
        groups = {name: ", ".join(loader.get_group_options(name)) for name in GROUPS}
    groups |= {"target": "none, or any concept", "experiment": "see polyreg reproduce --list"}
    listing = "\n".join(
        textwrap.fill(f"  {name:<12}{options}", 80, subsequent_indent=" " * 14)
        for name, options in groups.items()
    )
    parser = Parser(
        "run",
        f"{__doc__}\nconfig groups (--cfg job shows every key):\n{listing}",
        "polyreg run -m concept=dnf noise.rate=0.1,0.2 learner=half_t,best_t "
        "'seed=range(5)' name=first",
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="in Hydra's override grammar")
    add("-m", "--multirun", action="store_true", help="sweep over a,b,c and range() and glob()")
    add("-cd", "--config-dir", metavar="FOLDER", help="your own configs and modules")
    add("-cn", "--config-name", default="config", metavar="NAME", help="another primary config")
    add("-c", "--cfg", choices=("job", "hydra", "all"), help="show the config and run nothing")
    add("--resolve", action="store_true", help="with --cfg: fill in the interpolations")
    add("-p", "--package", metavar="KEY", help="with --cfg: show this part only")
    add("-i", "--info", nargs="?", const="all", choices=INFO_TOPICS, help="show Hydra's own set-up")
    return parser


def _show(options: argparse.Namespace) -> None:
    """Print what `--cfg` or `--info` asks for."""
    with config_loader(options.config_dir) as loader, as_input_errors():
        name, overrides = options.config_name, keep_text_as_typed(options.overrides)
        single_job(overrides, loader, "--cfg and --info show one job, so give one value")
        if options.package not in (None, "_global_"):  # Hydra would exit with status 1
            config = loader.load_configuration(name, overrides, RunMode.RUN)
            if OmegaConf.select(config, options.package) is None:
                raise InputError(f"the config has nothing under {options.package}")
        if options.cfg:
            print_config(loader, name, overrides, options.cfg, options.package, options.resolve)
        else:
            print_info(loader, name, overrides, options.info)


def _print_result(result: SweepResult) -> None:
    print_table(result.jobs, result.metrics)
    ran = len(result.jobs) - result.resumed - len(result.failures)
    counts = {"finished": ran, "already stored": result.resumed, "failed": len(result.failures)}
    summary = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
    print(f"{result.name}: {summary}; the runs are in {result.location}", flush=True)
    for line in failure_lines(result.failures):
        print(line, file=sys.stderr)
    if result.failures:
        command = f"polyreg export {shlex.quote(result.name)} --output runs.csv"
        print(f"The tracebacks are stored with the runs: {command}", file=sys.stderr)
