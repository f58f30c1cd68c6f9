"""Test the papers' claims, and write their tables, figures, verdicts.csv and REPORT.md."""

import shlex

from polyreg.cli import Parser
from polyreg.cli.garbage import collecting_rarely
from polyreg.suite.job import SWEEP_KEYS


@collecting_rarely()
def main(arguments: list[str]) -> int:
    parser = Parser("reproduce", __doc__, "polyreg reproduce ding/prop_10 --quick epsilon=0.05")
    parser.add_argument(
        "words",
        nargs="*",
        metavar="CLAIM | key=value",
        help="claims or papers to run (default: all), and Hydra overrides for their sweeps",
    )
    parser.add_argument("--list", action="store_true", help="list the claims and run none")
    parser.add_argument(
        "--config-dir", metavar="FOLDER", help="your own claims, configs and modules"
    )
    efforts = parser.add_mutually_exclusive_group()
    for effort, purpose in [("quick", "fewer trials, smaller grids"), ("full", "wider grids")]:
        efforts.add_argument(
            f"--{effort}", action="store_const", const=effort, dest="effort", help=purpose
        )
    options = parser.parse_intermixed_args(arguments)

    from polyreg.suite.claims.catalogue import claim_names, load_claim, select_claims
    from polyreg.suite.claims.config import claim_config
    from polyreg.suite.claims.publishing import publish
    from polyreg.suite.claims.reproducing import run_claim, run_controls
    from polyreg.suite.tracking.locations import results_folder

    overrides = [word for word in options.words if "=" in word or word.startswith("~")]
    config_dir = options.config_dir
    names = select_claims([word for word in options.words if word not in overrides], config_dir)
    if options.list:
        for name in names:
            print(f"{name:<26}{load_claim(name, config_dir).title}")
        return 0

    # Keys such as `workers` steer the sweep and change no result.
    custom = [word for word in overrides if word.partition("=")[0] not in SWEEP_KEYS]
    effort = options.effort or "default"
    flags = [f"--{options.effort}"] if options.effort else []
    flags += ["--config-dir", config_dir] if config_dir else []
    is_complete = True
    for name in names:
        scope = "custom" if custom or (config_dir and name in claim_names()) else effort
        claim, config = load_claim(name, config_dir), claim_config(name, config_dir)
        runs = run_claim(name, config, effort, overrides, config_dir)
        controls = run_controls(name, config, effort, overrides, config_dir)
        command = shlex.join(["polyreg", "reproduce", name, *flags, *custom])
        entry = publish(name, claim, runs, controls, scope, command)
        finished = entry.runs + sum(control.runs for control in entry.controls)
        is_complete &= finished == len(runs) + len(controls)
        corrected = f"; corrected form {entry.corrected_verdict}" if entry.corrected_verdict else ""
        print(f"{name}: {entry.verdict}{corrected} ({scope}, {len(runs):,} runs)", flush=True)
    print(f"Wrote {results_folder() / 'REPORT.md'}")
    return 0 if is_complete else 1
