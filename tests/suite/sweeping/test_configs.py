import random
from unittest.mock import patch

import pytest
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from polyreg import InputError
from polyreg.suite.claims.catalogue import claim_names
from polyreg.suite.job import job_config
from polyreg.suite.sweeping import compose
from polyreg.suite.sweeping.hydra_adapter import config_loader
from polyreg.suite.sweeping.sweeper import ResumingSweeper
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
                job_config(plain),
                {key: value for key, value in choices.items() if not key.startswith("hydra/")},
            )
        )

    stock = ["hydra/sweeper=basic", "hydra/job_logging=none", "hydra/hydra_logging=none"]
    with config_loader(folder) as loader:
        hydra = Hydra("polyreg", loader)
        hydra.multirun("config", task, [*stock, *overrides], with_log_configuration=False)
    return [job for index, job in enumerate(jobs) if job not in jobs[:index]]


@pytest.mark.parametrize(
    "words",
    [
        "noise=glob([random,mass*,none],exclude=no*) noise.rate=range(0,0.15,0.1) seed=7,8",
        "learner=sampled_t,half_t epsilon=0.1,0.3 +label=a,'b,c',null ~marginal.n",
        "experiment=overlay seed=1,2 extra.a=sort(3,2) m=10 m=20",
        "experiment=overlay seed=1 concept.terms=4 extra={a:5},{b:6} extra.b=7,[8] n=${m},3 m=9",
        "+number=${hydra:job.num} +group=${hydra:runtime.choices.noise} noise=none,random n=1,2",
        "+noise@other=random,massart ++other.rate=0.3,0.4 ++fresh.deep=true,1e3",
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_from_a_windows_editor_keeps_its_package(tmp_path, encoding, newline):
    (file := tmp_path / "experiment" / "mine.yaml").parent.mkdir()
    file.write_text("# @package _global_\nseed: 7\n", encoding, newline=newline)
    assert compose(["experiment=mine"], config_dir=tmp_path) == compose(["seed=7"])


@pytest.mark.parametrize("start", ["", "# My sweep\n# @package _global_\n"])
def test_an_experiments_keys_count_without_a_package_line_on_top(tmp_path, start):
    (file := tmp_path / "experiment" / "mine.yaml").parent.mkdir()
    file.write_text(f"{start}seed: 7\n")
    assert compose(["experiment=mine"], config_dir=tmp_path) == compose(["seed=7"])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_file_that_is_not_utf8_is_named(tmp_path, encoding):
    (file := tmp_path / "experiment" / "mine.yaml").parent.mkdir()
    file.write_text("# @package _global_\nname: café\n", encoding)
    with pytest.raises(InputError, match=r"mine\.yaml is not UTF-8"):
        compose(["experiment=mine"], config_dir=tmp_path)
    with pytest.raises(InputError, match=r"mine\.yaml is not UTF-8"):
        claim_names(str(tmp_path))


def test_a_broken_yaml_file_is_named(bench):
    bench.write("noise/broken.yaml", "rate: [1")
    with pytest.raises(InputError, match=r"broken\.yaml"):
        bench.sweep(["noise=broken"])


WORDS = """
n=5 n=4,6 ++n=7 ++n=3,8 m=${n} m=9,${seed} seed=range(2) seed=sort(3,1) seed=int(1.5,2.5) ~delta
concept=junta,parity concept=junta concept.k=2 concept.k=1,3 concept={k:1} ++concept.k=4
noise=massart,random noise.rate=0.2,0.3 noise={rate:0.4} noise.rate=range(0,0.25,0.1) ~noise.rate
learner=glob(*_t,exclude=best*) learner={degree:1},{degree:2} learner.box=bool(0,1) target=dnf,none
+extra={a:1},{b:2} +extra.a=5,6 ++extra=[1,2],[3] ++extra.a=null,x +text='007','a,b' +text=str(1,2)
+copy=${noise} +job=${hydra:job.num} +twice='${cached_twice:${n}}' experiment=overlay
seed=sort(range(0,5,3),reverse=true) epsilon=float(range(1,3)) seed=tag(t,choice(5,6))
""".split()  # noqa: SIM905


@pytest.fixture
def planned(bench, monkeypatch):
    """The jobs that a command would run."""
    OmegaConf.register_new_resolver("cached_twice", lambda n: 2 * n, use_cache=True, replace=True)
    monkeypatch.setattr(ResumingSweeper, "sweep", lambda _, plan: plan)
    bench.write("experiment/overlay.yaml", OVERLAY.replace("range(5)", "range(2)"))
    bench.toy()

    def jobs(words):
        plan = bench.sweep(words.split())
        return list(plan.jobs([each.config for each in plan.composed]).values())

    return jobs


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_random_overrides_give_hydras_jobs_or_a_refusal(bench, planned, seed):
    rng, compared = random.Random(seed), 0
    for _ in range(10):
        overrides = rng.sample(WORDS, rng.randint(2, 3))
        try:
            ours = [(job.config, job.choices) for job in planned(" ".join(overrides))]
        except InputError:
            continue
        assert ours == stock_jobs(overrides, bench.folder), overrides
        compared += 1
    assert compared >= 3


def test_a_key_that_only_the_swept_options_have(planned):
    jobs = planned("concept=junta,parity concept.k=2")
    assert [(job.choices["concept"], job.config["concept"]["k"]) for job in jobs] == [
        ("junta", 2),
        ("parity", 2),
    ]
    assert {
        job.config["concept"]["k"]
        for job in planned("+hydra.sweeper.params={concept:junta} concept.k=1")
    } == {1}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("experiment=overlay,toy", "changes hydra.sweeper"),
        ("experiment=launched,toy", "changes hydra.launcher"),
        ("learner={degree:1},{degree:2} learner={box:true},{box:false}", "learner is set twice"),
        ("learner=half_t learner={degree:1}", "learner is set twice"),
        ("n=4 ++n=5 n=6", "n is set twice"),
        ("noise.rate=range(0,0.4,0.1)", "end the range at 0.35"),
        ("m=sort(range(1,11,3),reverse=true)", "sort"),
        ("m=int(range(1,9,2.5))", "int"),
        ("+text=choice('1.10',b)", r"into \+text=1.10"),
        ("seed=shuffle(range(1000000000000))", "at most 200,000"),
    ],
)
def test_a_sweep_that_hydra_would_misread_is_refused(bench, planned, words, cause):
    text = "# @package _global_\ndefaults: [{override /hydra/launcher: joblib}]"
    bench.write("experiment/launched.yaml", text)
    with pytest.raises(InputError, match=cause):
        planned(words)


def test_a_key_that_holds_text_keeps_what_was_typed(bench, planned):
    bench.write("rows.csv", "a,b")
    jobs = planned(f"data={bench.folder}/rows.csv label=1.10,007,true,-1,a drop=[1e3,2,'x,1.0']")
    assert [job.config["label"] for job in jobs] == ["1.10", "007", "true", -1, "a"]
    assert jobs[0].config["drop"] == ["1e3", 2, "x,1.0"]
    assert compose(["name=1.10"])["name"] == "1.10"


def test_jobs_do_not_share_a_resolvers_cache(planned):
    jobs = planned("n=4,5,6 m='${cached_twice:${n}}' noise=random,massart")
    assert [job.config["m"] for job in jobs] == [8, 8, 10, 10, 12, 12]


def test_a_swept_value_is_logged_as_the_job_got_it(planned):
    jobs = planned("noise.rate=0.1,0.2 noise={rate:0.3} n=4,5")
    assert [job.swept for job in jobs] == [{"noise.rate": 0.3, "n": n} for n in (4, 5)]


def test_a_callback_for_single_jobs_is_not_ignored(bench):
    target = "hydra.experimental.callbacks.LogJobReturnCallback"
    with pytest.raises(InputError, match="need a hydra/launcher"):
        bench.sweep(bench.toy(f"+hydra.callbacks.log._target_={target}"))
