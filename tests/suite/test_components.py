import sys
from types import ModuleType

import pytest

from polyreg import InputError
from polyreg.suite.components import build

INNER = {"_target_": "edited.make"}


@pytest.mark.parametrize("node", [INNER, {"_target_": "copy.copy", "_args_": [INNER]}])
def test_a_reloaded_module_is_built_afresh(node, monkeypatch):
    for version in (1, 2):
        module = ModuleType("edited")
        module.make = lambda version=version: version
        monkeypatch.setitem(sys.modules, "edited", module)
        assert build("learner", node) == version


@pytest.mark.parametrize("target", ["nowhere.Thing", "polyreg.errors.Thing", "two words"])
def test_a_wrong_target_names_its_group(target):
    with pytest.raises(InputError, match=r"^learner: "):
        build("learner", {"_target_": target})
