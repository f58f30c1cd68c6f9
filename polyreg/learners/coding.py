"""From the caller's inputs and labels to bits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyreg.cube.bits import Bits, as_array, as_bits
from polyreg.errors import InputError


def is_signed(X: NDArray[Any]) -> bool:
    """Whether X is written in -1/+1, and not in 0/1."""
    return X.dtype.kind in "if" and bool(X.min(initial=0) == -1)


def input_bits(X: ArrayLike, signed: bool) -> Bits:
    """The bits of X. If `signed`, an entry is (-1)^bit."""
    array = as_array(X, "X", ndim=2)
    if not signed:
        return as_bits(array)
    bits = array == -1
    if not (valid := bits | (array == 1)).all():
        row, column = np.argwhere(~valid)[0]
        raise InputError(
            f"X[{row}, {column}] is {array[row, column]}, but the inputs are coded as -1/+1; "
            "use either 0/1 or -1/+1 throughout"
        )
    return np.ascontiguousarray(bits).view(np.uint8)


def label_bits(y: ArrayLike) -> tuple[NDArray[Any], Bits]:
    """The sorted classes, and each label's index among them."""
    labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y must have the shape (rows,), not {labels.shape}")
    try:
        classes = np.unique(labels)
        missing = any(label is None or label != label for label in classes[[0, -1]])
    except TypeError:
        raise InputError("y has missing labels, or labels of mixed types") from None
    except IndexError:
        raise InputError("y has no rows") from None
    if missing:
        raise InputError("y has missing labels (NaN or None)")
    if len(classes) > 2:
        some = ", ".join(map(repr, classes[:4].tolist())) + ", ..." * (len(classes) > 4)
        raise InputError(f"y must have two labels, but has {len(classes)}: {some}")
    if classes.tolist() in ([0], [1]):  # a sample of bits that happens to be constant
        classes = np.array([0, 1], classes.dtype)
    return classes, (labels != classes[0]).view(np.uint8)
