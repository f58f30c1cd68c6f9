"""What `fit` and `predict` share: the options that describe a file, and care for the inputs."""

import sys
from argparse import BooleanOptionalAction
from collections.abc import Iterable
from pathlib import Path

from polyreg.cli import Parser
from polyreg.errors import InputError

MAX_NOTES = 20


def add_file_options(parser: Parser) -> None:
    parser.add_argument(
        "--header",
        action=BooleanOptionalAction,
        help="whether the table has a row of column names; needed only where that is not evident",
    )
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook that has several")


def refuse_overwriting(option: str, target: Path | None, *inputs: Path | None) -> None:
    for path in filter(None, inputs):
        if target and target.is_file() and path.exists() and target.samefile(path):
            raise InputError(f"{option} {target} would overwrite {path}; choose another name")


def print_notes(notes: Iterable[str]) -> None:
    notes = list(notes)
    more = [f"and {len(notes) - MAX_NOTES:,} more notes"] * (len(notes) > MAX_NOTES)
    for note in (*notes[:MAX_NOTES], *more):
        print("note:", note, file=sys.stderr)
