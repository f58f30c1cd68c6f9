"""Delimited text and spreadsheets as a grid of cells, before any row is taken for a header."""

import csv
import re
import zipfile
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Self

import numpy as np
from clevercsv import Detector
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from polyreg.errors import InputError
from polyreg.io.columns import Codes, check_size, position
from polyreg.io.files import check_bytes, lines_of
from polyreg.io.values import listed, tidy

SEPARATORS = [",", ";", "\t", "|", " "]
SNIFFED_LINES, SNIFFED_CHARACTERS = 40, 40_000
MAX_SHEET_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([0-9]{1,9})"[^<>/]*><(?!/)')
Rows = Iterable[tuple[int, Sequence[str]]]  # each after the number of its line


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that are not empty. Cell (i, j) holds `texts[cells[i, j]]`, and text 0 is empty."""

    source: str
    texts: list[str]
    cells: Codes  # short rows are filled up with empty cells
    lengths: Codes  # the fields that each row had
    lines: Codes
    gaps: Codes  # the lines of the empty rows

    @classmethod
    def of(cls, source: str, rows: Rows) -> Self:
        vocabulary: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        stream, sizes, numbers = array("i"), array("i"), array("i")
        for line, row in rows:
            if row:
                stream.extend(map(vocabulary.__getitem__, row))
                sizes.append(len(row))
                numbers.append(line)
        lengths, lines = np.asarray(sizes), np.asarray(numbers)
        width = int(lengths.max(initial=0))
        check_size(source, len(lengths), width)

        tidied = {"": 0}
        recode = [tidied.setdefault(tidy(text), len(tidied)) for text in vocabulary]
        cells = np.zeros((len(lengths), width), np.min_scalar_type(len(tidied)))
        cells[np.arange(width) < lengths[:, None]] = np.array(recode, cells.dtype)[stream]
        kept = cells.any(axis=1)
        if not kept.any():
            raise InputError(f"{source} is empty")
        return cls(source, list(tidied), cells[kept], lengths[kept], lines[kept], lines[~kept])

    def row(self, i: int) -> list[str]:
        return [self.texts[code] for code in self.cells[i].tolist()]


def delimited_grid(source: str, data: bytes) -> Grid:
    return Grid.of(source, _delimited_rows(source, data))


def sheet_grid(path: Path, sheet: str | int | None) -> Grid:
    try:
        _check_extent(path)
        with CalamineWorkbook.from_path(path) as book:
            rows = _chosen_sheet(path, book, sheet).to_python(skip_empty_area=False)
    except (
        OSError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        CalamineError,
    ) as error:
        raise InputError(f"cannot read {path} as a spreadsheet: {error}") from None
    margin = min((_indent(row) for row in rows), default=0)
    return Grid.of(str(path), enumerate(([*map(_text, row[margin:])] for row in rows), 1))


def _delimited_rows(source: str, data: bytes) -> Iterator[tuple[int, list[str]]]:
    separator, lines = _separator(data), lines_of(data)
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}; check its quotation marks") from None


def _separator(data: bytes) -> str:
    sample = ""
    for line in islice(filter(str.strip, lines_of(data)), SNIFFED_LINES):
        sample += " ".join(filter(None, line[:SNIFFED_CHARACTERS].strip(" \n").split(" "))) + "\n"
        if len(sample) > SNIFFED_CHARACTERS:
            break
    dialect = Detector().detect(sample, delimiters=SEPARATORS)
    return str(dialect.delimiter) if dialect and dialect.delimiter else ","


def _check_extent(path: Path) -> None:
    """Calamine allocates a sheet's whole rectangle, which one stray cell can make enormous."""
    with zipfile.ZipFile(path) as archive:
        check_bytes(path, sum(part.file_size for part in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]+$").match, archive.namelist()):
            right, bottom = b"", 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                right, bottom = max(right, cell[1].rjust(3)), max(bottom, int(cell[2]))
            width = sum(26**j * (letter - 64) for j, letter in enumerate(right.strip()[::-1]))
            if width * bottom > MAX_SHEET_CELLS:
                raise InputError(
                    f"{path} has a sheet that reaches to {right.strip().decode()}{bottom}, and the "
                    f"limit is {MAX_SHEET_CELLS:,} cells; delete any stray cell, or save it as CSV"
                )


def _chosen_sheet(path: Path, book: CalamineWorkbook, sheet: str | int | None) -> CalamineSheet:
    names = book.sheet_names
    if sheet is not None:
        names = [names[position(sheet, names, f"{path} has no sheet")]]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    tables = [each for each in sheets if each.height > 1 and each.width > 1]
    if len(tables) > 1:
        choices = listed(each.name for each in tables)
        raise InputError(f"{path} has the sheets {choices}: choose one with --sheet")
    return (tables or sheets)[0]


def _indent(row: Sequence[object]) -> int:
    return next((j for j, cell in enumerate(row) if cell != ""), len(row))


def _text(cell: object) -> str:
    """A spreadsheet keeps the number 1 as 1.0, and shows it as 1."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
