import os
import signal

import pytest

from polyreg import InputError
from polyreg.suite.sweeping import keys, sweep
from polyreg.suite.tracking.experiment import Experiment
from polyreg.suite.tracking.store import Store


def test_a_second_sweep_runs_only_what_is_missing(bench):
    bench.sweep(bench.toy("seed=range(4)"))
    result = bench.sweep(bench.toy("seed=range(6) workers=1"))
    assert (len(result.jobs), result.resumed) == (6, 4)
    assert sorted(bench.calls()) == list(range(6))
    assert bench.holds_each_once(6)
    assert [result.metrics[job.key]["square"] for job in result.jobs] == [0, 1, 4, 9, 16, 25]


def test_rerun_and_another_name_run_the_same_keys_again(bench):
    results = [bench.sweep(bench.toy(words)) for words in ("", "rerun=true", "name=other")]
    assert bench.calls() == [0, 0, 0]
    assert len({result.jobs[0].key for result in results}) == 1


def test_equal_jobs_run_once(bench):
    assert len(bench.sweep(bench.toy("seed=1,1,2")).jobs) == 2
    assert sorted(bench.calls()) == [1, 2]


def test_workers_stay_warm_and_never_import_mlflow(bench):
    bench.sweep(bench.toy("seed=0"))
    result = bench.sweep(bench.toy("seed=1"))
    assert len(set(bench.log.read_text().split()[1::2])) == 1
    assert result.metrics[result.jobs[0].key]["mlflow_loaded"] == 0


def test_a_worker_killed_while_idle_costs_nothing(bench):
    bench.sweep(bench.toy("seed=0"))
    os.kill(int(bench.log.read_text().split()[1]), signal.SIGKILL)
    bench.sweep(bench.toy("seed=1"))
    assert bench.holds_each_once(2)


def test_slow_jobs_among_quick_ones_all_run_once(bench):
    bench.sweep(bench.toy("seed=range(16) pause=0,0.15 n=1"))
    assert sorted(bench.calls()) == sorted(2 * list(range(16)))


def test_a_failure_costs_its_job_alone_and_is_tried_again_next_time(bench):
    faults = {1: "raise", 3: "exit", 5: "die", 7: "segfault", 9: "misname", 11: "chatter"}
    overrides = bench.toy("seed=range(40)", faults)
    failures = {each.job.config["seed"]: each.failure for each in bench.sweep(overrides).failures}
    causes = {1: "ZeroDivision", 3: "SystemExit", 5: "exit status 3", 7: "Segment", 9: "'a@b'"}
    assert failures.keys() == causes.keys()
    assert all(causes[seed] in failures[seed].splitlines()[-1] for seed in causes)
    assert 'toy.py", line' in failures[1]
    statuses = [(seed, "FAILED" if seed in causes else "FINISHED") for seed in range(40)]
    assert bench.stored() == statuses

    bench.log.write_text("")
    assert bench.sweep(overrides).resumed == 35
    assert set(bench.calls()) == set(causes)


def test_a_crash_is_noticed_while_a_forked_child_lives_on(bench):
    code = "time.sleep(1000) if os.fork() == 0 else os._exit(3)"
    bench.write("toy.py", f"import os, time\ndef run(config): {code}")
    process = bench.start(bench.toy())
    assert process.wait(60) == 1
    assert "exit status 3" in process.stdout.read()


def test_a_runner_can_keep_only_the_keys_that_it_uses(bench):
    code = "def effective_config(config): return {'n': config['n']}\ndef run(config): return {}"
    bench.write("toy.py", code)
    result = bench.sweep(bench.toy("n=3,4 seed=range(5)"))
    assert (len(result.jobs), len(result.metrics)) == (2, 2)


def test_overrides_in_one_string_are_refused():
    with pytest.raises(InputError, match=r"list of strings, such as \['n=4', 'm=9'\]"):
        sweep("n=4 m=9")


def test_a_missing_test_file_is_named(bench):
    bench.write("rows", "1")
    with pytest.raises(InputError, match=r"cannot read 1\.10: there is no such file"):
        bench.sweep(bench.toy(f"data={bench.folder}/rows test=1.10"))


def test_one_bad_config_stops_the_sweep_before_any_work_or_write(bench):
    with pytest.raises(InputError, match=r"too large for a toy .*toy\.py, line 6.*job n=101"):
        bench.sweep(bench.toy("n=5,6,101 seed=range(3)"))
    assert not bench.calls()
    assert not bench.results.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("def run(:", r"toy\.py, line 1"),
        ("import no_such_library", "no_such_library"),
        ("import os; os._exit(4)", "exit status 4"),
        ("run = 3", "must name a function"),
    ],
)
def test_a_module_that_cannot_load_is_refused(bench, text, cause):
    bench.write("toy.py", text)
    with pytest.raises(InputError, match=cause):
        bench.sweep(bench.toy())
    assert not bench.results.exists()


def test_an_edit_reaches_warm_workers_and_repeats_only_the_jobs_that_use_it(bench):
    bench.write("kit/outer.py", "from .inner import VALUE\ndef run(config): return {'v': VALUE}")
    overrides = bench.toy("runner._target_=toy.run,kit.outer.run")
    for value, resumed in ((1, 0), (2, 1), (2, 2)):
        bench.write("kit/inner.py", f"VALUE = {value}")
        result = bench.sweep(overrides)
        assert (result.resumed, result.metrics[result.jobs[1].key]) == (resumed, {"v": value})


NOISE = """
from polyreg.problems.problem import Flips
class Noise:
    def flips(self, clean, rng): return Flips(lambda points: {})
"""


def test_the_table_shows_the_code_as_it_is_now_after_an_edit_and_its_undoing(bench):
    bench.write("noise/own.yaml", "_target_: own.Noise")
    for rate in (0.125, 0.25, 0.125):
        bench.write("own.py", NOISE.format(rate))
        bench.sweep(["noise=own", "n=4", "m=50"])
        with Store.open(create=False) as store:
            assert store.runs("default").opt.tolist() == [rate]


def test_a_module_comes_from_this_sweeps_folder_and_no_earlier_ones(bench):
    for value in (1, 2):
        bench.write(f"{value}/namesake.py", f"def run(config): return {{'v': {value}}}")
        result = sweep(["runner._target_=namesake.run"], config_dir=f"{bench.folder}/{value}")
        assert list(result.metrics.values()) == [{"v": value}]


def test_two_spellings_of_a_number_are_one_job_for_our_own_components():
    assert len(sweep(["n=4", "m=100,1e2", "noise.rate=0,0.0"]).jobs) == 1
    assert sweep(["n=4", "m=1e2", "noise.rate=0.0"]).resumed == 1
    sweep(["n=4", "m=1e2", "noise.rate=0.0", "rerun=true"])
    with Store.open(create=False) as store:
        assert len(store.runs("default")) == 1


def test_other_peoples_code_may_tell_1_from_1_point_0(bench):
    assert len(bench.sweep(bench.toy("+share=1,1.0")).jobs) == 2
    extra = ["+extra._target_=builtins.dict", "+extra.share=1,1.0"]
    assert len(sweep(["n=4", "m=50", *extra]).jobs) == 2


def test_the_key_follows_the_data_files_content(bench):
    overrides = bench.toy(f"+data={bench.folder}/rows.csv")
    for text, resumed in (("0,1", 0), ("0,1", 1), ("1,1", 0)):
        bench.write("rows.csv", text)
        assert bench.sweep(overrides).resumed == resumed


@pytest.mark.parametrize(
    ("target", "library"),
    [
        ("toy.run", "polyreg.DNFs"),
        ("toy.run", "numpy"),
        ("toy.run", "rich"),
        ("yaml.dump", "PyYAML"),
    ],
)
def test_the_key_follows_every_package_that_the_job_reaches(bench, monkeypatch, target, library):
    bench.write("toy.py", "import rich.text\nfrom polyreg import DNFs")
    monkeypatch.syspath_prepend(bench.folder)
    before, version = keys.Code.of([target]).hash(), keys.installed_version
    monkeypatch.setattr(keys, "installed_version", lambda name: name == library or version(name))
    assert keys.Code.of([target]).hash() != before


def test_one_worker_two_workers_and_a_resumed_sweep_agree_to_the_bit():
    def numbers(words):
        result = sweep(f"n=7 m=300 learner=sampled_t,best_t {words}".split())
        return [{**result.metrics[job.key], "fit_seconds": 0} for job in result.jobs]

    alone = numbers("seed=range(4) workers=1 name=one")
    assert len({run["train_error"] for run in alone}) > 1
    assert numbers("seed=range(4) workers=2 name=two") == alone
    numbers("seed=3,1 name=resumed")
    assert numbers("seed=range(4) name=resumed") == alone


def test_workers_use_one_blas_thread(bench):
    bench.write(
        "toy.py",
        "import scipy.linalg, threadpoolctl\ndef run(config): return {'threads': "
        "max(pool['num_threads'] for pool in threadpoolctl.threadpool_info())}",
    )
    assert list(bench.sweep(bench.toy()).metrics.values()) == [{"threads": 1}]


def test_every_seed_is_checked_before_any_job_starts(bench):
    bench.write("picky.py", "def check(config): assert config['seed'] != 7\ndef run(config): ...")
    with pytest.raises(InputError, match="seed=7"):
        bench.sweep(bench.toy("runner._target_=picky.run seed=range(12)"))
    assert not bench.results.exists()


def test_jobs_that_finish_while_the_store_fails_are_stored_by_the_next_sweep(bench, monkeypatch):
    def fail(*_):
        raise InputError("the server is down")

    overrides = bench.toy("seed=range(20)")
    with monkeypatch.context() as patch, pytest.raises(InputError, match="down"):
        patch.setattr(Experiment, "write", fail)
        bench.sweep(overrides)
    assert bench.sweep(overrides).resumed > 0
    assert bench.holds_each_once(20)
    assert not list(bench.results.rglob("*.jsonl"))


SURROUNDED = """
import os
AT_IMPORT = int(os.environ["LEVEL"])
def run(config):
    open("was_here", "w").close()
    return {"level_seen": AT_IMPORT, "is_there": os.getcwd() == config["where"]}
"""


@pytest.mark.parametrize(
    "executor", ["", pytest.param("hydra/launcher=joblib", marks=pytest.mark.slow)]
)
@pytest.mark.slow
def test_a_jobs_environment_and_folder_are_as_in_hydra_and_join_its_key(bench, executor):
    bench.write("toy.py", SURROUNDED)
    out = bench.folder / "out"
    words = f"{executor} hydra.job.chdir=true hydra.sweep.dir={out}"
    words += " hydra.sweep.subdir=job${hydra.job.num} +where=${hydra:runtime.output_dir}"
    for seeds, level, expected in [
        ("1", "${seed}", [1]),
        ("1,2", "${seed}", [1, 2]),
        ("1", 5, [5]),
    ]:
        result = bench.sweep(bench.toy(f"{words} seed={seeds} +hydra.job.env_set.LEVEL={level}"))
        assert [result.metrics[job.key] for job in result.jobs] == [
            {"level_seen": each, "is_there": 1} for each in expected
        ]
    assert sorted(path.parent.name for path in out.rglob("was_here")) == ["job0", "job1"]


def test_a_warm_worker_sees_the_callers_environment_as_it_is_now(bench, monkeypatch):
    bench.write("toy.py", "import os\ndef run(config): return {'v': int(os.environ['LEVEL'])}")
    for level in (1, 2):
        monkeypatch.setenv("LEVEL", str(level))
        assert list(bench.sweep(bench.toy("rerun=true")).metrics.values()) == [{"v": level}]


def test_integer_keys_reach_the_learner_as_integers():
    tree = "learner._target_=sklearn.tree.DecisionTreeClassifier"
    result = sweep(["n=4", "learner=lookup", tree, "+learner.class_weight={0:1,1:1000}"])
    assert not result.failures
    assert result.metrics[result.jobs[0].key]["true_error"] > 0.3  # it always answers 1
