"""Points as scalars, for NumPy's sorting and searching."""

from typing import Any

from numpy.typing import NDArray

from polyreg.cube.bits import Bits, pack


def point_keys(points: Bits) -> NDArray[Any]:
    """One sortable value for each row, equal where the rows are."""
    words = pack(points)
    return (words if words.shape[1] == 1 else words.view(f"V{8 * words.shape[1]}")).ravel()
