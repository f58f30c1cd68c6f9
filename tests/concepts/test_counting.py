import pytest

from polyreg.concepts.counting import AtLeast
from polyreg.cube.bits import all_points
from polyreg.errors import InputError


@pytest.mark.parametrize(
    ("ones", "table"), [(0, "11111111"), (1, "01111111"), (-1, "00010111"), (3, "00000001")]
)
def test_truth_tables(ones, table):
    assert "".join(map(str, AtLeast(ones).sample(3, None)(all_points(3)))) == table


@pytest.mark.parametrize("ones", [4, -4, 1.5, "two"])
def test_an_impossible_count_is_refused(ones):
    with pytest.raises(InputError, match="ones"):
        AtLeast(ones).check(3)
