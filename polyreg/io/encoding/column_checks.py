"""What a training column holds: numbers, categories, or ids and free text, which are left out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from polyreg.errors import InputError
from polyreg.io.cells import quote_list, similarity_key
from polyreg.io.encoding.numeric import FEW_CODES, FEW_VALUES
from polyreg.io.labelled import LabelledTable
from polyreg.io.numbers import CODE, NumberTexts
from polyreg.io.table import Column, Table

MAX_CATEGORIES = 256
FEW_FRACTIONS = 10  # a column with more of them, or over FEW_VALUES numbers, holds measurements
FEW_WORDS, STRAY_SHARE = 3, 0.1  # among measurements, so few distinct texts are taken for slips
ID_COLLISIONS = 7  # whole numbers are ids if chance would make so many pairs equal, but none is
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}", re.A)
_ID_NAME = re.compile(r"(?i:(^|[\W_])id|^index|^unnamed[\W_]+0)$|[a-z]I[dD]$")
_TIME_NAME = re.compile(r"(?i)(?<![a-z])(age|year|month|week|day|hour|minute|time)s?(?![a-z])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ].*)?|\d\d?([./-])\d\d?\2\d{4}( .*)?", re.A)
_WITH_UNIT = re.compile(r"[-+(]?[$€£¥] ?-?[\d.,]+\)?|[-+]?[\d.,]+ ?(%|[$€£¥]|°?[a-zA-Z/]{1,4})")


@dataclass(frozen=True)
class ColumnKinds:
    """The columns that can become bits, the names of the numeric ones, and why others cannot."""

    usable: list[Column]
    numeric: set[str]
    left_out: dict[str, str]

    @classmethod
    def of(
        cls,
        table: Table,
        columns: Sequence[Column],
        is_numeric: Mapping[str, bool],
        remedy: str = "name it in --numeric",
    ) -> Self:
        """Sort the columns by kind.

        `is_numeric` has the user's word on some of them. `remedy` tells the user how to give it.
        """
        numeric, left_out = set(), {}
        for column in columns:
            values, reason, advice = column.values, None, ""
            if not is_numeric.get(column.name, _holds_numbers(column)):
                reason = _why_not_categorical(column)
            else:
                refuse_non_numbers(table, column)
                if column.name not in is_numeric and len(columns) > 1 and _is_numeric_id(column):
                    reason, advice = "looks like an id", f"; if it is a quantity, {remedy}"
                else:
                    numeric.add(column.name)
            if reason:
                counts = f"{len(values):,} values in {len(table):,} rows"
                examples = quote_list(values[-2:])
                left_out[column.name] = f"{reason} ({counts}, such as {examples}){advice}"
        return cls([column for column in columns if column.name not in left_out], numeric, left_out)

    def notes(self, source: str) -> list[str]:
        """Return a line for each column that is left out."""
        return [f"{source}: left out {name!r}, which {why}" for name, why in self.left_out.items()]


def refuse_non_numbers(table: Table, column: Column) -> None:
    """Raise an error at the first cell of a numeric column that is not clearly a number."""
    parsed = column.parsed
    for codes, complaint in (
        (parsed.words, "but the column holds numbers; correct it, or clear it if it is missing"),
        (parsed.ambiguous, "which may have a decimal comma or a thousands separator; use neither"),
        (
            _dotted_thousands(table, column),
            "whose dot may separate thousands, as other columns have decimal commas; write it "
            "without one",
        ),
    ):
        if codes:
            code = int(column.codes[np.isin(column.codes, codes).argmax()])
            text = column.values[code]
            raise InputError(
                f"{table.locate(column, code)}: {column.name!r} is {text!r:.60}, {complaint}"
            )


def _dotted_thousands(table: Table, column: Column) -> list[int]:
    """Return the codes of values such as 1.200, if only other columns show what a dot means."""
    if isinstance(column.values, NumberTexts) or column.parsed.has_decimal_comma:
        return []
    dotted = [code for code, text in enumerate(column.values) if "." in text]
    if not (dotted and all(_THOUSANDS.fullmatch(column.values[code]) for code in dotted)):
        return []
    others = (other.parsed for other in table.columns)
    return dotted if any(each.has_decimal_comma and not each.words for each in others) else []


def notes_on_columns(data: LabelledTable) -> Iterator[str]:
    """Yield notes on columns that are left out, on merged spellings, and on similar values.

    These are not errors, as each may be right: genotypes differ in case, and NA can be a region.
    """
    table = data.table
    yield from ColumnKinds.of(table, data.features, data.is_numeric).notes(table.source)
    for column in data.features:
        if len(column.values) > MAX_CATEGORIES or is_measurement(column):
            continue
        if column.is_empty:
            yield f"{table.source}: {column.name!r} is empty, and left out"
        words = column.parsed.words
        if 0 < len(words) <= FEW_WORDS < len(column.non_missing) - len(words):
            yield (
                f"{table.locate(column, words[0])}: {column.name!r} is "
                f"{column.values[words[0]]!r}, so its numbers are read as categories, with no order"
            )
        if FEW_CODES < _count_with_units(column) <= FEW_VALUES:
            yield (
                f"{table.source}: {column.name!r} has numbers with units, which are read as "
                "categories; remove the units to give them an order"
            )
        for spelling, value in column.merged.items():
            yield f"{table.source}: in {column.name!r}, {spelling!r} counts as {value!r}"
        commonest: dict[str, str] = {}
        for code in np.argsort(-column.counts, kind="stable"):
            value = column.values[code]
            usual = commonest.setdefault(similarity_key(value), value)
            if usual != value and not _holds_numbers(column):
                yield (
                    f"{table.locate(column, code)}: {column.name!r} is {value!r}, which is kept "
                    f"as a different value from {usual!r}"
                )


def _holds_numbers(column: Column) -> bool:
    """Tell whether the order of a column's values matters. In a pair such as 0, 1 it does not."""
    parsed = column.parsed
    if not isinstance(column.values, NumberTexts) and any(map(CODE.fullmatch, column.values)):
        return False
    if parsed.words or parsed.ambiguous:
        few = max(FEW_WORDS, STRAY_SHARE * len(column.values))
        return len(parsed.words) <= few and is_measurement(column)
    numbers = np.unique(parsed.numbers[~np.isnan(parsed.numbers)]).tolist()
    if len(numbers) != 2:
        return len(numbers) > 2
    low, high = numbers
    are_neighbours = low.is_integer() and high == low + 1
    return not (are_neighbours or (low, high) == (-1, 1))


def is_measurement(column: Column) -> bool:
    """Tell whether a column has too many numbers for each to be a category."""
    numbers = column.parsed.numbers[np.isfinite(column.parsed.numbers)]
    return len(numbers) > FEW_VALUES or int(np.count_nonzero(numbers % 1)) > FEW_FRACTIONS


def has_id_name(column: Column) -> bool:
    return bool(_ID_NAME.search(column.name))


def _is_numeric_id(column: Column) -> bool:
    """Tell whether whole numbers are named like ids, or are too dense to all differ by chance.

    Ages and years may be that dense, since a table often has one row for each. Only their name
    shows it. The labels cannot, as row numbers predict them well in a file that is sorted by label.
    """
    numbers, rows = column.parsed.numbers, len(column.codes)
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) < 3 or (numbers % 1).any():
        return False
    if has_id_name(column):
        return len(numbers) > rows / 2 or len(numbers) > MAX_CATEGORIES
    if _TIME_NAME.search(column.name):
        return False
    pairs = rows * (rows - 1) / 2
    return len(numbers) == rows and bool(pairs / (np.ptp(numbers) + 1) > ID_COLLISIONS)


def _count_with_units(column: Column) -> int:
    """Count the distinct values such as 12 kg, 5% or $40."""
    return sum(bool(_WITH_UNIT.fullmatch(column.values[code])) for code in column.parsed.words)


def _why_not_categorical(column: Column) -> str | None:
    """Say why a column of text does not hold categories, or return None if it does."""
    values, rows = column.non_missing, len(column.codes)
    is_distinct = len(values) == rows >= 8 or len(values) > max(FEW_VALUES, rows / 2)
    if _count_with_units(column) > max(FEW_VALUES, len(values) / 2):
        return "has numbers with units; remove those to use it"
    if (words := column.parsed.words) and is_measurement(column):
        return f"mixes numbers with text like {column.values[words[0]]!r:.60}"
    if (is_distinct or len(values) > MAX_CATEGORIES) and all(map(_DATE.fullmatch, values)):
        return "has dates; turn them into numbers, such as years or days since a start, to use it"
    if is_distinct:
        return "looks like an id or free text"
    return f"has more than {MAX_CATEGORIES} categories" if len(values) > MAX_CATEGORIES else None
