"""Reading a long text file without a Python string for each cell.

The usual reader works out the layout from the file's two ends, and Arrow then parses all rows. At
anything irregular we fall back on the usual reader, which alone reports on a file.
"""

import csv
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.errors import InputError
from polyreg.io.cells import MISSING, clean, is_missing, is_number
from polyreg.io.numbers import CODE
from polyreg.io.readers.delimited import SEPARATORS, read_delimited
from polyreg.io.readers.layout import Hints, grid_to_table
from polyreg.io.readers.pla import is_pla
from polyreg.io.readers.source import Source
from polyreg.io.readers.text import read_utf8
from polyreg.io.table import Choice, Column, Table, check_size

if TYPE_CHECKING:
    import pyarrow

LONG_BYTES = 2**22
END_BYTES = 2**19  # so much of each end shows the layout
MIN_NUMBERS = 40  # a column with so many distinct numbers in the two ends is parsed by Arrow
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")
_MISSING_SPELLINGS = [*MISSING, *map(str.upper, MISSING), "NaN"]
_NULLS = [blank + text for text in _MISSING_SPELLINGS for blank in ("", " ")]


def read_table(source: Source, pla_output: Choice, hints: Hints) -> Table:
    """Return what `source.read` does, but much faster for a long text file."""
    path = source.path
    is_text = path.name.lower().removesuffix(".gz").endswith(TEXT_SUFFIXES)
    if is_text and path.is_file() and path.stat().st_size > LONG_BYTES:
        try:
            return _read_with_arrow(source, hints)
        except (ValueError, csv.Error):  # which include the errors of Arrow and InputError
            pass
    return source.read(pla_output, hints)


def _read_with_arrow(source: Source, hints: Hints) -> Table:
    data = read_utf8(source.path)
    if is_pla(data):
        raise InputError("it is a PLA file")
    ends, separator = _read_ends(source, data, hints)
    if separator == " " and any(gap in data for gap in (b"  ", b" \n", b" \r", b"\n ", b"\t")):
        raise InputError("Arrow would read a spare blank as an empty cell")
    first_line = int(ends.lines[0])
    verbatim = set(ends.select_all(hints.verbatim))
    measured = [each for each in ends.columns if each not in verbatim and _is_measured(each)]
    rows = _parse_rows(data, ends, separator, [each for each in measured if not _is_whole(each)])
    end = len(data)
    while data[end - 1] in b"\r\n":
        end -= 1
    count = data.count(b"\n", 0, end) + 2 - first_line
    empty_last_lines = max(0, data.count(b"\n", end) - 1)
    if len(rows) != count + empty_last_lines:
        raise InputError("a cell has several lines")
    del data
    check_size(ends.source, count, len(ends.columns))
    columns, is_empty = [], np.ones(count, bool)
    for sample, cells in zip(ends.columns, rows.slice(0, count).columns, strict=True):
        if sample in measured:
            column = Column.of_numbers(sample.name, _to_numbers(cells))
        else:
            column = _text_column(sample.name, cells, merge=hints.is_training)
        columns.append(column)
        is_empty &= (column.codes == 0) & is_missing(column.values[0])
    if is_empty.any():
        raise InputError("a row may be empty")
    return replace(ends, columns=columns, lines=first_line + np.arange(count))


def _read_ends(source: Source, data: bytes, hints: Hints) -> tuple[Table, str]:
    """Read the file's first and last lines as one table, and find the separator that was used."""
    head, tail = data[: data.index(b"\n", END_BYTES) + 1], data[-END_BYTES:].partition(b"\n")[2]
    grid = read_delimited(str(source.path), head + tail, source.header, hints)
    ends = grid_to_table(grid, source.header, hints)
    line = head.decode("utf-8-sig").split("\n")[ends.lines[0] - 1]
    fields = grid.row(int(np.searchsorted(grid.lines, ends.lines[0])))
    [separator] = (
        s for s in SEPARATORS if [*map(clean, *csv.reader([line], delimiter=s))] == fields
    )
    return ends, separator


def _parse_rows(data: bytes, ends: Table, separator: str, floats: list[Column]) -> "pyarrow.Table":
    """Parse some columns of `ends` as `floats`, and the others as text."""
    import pyarrow.csv  # slow to load

    has_decimal_comma = any(c.parsed.has_decimal_comma and not c.parsed.words for c in ends.columns)
    text = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    types = {str(j): pyarrow.float64() if c in floats else text for j, c in enumerate(ends.columns)}
    return pyarrow.csv.read_csv(
        pyarrow.py_buffer(data),
        pyarrow.csv.ReadOptions(column_names=[*types], skip_rows=int(ends.lines[0]) - 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=_NULLS,
            decimal_point="," if has_decimal_comma else ".",
        ),
        memory_pool=pyarrow.system_memory_pool(),  # which gives freed memory back
    )


def _to_numbers(cells: "pyarrow.ChunkedArray") -> Floats:
    """Return each row's number. Whole numbers are read as text, so that 007 is seen as a code."""
    from pyarrow import array, compute

    if cells.type == "float64":
        return np.asarray(cells)
    coded = cells.combine_chunks()
    texts = compute.utf8_trim_whitespace(coded.dictionary)
    if compute.any(compute.match_substring_regex(texts, rf"^({CODE.pattern})$|\.")).as_py():
        raise InputError("the numbers are codes, or a dot may separate thousands")
    numbers = compute.if_else(compute.is_in(texts, array(_NULLS)), "nan", texts).cast("float64")
    return np.asarray(numbers.take(coded.indices))


def _text_column(name: str, cells: "pyarrow.ChunkedArray", merge: bool) -> Column:
    coded = cells.combine_chunks()
    texts = [clean(each) for each in coded.dictionary.to_pylist()]
    if any(each.startswith(('"', "'")) or "\\" in each for each in texts):
        raise InputError("a quotation mark is single, is escaped or follows a blank")
    if name in texts:
        raise InputError("the header may be repeated")
    return Column.of(name, texts, coded.indices.to_numpy(), merge)


def _is_measured(column: Column) -> bool:
    """Tell whether a column has many numbers, all in a form that Arrow reads as we do."""
    texts = column.non_missing
    if len(texts) < MIN_NUMBERS or any(map(CODE.fullmatch, texts)):
        return False
    has_thousands = any("," in text for text in texts) and not column.parsed.has_decimal_comma
    return not has_thousands and all(is_number(text.replace(",", ".")) for text in texts)


def _is_whole(column: Column) -> bool:
    return all(text.lstrip("+-").isdigit() for text in column.non_missing)
