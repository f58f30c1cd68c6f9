"""polyreg, installed into a clean environment and run far from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]


def copy_of_the_source(folder):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "results")
    return shutil.copytree(ROOT, folder, ignore=ignored)


def files_under(folder):
    return {path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.mark.slow
def test_the_wheel_reproduces_every_claim_and_writes_only_results_and_cache(tmp_path):
    source, environment = copy_of_the_source(tmp_path / "source"), tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "build", source], check=True)  # by way of the sdist
    (wheel,) = (source / "dist").glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    pins = ["--constraint", ROOT / "requirements.lock"]
    subprocess.run([environment / "bin" / "pip", "install", "--quiet", *pins, wheel], check=True)
    shutil.rmtree(source)

    home, work = tmp_path / "home", tmp_path / "work"
    home.mkdir()
    work.mkdir()
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "POLYREG_"))}
    installed = files_under(environment)
    command = [environment / "bin" / "polyreg", "reproduce", "--quick"]
    subprocess.run(command, cwd=work, env=inherited | {"HOME": str(home)}, check=True)

    verdicts = pd.read_csv(work / "results" / "verdicts.csv")
    assert len(verdicts) == len(list((ROOT / "conf" / "experiment").rglob("*.yaml")))
    assert all((work / "results" / figure).is_file() for figure in verdicts.figure)
    assert [path.name for path in work.iterdir()] == ["results"]
    assert all("cache" in str(path.relative_to(home)).lower() for path in files_under(home))
    assert files_under(environment) == installed
