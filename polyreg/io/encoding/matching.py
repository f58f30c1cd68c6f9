"""Reading a new file for a trained model: one to test on, or one to predict labels for.

Its columns are matched with those of the training file by name, or by position if it has no header.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.io.cells import is_missing, quote_list
from polyreg.io.encoding.encoding import Encoding
from polyreg.io.encoding.features import Feature
from polyreg.io.encoding.unseen_values import check_values
from polyreg.io.readers.layout import Hints
from polyreg.io.readers.long_files import read_table
from polyreg.io.readers.source import Source
from polyreg.io.table import Column, Table, find_name


@dataclass(frozen=True)
class MatchedFile:
    """A new file, encoded like the training file. Call `check` before you trust its points."""

    table: Table  # the columns that the encoding needs, under their names in training
    encoding: Encoding
    points: Bits
    labels: Bits | None
    notes: list[str]
    file: Table  # all of the file's columns

    @classmethod
    def read(
        cls,
        source: Source,
        encoding: Encoding,
        *,
        labelled: bool,
        used: Collection[Feature] | None = None,
        verbatim: Collection[str] = (),
    ) -> Self:
        """Read and encode the features, and if `labelled` the labels too.

        The file must have the `used` features, by default all of them. The numbers in the
        `verbatim` columns keep their spelling.
        """
        label, features = encoding.label, encoding.features
        values = [value for each in (label, *features) for value in each.values]
        keeps_empty_rows = not labelled and all("" in each.values for each in features)
        values += encoding.negatives
        hints = Hints(encoding.columns, values, labelled, keeps_empty_rows, verbatim)
        table = read_table(source, label.name, hints)
        found = (_match_by_name if table.has_names else _match_by_position)(table, encoding)
        wanted = [*features, label] if labelled else features
        needed = [each.name for each in wanted if used is None or each in used]
        if absent := [name for name in needed if name not in found]:
            raise InputError(
                f"{table.source} lacks the training file's columns {quote_list(absent)}; "
                f"it has {quote_list(table.names if table.has_names else found, 12)}"
            )
        table.refuse_repeated_names(found[name] for name in needed)
        notes = list(table.notes)
        if not table.has_names and any(name != column.name for name, column in found.items()):
            notes.append(f"{table.source} has no header; its columns were matched by position")
        renamed = {name: replace(column, name=name) for name, column in found.items()}
        file = table if table.has_names else replace(table, columns=[*renamed.values()])
        table = replace(
            table, columns=[renamed[each.name] for each in wanted if each.name in found]
        )
        _refuse_unknown_first_row(table, encoding)
        labels = encoding.labels(table) if labelled else None
        return cls(table, encoding, encoding.points(table), labels, notes, file)

    def check(self, used: Collection[Feature]) -> list[str]:
        """Refuse a value for which a model that reads the `used` features has no answer.

        Returns notes on the other values that differ from those of the training file.
        """
        features = [each for each in self.encoding.features if each.name in self.table.by_name]
        return [note for each in features for note in check_values(self.table, each, each in used)]


def _match_by_name(table: Table, encoding: Encoding) -> dict[str, Column]:
    """Map the training file's names to columns of the same name, if need be in another case."""
    columns, known = dict(table.by_name), set(encoding.columns)
    others = [name for name in columns if name not in known]
    for name in known - set(columns):
        if (place := find_name(name, others)) is not None:
            columns[name] = columns[others[place]]
    return columns


def _match_by_position(table: Table, encoding: Encoding) -> dict[str, Column]:
    """Map the training file's names to the columns of a file without a header.

    The file may lack the label, the dropped columns or both. If its width allows more than one of
    these layouts, exactly one must give every feature only values that it knows.
    """
    label, dropped, features = {encoding.label.name}, set(encoding.dropped), encoding.features
    layouts = {}  # those that give the features the same columns count as one
    for absent in (label | dropped, label, dropped, set()):
        names = [name for name in encoding.columns if name not in absent]
        if table.used_width <= len(names) <= len(table.columns):
            layout = dict(zip(names, table.columns, strict=False))
            layouts[tuple(layout[feature.name] for feature in features)] = layout
    possible = [
        layout
        for layout in layouts.values()
        if len(layouts) == 1 or not any(f.unknown(layout[f.name]) for f in features)
    ]
    if len(possible) != 1:
        raise InputError(
            f"{table.source} has no header and {table.used_width} columns, where the training "
            f"file had {len(encoding.columns)}; add a line that names them, from "
            f"{quote_list(encoding.columns, 12)}"
        )
    return possible[0]


def _refuse_unknown_first_row(table: Table, encoding: Encoding) -> None:
    """Refuse a first row in which no value is known.

    It is likely a title, a row of units or a header, and would shift every prediction by one row.
    """
    features = [each for each in encoding.features if each.name in table.by_name]
    if table.has_names and len(features) <= 2:  # so few can all be unseen by chance
        return
    unknown = []
    for feature in features:
        column = table.by_name[feature.name]
        if not is_missing(text := column.values[column.codes[0]]):
            if column.codes[0] not in feature.unknown(column):
                return
            unknown.append(text)
    if unknown:
        raise InputError(
            f"{table.source}, line {table.lines[0]}: {quote_list(unknown)} holds none of the "
            "training file's names or values; correct or delete that line"
        )
