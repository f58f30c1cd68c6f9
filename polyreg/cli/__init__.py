"""The `polyreg` command. Each subcommand is a module with `main(arguments) -> exit status`."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from polyreg.errors import InputError, SolverError

COMMANDS = {
    "run": "run one experiment, or a sweep with -m",
    "reproduce": "test the papers' claims and write the report",
    "plot": "draw the figure of a sweep or a claim",
    "export": "write a sweep's runs to a CSV file",
    "show": "show a stored run's command, concept and hypothesis",
    "ui": "compare runs in the MLflow UI",
    "fit": "learn a rule from your own table or PLA file",
    "predict": "label a file's rows with a saved model",
}
COMPILING = ("run", "reproduce", "fit")
SWEEPING = ("run", "reproduce")
SWEEP_FLAGS = ("-m", "--multirun", "--quick", "--full")


class Parser(argparse.ArgumentParser):
    """A parser whose help ends with an example and whose errors are one line."""

    def __init__(self, command: str, description: str | None, example: str) -> None:
        super().__init__(
            prog=f"polyreg {command}".strip(),
            description=description,
            epilog=f"example:\n  {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    listing = "\n".join(f"  {name:<11}{purpose}" for name, purpose in COMMANDS.items())
    parser = Parser(
        "",
        f"Learn Boolean functions, and test the theorems about it.\n\ncommands:\n{listing}",
        "polyreg run -m noise.rate=0.1,0.2 learner=half_t,best_t name=first",
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each takes --help")
    parser.add_argument("--version", action="version", version=f"polyreg {version('polyreg')}")
    try:
        try:
            command = parser.parse_args(arguments[:1] or ["--help"]).command
            if command in COMPILING and sys.stderr.isatty() and "--help" not in arguments:
                _explain_first_wait(command)
            if command in SWEEPING and _needs_default_workers(arguments):
                _start_workers(arguments)
            status: int = import_module(f"polyreg.cli.{command}").main(list(arguments[1:]))
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has quit. Stop Python's flush at exit too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        return _fail(2, str(error))
    except SolverError as error:
        return _fail(1, f"the solver failed: {error}")
    except MemoryError as error:
        return _fail(1, f"out of memory; try fewer rows, bits or monomials. {error}")
    except KeyboardInterrupt:
        return 130
    return status


def _explain_first_wait(command: str) -> None:
    """Say why a command is slow the first time that this release runs it."""
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError):  # without a cache folder, there is nothing to promise
        marker = user_cache_path("polyreg", ensure_exists=True) / f"{command}-{version('polyreg')}"
        marker.touch(exist_ok=False)
        print(f"The first `{command}` compiles its code. Later ones start sooner.", file=sys.stderr)


def _needs_default_workers(arguments: Sequence[str]) -> bool:
    """Guess whether a command runs polyreg's own jobs on this machine. A wrong guess costs time."""
    has_other_option = any(word.startswith("-") and word not in SWEEP_FLAGS for word in arguments)
    runs_other_code_or_elsewhere = any(
        part in word for word in arguments for part in ("_target_", "hydra", "cluster=")
    )
    return not (has_other_option or runs_other_code_or_elsewhere)


def _start_workers(arguments: Sequence[str]) -> None:
    """Start the workers before Hydra is imported, since their own imports take a second."""
    from polyreg.suite.sweeping.executors.pool import start_workers_early

    is_sweep = not {"reproduce", "-m", "--multirun"}.isdisjoint(arguments)
    start_workers_early(several=is_sweep and not any("workers=" in word for word in arguments))


def _fail(status: int, cause: str) -> int:
    print("polyreg:", *cause.split(), file=sys.stderr)
    return status
