from importlib.resources import files

import pytest


@pytest.mark.parametrize("folder", ["ding", "beyond"])
def test_log_axes_come_from_log_scale(folder):
    """The house style parses no mathtext, so matplotlib's own log ticks come out as raw TeX."""
    sources = [path for path in files(f"polyreg.experiments.{folder}").iterdir() if path.is_file()]
    raw = [path.name for path in sources if b'scale="log"' in path.read_bytes()]
    assert sources
    assert not raw
