"""Setting environment variables for the length of a `with` block."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def temporary_variables(values: Mapping[str, str], *, overwrite: bool = True) -> Iterator[None]:
    """Set these variables in the block. Without `overwrite`, one that is set keeps its value."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values if overwrite else {**values, **before})
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
