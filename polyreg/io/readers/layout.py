"""Turning the grid of a text file or a sheet into a table of named columns.

A title above the header and empty rows are skipped with a note. Rows of the wrong length and
a row of totals are refused.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from polyreg.errors import InputError
from polyreg.io.cells import canonical, quote_list
from polyreg.io.readers.grid import Grid
from polyreg.io.readers.header import find_header
from polyreg.io.table import Column, Table

_TOTAL = re.compile(r"((grand |sub)?totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True)
class Hints:
    """What the user's options or a trained model tell us about a file before it is read."""

    names: Collection[str] = ()  # of its columns
    values: Collection[str] = ()  # those that the training file had
    needs_labels: bool = True
    keeps_empty_rows: bool = False  # as examples, like a checklist with nothing ticked
    verbatim: Collection[str] = ()  # the columns whose text is copied to an output

    @property
    def is_training(self) -> bool:
        """Whether this is the training file, the only one in which spellings are merged.

        In any other file, the meaning of a cell must not depend on the other rows.
        """
        return not self.values


def grid_to_table(grid: Grid, has_header: bool | None, hints: Hints) -> Table:
    """Name the grid's columns and check its rows. If `has_header` is None, it is inferred."""
    known = {canonical(value) for value in hints.values}
    header = find_header(grid, has_header, hints.names, known)
    top, start = (0, 0) if header is None else (header, header + 1)  # `start` is the first example
    if hints.keeps_empty_rows or (grid.width == 1 and not hints.needs_labels):
        grid = grid.with_empty_rows(after_line=0 if header is None else grid.lines[header])
    if start == len(grid.codes):
        raise InputError(f"{grid.source} has no rows under its header on line {grid.lines[top]}")
    width, body = _count_fields(grid, top), grid.codes[start:]
    names = [f"x{j}" for j in range(width)] if header is None else grid.row(header)[:width]
    if header is not None:
        _refuse_shifted_header(grid, header)
    columns = [
        Column.of(name or f"unnamed_{j}", grid.texts, body[:, j], merge=hints.is_training)
        for j, name in enumerate(names)
        if name or body[:, j].any()
    ]
    notes = _notes_on_skipped_rows(grid, top, start)
    table = Table(grid.source, columns, grid.lines[start:], header is not None, notes)
    _refuse_totals(table, known)
    return table


def _count_fields(grid: Grid, top: int) -> int:
    """Return the length of the rows from `top` on, which may differ only by empty last cells."""
    codes, lengths = grid.codes[top:], grid.lengths[top:]
    used = int(np.flatnonzero(codes.any(axis=0))[-1]) + 1
    if lengths.min() < used:
        usual = min(used, Counter(lengths.tolist()).most_common(1)[0][0])
        is_odd = (lengths < usual) | codes[:, usual:].any(axis=1)
        i = top + int(is_odd.argmax())
        lacks_a_name = i == top and grid.lengths[i] == usual - 1
        hint = "; if this is the header, name the column of row names too" if lacks_a_name else ""
        raise InputError(
            f"{grid.locate(i)}: expected {usual} fields as in the other rows, but found "
            f"{grid.lengths[i]}: {quote_list(grid.row(i)[: grid.lengths[i]])}{hint}"
        )
    return int(lengths.min())


def _refuse_shifted_header(grid: Grid, header: int) -> None:
    """Refuse a header without its first name, even if a separator ends every line."""
    body = slice(header + 1, None)
    if (grid.lengths[body] == grid.lengths[header] + 1).all():
        last = np.flatnonzero(grid.codes[header:].any(axis=0))[-1]
        if not grid.codes[header, last]:
            raise InputError(
                f"{grid.locate(header)}: the header has one field fewer than the rows; name the "
                "column of row names too"
            )


def _notes_on_skipped_rows(grid: Grid, top: int, start: int) -> tuple[str, ...]:
    notes = (
        [f"skipped the text above the header on line {grid.lines[top]}"] if top else [*grid.notes]
    )
    empty = grid.empty_lines
    if len(inner := empty[(empty > grid.lines[start]) & (empty < grid.lines[-1])]):
        notes.append(f"skipped empty rows: {len(inner):,}, the first on line {inner[0]}")
    return tuple(f"{grid.source}: {note}" for note in notes)


def _refuse_totals(table: Table, known: set[str]) -> None:
    """Refuse a last row with a word such as Total that occurs nowhere else in its column."""
    for column in table.columns:
        code = int(column.codes[-1])
        text = column.values[code]
        if _TOTAL.fullmatch(text) and column.counts[code] == 1 and text not in known:
            raise InputError(
                f"{table.locate(column, code)}: {text!r} marks a row of totals, which is not an "
                "example; delete that row"
            )
