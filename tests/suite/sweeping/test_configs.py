import json
import subprocess
import sys

import pytest

from polyreg import InputError
from polyreg.suite.job import SWEEP_KEYS
from polyreg.suite.sweeping import compose

STOCK = """
import json, hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

@hydra.main(config_path="pkg://polyreg.conf", config_name="config", version_base="1.3")
def main(config):
    with open("stock.jsonl", "a") as file:
        choices = dict(HydraConfig.get().runtime.choices)
        print(json.dumps([OmegaConf.to_container(config, resolve=True), choices]), file=file)

main()
"""
OVERLAY = """# @package _global_
defaults:
  - toy
  - override /concept: dnf
extra: {a: 1, b: 2}
twice: ${extra.a}-${seed}
hydra:
  sweeper:
    params:
      concept.terms: 2,3
      seed: range(5)
"""


@pytest.mark.parametrize(
    "words",
    [
        "noise=glob([random,mass*,none],exclude=no*) noise.rate=range(0,0.2,0.1) seed=7,8",
        "learner=sampled_t,half_t epsilon=0.1,0.3 +label=a,'b,c',null ~marginal.n",
        "experiment=overlay seed=1,2 extra.a=sort(3,2) m=10 m=20",
        "experiment=overlay seed=1 concept.terms=4 extra={a:5},{b:6} extra.b=7,[8] n=${m},3 m=9",
        "+number=${hydra:job.num} +group=${hydra:runtime.choices.noise} noise=none,random n=1,2",
        "+noise@other=none,massart ++other.rate=0.3,0.4 ++fresh.deep=true,1e3",
        "+first=1,2 ++first=3,4 +path=${oc.env:HOME},x +text='a\\'b','\\${n}'",
    ],
)
def test_the_configs_are_those_of_hydras_own_sweeper(bench, words):
    bench.write("stock.py", STOCK)
    bench.write("experiment/overlay.yaml", OVERLAY)
    overrides = bench.toy(words)
    if "experiment=overlay" in overrides:
        overrides.remove("experiment=toy")
    command = [sys.executable, "stock.py", "-m", "-cd", ".", "hydra/sweeper=basic", *overrides]
    subprocess.run(command, cwd=bench.folder, check=True, capture_output=True)
    expected = []
    for line in (bench.folder / "stock.jsonl").read_text().splitlines():
        config, choices = json.loads(line)
        job = (
            {key: value for key, value in config.items() if key not in SWEEP_KEYS},
            {key: value for key, value in choices.items() if not key.startswith("hydra/")},
        )
        if job not in expected:
            expected.append(job)

    assert len(expected) >= 4
    assert [(job.config, job.choices) for job in bench.sweep(overrides).jobs] == expected


def test_swept_holds_what_varies(bench):
    jobs = bench.sweep(bench.toy("noise=none,random +size=1,2 n=5")).jobs
    assert jobs[1].swept == {"noise": "none", "size": 2}


def test_now_has_one_value_in_a_sweep(bench):
    result = bench.sweep(bench.toy("+at=${now:%f} name=at_${now:%f} noise=none,random seed=0,1"))
    assert not result.failures
    assert {f"at_{job.config['at']}" for job in result.jobs} == {result.name}


def test_a_users_file_wins_over_a_packaged_one(bench):
    bench.write("noise/random.yaml", "rate: 0.33")
    assert compose([], config_dir=str(bench.folder))["noise"] == {"rate": 0.33}
    assert compose([])["noise"]["rate"] != 0.33


def test_compose_keeps_the_steering_keys_and_skips_sweeps():
    config = compose(["name=x", "seed=4,5", "n=7"])
    assert (config["name"], config["seed"], config["marginal"]["n"]) == ("x", 0, 7)
    assert "hydra" not in config


def test_a_broken_yaml_file_is_named(bench):
    bench.write("noise/broken.yaml", "rate: [1")
    with pytest.raises(InputError, match=r"broken\.yaml"):
        bench.sweep(["noise=broken"])
