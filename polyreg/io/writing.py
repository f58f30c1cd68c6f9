"""Writing files whole or not at all, and CSV that is safe to open in a spreadsheet."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from polyreg.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?|inf)", re.ASCII)
_FORMULA = re.compile(r"[\s']*[-+=@].", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^(True$|False$|$)')


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if path.exists() and not path.is_file():  # a pipe or a device, such as /dev/stdout
        yield path
        return
    target = Path(os.path.realpath(path))  # write through a link, and keep the link
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    scratch = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
    except OSError as error:
        raise InputError(f"cannot write {path} in {target.parent}: {error.strerror}") from None
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(text: str, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_csv(frame: "pd.DataFrame", path: Path) -> None:
    """Write a table without its index. `polyreg.io.frames.read_csv` reads it back exactly.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Text that looks like
    another type is quoted. A missing value is an empty cell.
    """
    cells = frame.astype(object).where(frame.notna(), None)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(map(format_cell, frame.columns)) + "\n")
        columns = (map(format_cell, column.to_numpy()) for _, column in cells.items())
        file.writelines(",".join(row) + "\n" for row in zip(*columns, strict=True))


def looks_like_formula(text: str) -> bool:
    """Tell whether text needs a leading apostrophe to stay text in a spreadsheet.

    This also holds for such text with apostrophes before it, so a reader can always remove one.
    """
    return bool(_FORMULA.match(text)) and not NUMBER.fullmatch(text)


def format_cell(value: object) -> str:
    """Write one cell as `write_csv` does."""
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value)
    return _format_text(str(value), isinstance(value, str))


@lru_cache(maxsize=1024)  # most long columns repeat a few texts
def _format_text(text: str, was_text: bool) -> str:
    if looks_like_formula(text):
        text = f"'{text}"
    if _NEEDS_QUOTES.search(text) or (was_text and NUMBER.fullmatch(text)):
        return '"' + text.replace('"', '""') + '"'
    return text
