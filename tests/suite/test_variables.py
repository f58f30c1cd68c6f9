import os

import pytest

from polyreg.suite.variables import temporary_variables


@pytest.mark.parametrize(("overwrite", "inside"), [(True, "new"), (False, "old")])
def test_variables_are_restored_even_after_an_error(monkeypatch, overwrite, inside):
    monkeypatch.setenv("WAS_SET", "old")
    monkeypatch.delenv("WAS_UNSET", raising=False)
    before, values = dict(os.environ), {"WAS_SET": "new", "WAS_UNSET": "new"}
    with pytest.raises(ZeroDivisionError), temporary_variables(values, overwrite=overwrite):
        assert (os.environ["WAS_SET"], os.environ["WAS_UNSET"]) == (inside, "new")
        raise ZeroDivisionError
    assert os.environ == before
