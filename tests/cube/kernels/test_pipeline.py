"""The shortcuts of the compiler: the same results as NumPy's, from fewer compilations."""

import numpy as np
import pytest
from numba.core import event

from polyreg.cube.kernels.compiled import compiled
from polyreg.cube.kernels.pipeline import ALLOCATORS


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))


def allocate(n, like):
    return (
        np.zeros(n),
        np.zeros((n, 2), np.uint8),
        np.zeros((2, np.uint8(n), 3), dtype=like.dtype),
        np.zeros(like.shape, np.bool_),
        np.empty((0, n), np.int32),
    )


def test_arrays_are_allocated_as_numpy_does_and_without_compiling_it():
    kernel, like = compiled(allocate), np.ones((3, 1), np.float32)
    with event.install_recorder("numba:compile") as recorder:
        arrays = kernel(5, like)
    for ours, numpys in zip(arrays, allocate(5, like), strict=True):
        np.testing.assert_array_equal(ours, numpys, strict=True)
    names = [each.data["dispatcher"].py_func.__qualname__ for _, each in recorder.buffer]
    assert "allocate" in names
    assert not [name for name in names if "zeros" in name or "empty" in name]
    with pytest.raises(ValueError, match="negative dimensions"):
        kernel(-1, like)


def test_the_cache_does_not_serve_code_from_another_allocator(monkeypatch):
    def cache_hits():
        kernel = compiled(allocate)
        kernel(1, np.ones((1, 1)))
        return len(kernel.stats.cache_hits)

    assert (cache_hits(), cache_hits()) == (0, 1)
    monkeypatch.setitem(ALLOCATORS, "empty", ALLOCATORS["zeros"])
    assert cache_hits() == 0


@compiled
def double(k):
    return 2 * k


@compiled
def call_thrice(k):
    return double(0) + double(1) + double(k)


def test_a_kernel_that_another_calls_is_compiled_once_and_python_can_still_call_it():
    assert call_thrice(5) == 12
    assert (len(double.subroutine.signatures), len(double.signatures)) == (1, 0)
    assert double(4) == 8
