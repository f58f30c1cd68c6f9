import os
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import sklearn  # noqa: F401 (loads OpenMP)
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from polyreg.cube.kernels import threads


@pytest.fixture
def no_blas(monkeypatch):
    """A machine of 6 cores on which threadpoolctl sees only the libraries that the test names."""

    def hide(*visible):
        def controller():
            return ThreadpoolController().select(user_api=list(visible))

        monkeypatch.setattr(threads, "ThreadpoolController", controller)
        threads._thread_pools.cache_clear()

    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    for name in threads.LIMIT_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    yield hide
    threads._thread_pools.cache_clear()


def thread_count():
    return len(threads.share_out(list, range(100), cost=1e12))


def test_with_no_blas_in_sight_all_cores_are_used(no_blas):
    no_blas()
    assert thread_count() == 6
    shares = []
    threads.share_out_blas_calls(shares.extend, range(9), 3)
    assert sorted(shares) == list(range(9))


@pytest.mark.parametrize("name", threads.LIMIT_VARIABLES)
@pytest.mark.parametrize(("setting", "expected"), [("1", 1), ("4", 4), ("0", 6), ("", 6)])
def test_with_no_blas_in_sight_the_environment_limits(
    name, setting, expected, no_blas, monkeypatch
):
    no_blas()
    monkeypatch.setenv(name, setting)
    assert thread_count() == expected


@pytest.mark.skipif(sys.platform != "linux", reason="scikit-learn may be built without OpenMP")
def test_with_no_blas_in_sight_threadpool_limits_still_works(no_blas):
    no_blas("openmp")
    for limit in (1, 3):
        with threadpool_limits(limit):
            assert thread_count() == limit


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_gets_its_threads_back_after_nested_holds():
    with threadpool_limits(2):
        with pytest.raises(KeyboardInterrupt), threads.one_blas_thread():
            with threads.one_blas_thread():
                assert (blas_threads(), thread_count()) == ({1}, 2)
            assert blas_threads() == {1}
            raise KeyboardInterrupt
        assert blas_threads() == {2}
    with threadpool_limits(1):
        assert thread_count() == 1


def test_blas_gets_its_threads_back_if_another_thread_leaves_last():
    before, second = blas_threads(), threads.one_blas_thread()
    with ThreadPoolExecutor(1) as other_thread:
        with threads.one_blas_thread():
            other_thread.submit(second.__enter__).result()
        other_thread.submit(second.__exit__, None, None, None).result()
    assert blas_threads() == before


def test_an_interrupted_caller_does_not_wait_for_the_other_threads_to_finish():
    started, done = Event(), []

    def work(share):
        for item in share:
            if item == 0:
                started.wait()
                raise KeyboardInterrupt
            started.set()
            done.append(item)
            share.stopped.wait(5)

    with threadpool_limits(2), pytest.raises(KeyboardInterrupt):
        threads.share_out(work, range(6), cost=1e12)
    assert done == [1]
