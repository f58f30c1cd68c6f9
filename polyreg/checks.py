"""Checks of scalar arguments, with messages that name the argument."""

from collections.abc import Collection
from numbers import Integral, Real

from polyreg.errors import InputError


def whole_number(name: str, value: object, low: int = 0, high: int | None = None) -> int:
    """Return `value` as an int in [low, high]. A float such as 1e8 counts if it is whole."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if is_whole and not isinstance(value, bool):
        number: int = int(value)  # type: ignore[call-overload]
        if low <= number and (high is None or number <= high):
            return number
    limits = f"of at least {low}" if high is None else f"from {low} to {high:,}"
    raise InputError(f"{name} must be a whole number {limits}, not {value!r}")


def number_between(
    name: str, value: object, low: float = 0, high: float = 1, *, strictly: bool = False
) -> float:
    """Return `value` as a float in [low, high], or in (low, high) if `strictly`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        if (low < number < high) if strictly else (low <= number <= high):
            return number
    between = "strictly between" if strictly else "between"
    raise InputError(f"{name} must be a number {between} {low:g} and {high:g}, not {value!r}")


def one_of(name: str, value: object, options: Collection[object]) -> None:
    if not any(value == option for option in options):
        raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
