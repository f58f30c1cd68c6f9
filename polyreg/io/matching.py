"""Finding the training file's columns in a later file: by name, or without a header by position."""

from dataclasses import dataclass
from typing import Self

from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.io.columns import Column, Table, named
from polyreg.io.encoding import UNSEEN, Encoding
from polyreg.io.examples import Source
from polyreg.io.values import listed


@dataclass(frozen=True)
class LaterFile:
    """A file to test on or to predict for."""

    points: Bits
    labels: Bits | None
    notes: list[str]

    @classmethod
    def read(cls, source: Source, encoding: Encoding, *, labelled: bool) -> Self:
        table, _ = source.read(encoding.label.name, encoding.columns)
        columns = (_by_name if table.has_names else _by_position)(table, encoding)
        wanted = [*encoding.features, *[encoding.label] * labelled]
        if absent := [variable.name for variable in wanted if variable.name not in columns]:
            raise InputError(
                f"{table.source} lacks the training file's columns {listed(absent)}; "
                f"it has {listed(columns if not table.has_names else table.names, 12)}"
            )
        features = [columns[feature.name] for feature in encoding.features]
        points, notes = encoding.points(table, features)
        if not table.has_names:
            _refuse_strange_first_row(table, encoding, features)
            if any(name != column.name for name, column in columns.items()):
                notes.append(f"{table.source} has no header; its columns were matched by position")
        labels = encoding.labels(table, columns[encoding.label.name]) if labelled else None
        return cls(points, labels, [*table.notes, *notes])


def _by_name(table: Table, encoding: Encoding) -> dict[str, Column]:
    columns, known = {column.name: column for column in table.columns}, set(encoding.columns)
    others = [name for name in columns if name not in known]
    for name in known - set(columns):
        if (place := named(name, others)) is not None:
            columns[name] = columns[others[place]]
    return columns


def _by_position(table: Table, encoding: Encoding) -> dict[str, Column]:
    """The file may lack the label, the dropped columns or both, if its width tells which."""
    label, dropped = {encoding.label.name}, set(encoding.dropped)
    used = max(j for j, column in enumerate(table.columns, 1) if column.values != [""])
    layouts = [
        tuple(name for name in encoding.columns if name not in absent)
        for absent in (set(), label, dropped, label | dropped)
    ]
    fitting = [names for names in layouts if len(names) == len(table.columns)]
    fitting = fitting or [names for names in layouts[:1] if used <= len(names) < len(table.columns)]
    features = {feature.name for feature in encoding.features}
    places = {tuple(j for j, name in enumerate(names) if name in features) for names in fitting}
    if len(places) != 1:
        raise InputError(
            f"{table.source} has no header and {len(table.columns)} columns, where the training "
            f"file had {len(encoding.columns)}; add a line that names them, from "
            f"{listed(encoding.columns, 12)}"
        )
    return dict(zip(fitting[0], table.columns, strict=False))


def _refuse_strange_first_row(table: Table, encoding: Encoding, columns: list[Column]) -> None:
    pairs = zip(encoding.features, columns, strict=True)
    if all(feature.codes(column)[column.codes[0]] == UNSEEN for feature, column in pairs):
        raise InputError(
            f"{table.source}, line {table.lines[0]} has neither the training file's names "
            f"({listed(encoding.columns)}) nor its values; correct or delete that line"
        )
