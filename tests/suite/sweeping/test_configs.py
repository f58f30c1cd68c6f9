from unittest.mock import patch

import pytest
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from polyreg import InputError
from polyreg.suite.job import unused_keys
from polyreg.suite.sweeping import compose
from polyreg.suite.sweeping.app import application
from polyreg.suite.tracking.store import Store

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


PRIVATE = """# @package _global_
login: {user: me, token: "${oc.env:TOKEN}"}
copy: ${login}
headers: [plain, "Bearer ${login.token}"]
size: ${oc.decode:${oc.env:SIZE}}
"""


def stored_runs(name):
    with Store.open(create=False) as store:
        return store.runs(name)


def stock_jobs(overrides, folder):
    """What the basic sweeper and launcher hand to a task function."""
    jobs = []

    def task(config):
        plain = OmegaConf.to_container(config, resolve=True)
        choices = {key: value for key, value in HydraConfig.get().runtime.choices.items() if value}
        jobs.append(
            (
                {key: value for key, value in plain.items() if key not in unused_keys(plain)},
                {key: value for key, value in choices.items() if not key.startswith("hydra/")},
            )
        )

    stock = ["hydra/sweeper=basic", "hydra/job_logging=none", "hydra/hydra_logging=none"]
    with application(str(folder)) as hydra:
        hydra.multirun("config", task, [*stock, *overrides], with_log_configuration=False)
    return [job for index, job in enumerate(jobs) if job not in jobs[:index]]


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
    bench.write("experiment/overlay.yaml", OVERLAY)
    overrides = bench.toy(words)
    if "experiment=overlay" in overrides:
        overrides.remove("experiment=toy")
    expected = stock_jobs(overrides, bench.folder)
    assert len(expected) >= 4
    assert [(job.config, job.choices) for job in bench.sweep(overrides).jobs] == expected


def test_hydra_composes_once_for_each_choice_of_groups(bench):
    original = ConfigLoaderImpl.load_sweep_config
    with patch.object(
        ConfigLoaderImpl, "load_sweep_config", autospec=True, side_effect=original
    ) as spy:
        result = bench.sweep(bench.toy("noise=massart,random noise.rate=0.1,0.2 seed=range(3)"))
    assert (len(result.jobs), spy.call_count) == (12, 2)


def test_swept_holds_what_varies(bench):
    jobs = bench.sweep(bench.toy("noise=none,random +size=1,2 n=5")).jobs
    assert jobs[1].swept == {"noise": "none", "size": 2}


def test_no_noise_is_logged_at_rate_zero_and_runs_once(bench):
    result = bench.sweep(bench.toy("noise=none,random noise.rate=0.1,0.2"))
    expected = [("none", 0), ("random", 0.1), ("random", 0.2)]
    assert [tuple(job.swept.values()) for job in result.jobs] == expected
    runs = stored_runs(result.name)
    assert sorted(zip(runs["noise"], runs["noise.rate"], strict=True)) == expected
    with pytest.raises(InputError, match=r"noise\.rate"):
        bench.sweep(bench.toy("noise=none noise.rate=7"))


def test_text_from_the_environment_reaches_the_job_and_not_the_store(bench, results, monkeypatch):
    bench.write("private/login.yaml", PRIVATE)
    monkeypatch.setenv("SIZE", "7")
    for token in ('first-s3cret-"é', "second-s3cret"):
        monkeypatch.setenv("TOKEN", token)
        result = bench.sweep([*bench.toy(""), "+private=login"])
        assert result.jobs[0].config["headers"] == ["plain", f"Bearer {token}"]
        assert not result.failures
    runs = stored_runs(result.name)
    assert runs["login.token"].str.startswith("${oc.env:TOKEN} #").tolist() == [True, True]
    assert (set(runs["size"]), set(runs["login.user"])) == ({7}, {"me"})
    assert not any(b"s3cret" in path.read_bytes() for path in results.glob("mlflow.db*"))
    assert bench.sweep([*bench.toy(""), "+private=login"]).resumed == 1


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
