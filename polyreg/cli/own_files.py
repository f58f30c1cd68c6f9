"""What `fit` and `predict` share: the options for a file, its notes, and care for outputs."""

import re
import sys
from argparse import BooleanOptionalAction
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path

from polyreg.cli import Parser
from polyreg.errors import InputError

MAX_NOTES = 20
NOT_TEXT = (".db", ".gz", ".parquet", ".xls", ".xlsm", ".xlsx")


def add_file_options(parser: Parser) -> None:
    parser.add_argument(
        "--header",
        action=BooleanOptionalAction,
        help="whether the table has a row of column names; needed only where that is not evident",
    )
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook that has several")


def check_output(option: str, target: Path, opening: bytes, *inputs: Path | None) -> None:
    """Only an earlier output may be replaced, which is known by the pattern of its `opening`."""
    for path in filter(None, inputs):
        if target.is_file() and path.exists() and target.samefile(path):
            raise InputError(f"{option} {target} would overwrite {path}; choose another name")
    if target.suffix.lower() in NOT_TEXT:
        raise InputError(f"{option} writes plain text, so its name cannot end in {target.suffix}")
    if target.is_file() and target.stat().st_size:
        with target.open("rb") as file:
            if not re.match(opening, file.read(100).removeprefix(BOM_UTF8)):
                raise InputError(
                    f"{option} {target} would overwrite a file that this command did not write; "
                    "delete it, or choose another name"
                )


def print_notes(notes: Iterable[str]) -> None:
    notes = list(notes)
    more = [f"and {len(notes) - MAX_NOTES:,} more notes"] * (len(notes) > MAX_NOTES)
    for note in (*notes[:MAX_NOTES], *more):
        print("note:", note, file=sys.stderr)
