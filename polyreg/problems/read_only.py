"""Keeping a user's concept or noise model from changing the arrays that it is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from polyreg.cube.bits import Bits, Floats
from polyreg.errors import InputError

Array = TypeVar("Array", Bits, Floats)


def read_only(array: Array) -> Array:
    """Return a view of the array that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


@contextmanager
def refusing_writes() -> Iterator[None]:
    """Explain NumPy's error if a user's code writes into an array that it got as read-only."""
    try:
        yield
    except ValueError as error:
        if isinstance(error, InputError) or "read-only" not in str(error):
            raise
        raise InputError(
            "the noise model or the concept writes into its input: copy the array first. To change "
            "the examples' x, give the noise model an `outliers` method"
        ) from error
