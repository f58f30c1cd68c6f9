import numpy as np
import pytest

from polyreg.errors import InputError
from polyreg.suite.tracking.names import check_metrics, check_name, is_name

CONFIG = {"trials": 3, "noise": {"rate": 0.1}}


@pytest.mark.parametrize("name", ["ding/prop_10", "my sweep", "v1.2-b", "größe", "2027"])
def test_usual_names_are_legal(name):
    assert is_name(name)


@pytest.mark.parametrize(
    "name",
    ["", ".", "..", "../a", "a/../../b", "/a", "a/", "a//b", "a\\b", "C:a", "a\n", "é" * 101, 7],
)
def test_names_that_are_no_safe_path_are_refused(name):
    with pytest.raises(InputError, match="name"):
        check_name(name)


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        *(({f"a{mark}b": 1}, "cannot name a metric") for mark in "@()[]=,+%^"),
        ({"a": "1"}, "must be a number"),
        ({"a": None}, "must be a number"),
        ({"a": np.ones(2)}, "must be a number"),
        ({"a": 10**400}, "fits a float"),
        ({"status": 1}, "polyreg's own"),
        ({"trials": 4}, "hide the setting trials"),
        ({"noise": 0.1}, "hide the setting noise"),
        ({"noise.rate": 0.2}, "hide the setting noise.rate"),
        (0.5, "must return a mapping"),
    ],
)
def test_bad_metrics_are_named(metrics, cause):
    check_metrics({"trials": 3.0, "a": np.True_, "b": np.float32("inf"), "c/d": np.nan}, CONFIG)
    with pytest.raises(InputError, match=cause):
        check_metrics(metrics, CONFIG)
