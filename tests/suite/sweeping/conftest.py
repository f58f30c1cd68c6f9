import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from polyreg.suite.sweeping import sweep

TOY = """
import ctypes, os, sys, time

def check(config):
    if config["n"] > 100:
        raise ValueError("n is too large for a toy")

def run(config):
    seed = config["seed"]
    with open(config["log"], "a") as log:
        print(seed, os.getpid(), file=log)
    time.sleep(config["pause"])
    match config["faults"].get(seed):
        case "raise": raise ZeroDivisionError(f"seed {seed}")
        case "exit": sys.exit(0)
        case "die": os._exit(3)
        case "segfault": ctypes.string_at(0)
        case "misname": return {"a@b": 1}
        case "chatter": print("noise on standard output")
    return {"square": seed**2, "mlflow_loaded": "mlflow" in sys.modules}
"""


class Bench:
    """A user's folder with a toy runner, and a look at what its sweeps leave behind."""

    def __init__(self, folder, results):
        self.folder, self.results = folder, results
        self.log = folder / "calls.log"
        self.processes = []
        self.write("toy.py", TOY)
        self.log.touch()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def toy(self, words="", faults=None):
        settings = {"runner": {"_target_": "toy.run"}, "log": str(self.log), "pause": 0}
        text = f"# @package _global_\nfaults: {faults or {}}\n"
        text += "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
        self.write("experiment/toy.yaml", text)
        return ["experiment=toy", "workers=2", *words.split()]

    def sweep(self, overrides):
        return sweep(overrides, config_dir=str(self.folder))

    def start(self, overrides, **environment):
        """The installed command, in a group of its own as in a shell."""
        command = [Path(sys.executable).with_name("polyreg"), "run", "-m", "-cd", ".", *overrides]
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | {"BENCH": str(self.folder), **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def descendants(self):
        """The live processes that came from `start`, even if their parent is gone."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("BENCH") == str(self.folder):
                    found.append(process)
        return found

    def calls(self):
        return [int(line.split()[0]) for line in self.log.read_text().splitlines()]

    def query(self, sql):
        if not (self.results / "mlflow.db").exists():
            return []
        with closing(sqlite3.connect(self.results / "mlflow.db")) as store:
            return store.execute(sql).fetchall()

    def stored(self):
        """Every run as (seed, status), duplicates included, straight from MLflow's tables."""
        rows = self.query(
            "SELECT value, status FROM runs JOIN params USING (run_uuid) WHERE key = 'seed'"
        )
        return sorted((int(seed), status) for seed, status in rows)

    def holds_each_once(self, count):
        return self.stored() == [(seed, "FINISHED") for seed in range(count)]

    @staticmethod
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "still waiting"
            time.sleep(0.02)


@pytest.fixture
def bench(tmp_path, results, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    bench = Bench(tmp_path / "mine", results)
    yield bench
    for process in bench.processes:
        process.kill()
        process.wait()
        process.stdout.close()
