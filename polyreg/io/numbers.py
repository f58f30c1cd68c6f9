"""Numbers in a table: reading them from text, and writing them back."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.io.cells import is_missing

MAX_DIGITS = 15  # a float keeps so many; a longer integer is a code, and stays text
CODE = re.compile(rf"0\d+|[-+]?\d{{{MAX_DIGITS + 1},}}", re.A)  # a float would lose digits
_PLAIN = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)", re.A | re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '\u2019]\d{3})+(\.\d*)?", re.A)
_NEGATIVE = re.compile(r"\(([\d., ]+)\)|([\d., ]+)-")  # (12) or 12-, as in accounts
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True, eq=False)
class NumberTexts(Sequence[str]):
    """Numbers that act as a list of their texts. A long column then needs no string per row."""

    numbers: Floats

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[str]:
        return map(format_number, self.numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "NumberTexts": ...
    def __getitem__(self, index: int | slice) -> "str | NumberTexts":
        if isinstance(index, slice):
            return NumberTexts(self.numbers[index])
        return format_number(self.numbers[index])


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    """The distinct values of one column, read as numbers."""

    numbers: Floats  # NaN for a missing value, and for other text
    words: list[int]  # the positions of the texts that are neither numbers nor missing
    ambiguous: list[int]  # those such as 1,234, if no other text shows what the comma means
    has_decimal_comma: bool = False


def parse_numbers(texts: Sequence[str]) -> ParsedNumbers:
    """Read texts with a decimal point or with a decimal comma, whichever fits more of them.

    Examples
    --------
    >>> parse_numbers(["0,5", "1.200", "?"]).numbers.tolist()
    [0.5, 1200.0, nan]
    >>> parse_numbers(["0.5", "1,200", "many"]).words
    [2]
    """
    if isinstance(texts, NumberTexts):
        return ParsedNumbers(texts.numbers, [], [])
    numbers, ambiguous, lead = np.array([_to_float(text) for text in texts]), [], 0
    if any("," in text for text in texts):
        with_comma = np.array([_to_float(text.translate(_SWAP_MARKS)) for text in texts])
        lead = np.isnan(numbers).sum() - np.isnan(with_comma).sum()
        if lead > 0:
            numbers = with_comma
        elif lead == 0:
            ambiguous = np.flatnonzero((numbers < with_comma) | (numbers > with_comma)).tolist()
    words = [j for j in np.flatnonzero(np.isnan(numbers)).tolist() if not is_missing(texts[j])]
    return ParsedNumbers(numbers, words, ambiguous, has_decimal_comma=bool(lead > 0))


def format_number(number: float) -> str:
    """Write the shortest text that reads back as exactly this number. NaN is an empty cell."""
    return "" if np.isnan(number) else repr(float(number) + 0.0).removesuffix(".0")


def _to_float(text: str) -> float:
    """Read a number with a decimal point and perhaps thousands separators, or return NaN."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if _PLAIN.fullmatch(text):
        return float(text)
    if negative := _NEGATIVE.fullmatch(text):
        return -_to_float(negative[1] or negative[2])
    return float(re.sub("[, '\u2019]", "", text)) if _GROUPED.fullmatch(text) else np.nan
