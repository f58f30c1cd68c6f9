"""From a table's columns to bits, in a way that is learnt once and saved with the model.

A column of two values is one bit. A column of more has one bit for each, and a missing value is a
value like any other. A constant column has none, and later files need not have it.
"""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from polyreg.concepts.dnf import Term
from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.io.columns import Column, Table, check_size
from polyreg.io.examples import Examples
from polyreg.io.values import bit_spellings, is_missing, is_number, listed, meanings, plain, shown

MAX_CATEGORIES = 256
MAX_WHOLE_NUMBERS, MAX_FRACTIONS = 32, 10  # a column with more is continuous
MAX_STRAYS = 4  # so many unseen values never show that a column is coded another way
UNSEEN = -1


@dataclass(frozen=True)
class Variable:
    """A column of the training file, with its values as that file spells them."""

    name: str
    values: tuple[str, ...]

    @property
    def indicated(self) -> range:
        """The values that have a bit of their own."""
        return range(len(self.values) <= 2, len(self.values))

    def literal(self, code: int, is_true: bool = True) -> str:
        if not is_true and len(self.values) == 2:
            code, is_true = 1 - code, True
        return f"{shown(self.name)}{'=' if is_true else '!='}{shown(self.values[code])}"

    def codes(self, column: Column) -> list[int]:
        """For each value of a later file's column, the one of ours that it means, or UNSEEN."""
        own = self.values
        by_meaning = {meaning: code for code, meaning in enumerate(meanings(own))}
        by_text = {plain(text): code for code, text in enumerate(own)}
        gaps = [code for code, text in enumerate(own) if is_missing(text)]
        is_bits = bit_spellings(own) is not None
        later = bit_spellings(column.values)

        def code(text: str) -> int:
            if plain(text) in by_text:
                return by_text[plain(text)]
            if is_missing(text) and len(gaps) == 1:
                return gaps[0]
            # A lone letter is a bit only among bits, or as one of our own in the other case.
            bits = later or bit_spellings([*own, text])
            return by_meaning.get(bits[text], UNSEEN) if is_bits and bits else UNSEEN

        return [code(text) for text in column.values]


@dataclass(frozen=True)
class Encoding:
    label: Variable  # class 0, and then class 1
    features: tuple[Variable, ...]
    columns: tuple[str, ...]  # all that the training file had, for later files without a header
    dropped: tuple[str, ...]

    @classmethod
    def of(cls, examples: Examples) -> Self:
        table, label = examples.table, examples.label
        if len(label.values) == 1:
            raise InputError(
                f"{table.source}: the label {label.name!r} is {label.values[0]!r} in every row, so "
                "there is nothing to learn; choose another column with --label"
            )
        _refuse_ids_and_measurements(table, examples.features)
        varying = [column for column in examples.features if len(column.values) > 1]
        if not varying:
            raise InputError(f"{table.source}: no column but the label varies")
        kept = {label.name, *(column.name for column in examples.features)}
        label_variable, *features = (Variable(c.name, tuple(c.values)) for c in (label, *varying))
        dropped = tuple(name for name in table.names if name not in kept)
        return cls(label_variable, tuple(features), tuple(table.names), dropped)

    @cached_property
    def bits(self) -> list[tuple[Variable, int]]:
        """Bit j is 1 where this variable has the value of this code."""
        return [(feature, code) for feature in self.features for code in feature.indicated]

    def literal(self, bit: int, value: int = 1) -> str:
        feature, code = self.bits[bit]
        return feature.literal(code, bool(value))

    def conjunction(self, term: Term) -> str:
        """Beside colour=red there is no need to say colour!=blue."""
        settled = {self.bits[bit][0] for bit, value in term if value}
        needed = [
            (j, value) for j, value in sorted(term) if value or self.bits[j][0] not in settled
        ]
        return " and ".join(self.literal(*literal) for literal in needed) or "always"

    def points(self, table: Table, columns: Sequence[Column]) -> tuple[Bits, list[str]]:
        """The bits of `columns`, one for each feature, and notes on values that training lacked."""
        check_size(f"{table.source}, once encoded,", len(table), len(self.bits))
        transposed, notes = np.empty((len(self.bits), len(table)), np.uint8), []
        rows = iter(transposed)
        for feature, column in zip(self.features, columns, strict=True):
            codes = feature.codes(column)
            notes += _unseen(table, feature, column, codes)
            recoded = np.array(codes, np.int16)[column.codes]
            for code in feature.indicated:
                np.equal(recoded, code, out=next(rows))
        return np.ascontiguousarray(transposed.T), notes

    def labels(self, table: Table, column: Column) -> Bits:
        codes = self.label.codes(column)
        if UNSEEN in codes:
            code = codes.index(UNSEEN)
            raise InputError(
                f"{table.where(column, code)}: the label is {column.values[code]!r:.60}, but in "
                f"training it was one of {listed(self.label.values)}; correct that row"
            )
        return np.array(codes, np.uint8)[column.codes]


def near_duplicates(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    """Notes on values that differ only in case or a full stop. Genotypes do so on purpose."""
    for column in columns:
        seen: dict[str, str] = {}
        for code in np.argsort(-column.counts, kind="stable"):
            value = column.values[code]
            if (usual := seen.setdefault(value.casefold().removesuffix("."), value)) != value:
                yield (
                    f"{table.where(column, code)}: {column.name!r} is {value!r}, which counts as "
                    f"another value than {usual!r}"
                )


def _refuse_ids_and_measurements(table: Table, columns: Sequence[Column]) -> None:
    kinds = {column.name: kind for column in columns if (kind := _unfit(column))}
    if kinds:
        causes = "; ".join([f"{name!r} {kind}" for name, kind in kinds.items()][:8])
        options = " ".join(f"--drop {shlex.quote(name)}" for name in kinds)
        raise InputError(
            f"{table.source}: {causes}. Group such values into a few categories, or pass {options}"
        )


def _unfit(column: Column) -> str | None:
    """Why a column is no category, if it is none."""
    values, rows = column.present, len(column.codes)
    tally = f"({len(values):,} values in {rows:,} rows, such as {listed(values[:2])})"
    if len(values) == rows >= 8 or len(values) > max(MAX_WHOLE_NUMBERS, rows / 2):
        return f"looks like an id or a measurement {tally}"
    if len(values) > MAX_CATEGORIES:
        return f"has more than {MAX_CATEGORIES} categories {tally}"
    numbers = [text for value in values if is_number(text := plain(value.replace(",", ".")))]
    if len(numbers) > MAX_WHOLE_NUMBERS or sum("." in text for text in numbers) > MAX_FRACTIONS:
        return f"looks continuous {tally}"
    return None


def _unseen(table: Table, feature: Variable, column: Column, codes: list[int]) -> list[str]:
    """Report the values that training lacked, and refuse a column that is coded another way."""
    unseen = [j for j, code in enumerate(codes) if code == UNSEEN]
    if not unseen:
        return []
    counts, strange = column.counts, [j for j in unseen if not is_missing(column.values[j])]
    first = (strange or unseen)[0]
    found = (
        f"{table.where(column, first)}: {column.name!r} is "
        f"{listed([column.values[j] for j in dict.fromkeys([first, *unseen])], 4)}"
    )
    is_replaced = len(feature.values) == 2 and len({0, 1} - set(codes)) > 0  # 1/2 for 0/1
    tolerated = MAX_STRAYS if is_replaced else max(MAX_STRAYS, len(table) / 2)
    if _mixes_signs(feature, column) or counts[strange].sum() > tolerated:
        raise InputError(
            f"{found}, but in training it was {listed(feature.values)}; spell it that way"
        )
    reading = feature.literal(0) if len(feature.values) == 2 else "none of its known values"
    return [f"{found}, unseen in training (rows: {counts[unseen].sum():,}); read as {reading}"]


def _mixes_signs(feature: Variable, column: Column) -> bool:
    """One file has -1/+1 and the other bits. Some read -1 as false, and some as (-1)^1."""
    known, later = ({*meanings(values)} - {""} for values in (feature.values, column.values))
    signs, bits = {"-1", "1"}, {"0", "1"}
    return (known == bits and "-1" in later) or (known == signs and "0" in later)
