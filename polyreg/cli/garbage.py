"""Keeping Python's garbage collector from taking a fifth of a short command's time."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 100_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Look for cycles less often in the block, and not at all when Python exits.

    Each full search visits every object of the imported libraries, and they are never garbage.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        atexit.register(gc.freeze)
