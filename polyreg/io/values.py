"""What the text of a cell means: a bit, a number, a missing value, or just itself."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from decimal import Decimal

MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_WORDS = {"0": "0", "1": "1", "no": "0", "yes": "1", "false": "0", "true": "1"}
# Not both pairs of letters at once: f, n and y are somebody's categories.
_BITS = [dict.fromkeys(MISSING, "") | _WORDS | {no: "0", yes: "1"} for no, yes in ("ny", "ft")]
# With a leading zero it is a code, such as 007, and stays text.
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d{0,20})(\.\d{0,20})?|\.\d{1,20})([eE][-+]?\d{1,2})?", re.A)


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def tidy(text: str) -> str:
    """Without stray blanks, and with one spelling for each accented letter."""
    return unicodedata.normalize("NFC", text).strip().strip("\u200b\ufeff")  # of no width


def plain(text: str) -> str:
    """One spelling for 1, +1 and 1.0, and one for true, True and TRUE."""
    if text.isascii() and text.isdigit():
        return text
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if is_number(text):
        return f"{Decimal(text).normalize() + 0:f}"
    return text.casefold() if text.casefold() in _WORDS else text


def bit_spellings(texts: Iterable[str]) -> dict[str, str] | None:
    """Each text as "0", "1" or "" for missing, if together they are a column of bits."""
    words = {}
    for text in texts:
        words[text] = plain(text).casefold()
        if not any(words[text] in bits for bits in _BITS):
            return None
    bits = next((bits for bits in _BITS if bits.keys() >= set(words.values())), None)
    return bits and {text: bits[word] for text, word in words.items()}


def meanings(texts: Collection[str]) -> list[str]:
    """For the texts of one column, keys that are equal where the texts mean the same."""
    bits = bit_spellings(texts)
    return [bits[text] if bits else plain(text) for text in texts]


def likeness(text: str) -> str:
    """Equal for texts that may be meant as one value: Red and red, yes and 1, ? and NA."""
    word = plain(text).casefold().removesuffix(".")
    return _BITS[0].get(word, word)


def in_order(meaning: str) -> tuple[int, float, str]:
    """A sort key: what is missing, then numbers by size, and then text."""
    if is_number(meaning):
        return 1, float(meaning), meaning
    return 0 if is_missing(meaning) else 2, 0.0, meaning


def shown(text: str) -> str:
    """A name or a value as part of a printed rule."""
    return text if re.fullmatch(r"[\w.+\-?/]+", text) else repr(text)


def listed(texts: Iterable[str], most: int = 8) -> str:
    """For a message: the first few, and how many more there are."""
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(f"{text!r:.60}" for text in texts[:most]) + more
