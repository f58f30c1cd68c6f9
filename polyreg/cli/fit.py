"""Learn a rule from a table or a PLA file, print it, and measure its error on held-out rows.

Without --test, some rows are held out to measure the error, and the model is then fitted again on
all rows. The run goes to MLflow. A rule that is printed in full is exactly the saved model.
"""

import argparse
import io
import sys
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

from polyreg.cli import Parser
from polyreg.cli.file_options import add_file_options, print_notes
from polyreg.cli.fit_report import (
    bound_line,
    error_lines,
    missed_label_line,
    size_lines,
    sizes_to_show,
)
from polyreg.cli.fit_warm_up import compiling_ahead
from polyreg.cli.garbage import collecting_rarely
from polyreg.cli.overwriting import check_output_path
from polyreg.errors import InputError

ONE_LEARNER = "fit takes one learner; compare several with polyreg run -m data=FILE"
NO_RULE = "a {} has no rule to print or save"
MODEL_START = rb'\s*{\s*"polyreg_model"'


@collecting_rarely()
def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    with compiling_ahead() if _learner_name(options) == "auto" else nullcontext():
        return _fit(options)


def _fit(options: argparse.Namespace) -> int:
    from polyreg.cli.fit_progress import fit_progress
    from polyreg.io.encoding.column_checks import notes_on_columns
    from polyreg.io.writing import replacing
    from polyreg.learners.common.classifier import BitClassifier
    from polyreg.suite.own_data.dataset import load_dataset
    from polyreg.suite.own_data.runner import PROGRESS, FitResult, build_learner, fit, to_model
    from polyreg.suite.sweeping.in_process import local_job
    from polyreg.suite.tracking.store import Store

    if options.model:
        check_output_path("--model", options.model, MODEL_START, options.file, options.test)
    with ExitStack() as stack:
        show = stack.enter_context(fit_progress())

        def start(stage: str) -> None:
            show(stage)
            stack.callback(PROGRESS.reset, PROGRESS.set(lambda step: show(f"{stage}, {step}")))

        local = stack.enter_context(
            local_job(_learner_overrides(options), _config_values(options), ONE_LEARNER)
        )
        config = local.job.config
        data = load_dataset(config)
        if not isinstance(learner := build_learner(config), BitClassifier):
            raise InputError(NO_RULE.format(type(learner).__name__))
        print_notes([*data.file.table.notes, *notes_on_columns(data.file)])

        # Open both outputs first, so that a bad path is refused before the learner runs.
        scratch = stack.enter_context(replacing(options.model)) if options.model else None
        store = stack.enter_context(Store.open())
        start("fitting" if options.test else "fit 1 of 2")
        metrics = local.run(store, {"data": options.file.name, **local.job.choices})
        assert isinstance(metrics, FitResult)
        print_notes(metrics.notes)
        learner = metrics.learner
        if not options.test:
            start("fit 2 of 2")
            fit(learner, data.rows, options.balanced)
        if (model := to_model(learner, data.encoding)) is None:
            raise InputError(NO_RULE.format(type(learner).__name__))
        if scratch:
            scratch.write_text(model.to_json(), encoding="utf-8")
        predictions = model.hypothesis.predict(data.rows[0])

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may not be UTF-8
    print(model.rule(options.terms), end="\n\n")
    classes = data.encoding.class_names
    if sizes := sizes_to_show(getattr(learner, "sizes_", ())):
        print(*size_lines(sizes, classes, learner.class_weight is not None), sep="\n", end="\n\n")
    print(*error_lines(metrics, "test" if options.test else "held out", classes), sep="\n")
    if not options.test:
        print(
            f"The rule above was then fitted on all {len(predictions):,} rows, "
            f"and errs on {(predictions != data.labels).mean():.2%} of them."
        )
    if warning := missed_label_line(predictions, data.labels, classes, options.balanced):
        print(warning)
    if hasattr(learner, "lower_bound_") and not (learner.penalty or options.balanced):
        print(bound_line(learner.lower_bound_, len(predictions)))
    saved = f"Saved the model to {options.model}. " if options.model else ""
    print(f"{saved}The run is in {store.location}, under {options.name!r}.")
    return 0


def _parser() -> Parser:
    parser = Parser("fit", __doc__, "polyreg fit votes.csv --label party --model model.json")
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="delimited text, .gz, .xlsx, .parquet, .arff, PLA")
    add("overrides", nargs="*", default=[], metavar="learner.KEY=VALUE", help="other learner keys")
    add("--label", metavar="COLUMN", help="a name, or a position from 0 (default: the last column)")
    add("--positive", metavar="VALUE", help="learn this label against all the others")
    add(
        "--balanced",
        action="store_const",
        const=True,
        help="give a rare label as much weight as the other, also in the probabilities",
    )
    add(
        "--drop",
        action="extend",
        nargs="+",
        default=[],
        metavar="COLUMN",
        help="columns to leave out; give FILE before this option",
    )
    add(
        "--numeric",
        action="extend",
        nargs="+",
        metavar="COLUMN",
        help="columns that are quantities, though they look like ids or have leading zeros",
    )
    add("--test", type=Path, metavar="FILE", help="measure the error on this file")
    add(
        "--holdout",
        type=float,
        metavar="SHARE",
        help="or measure it on this share of the rows (default: 0.2)",
    )
    add(
        "--model",
        type=Path,
        metavar="FILE",
        help="save the model as JSON, over no other kind of file",
    )
    add(
        "--max-terms",
        metavar="K",
        help="the most terms in the model, or 'all' (default: the fewest that do about as well)",
    )
    add("--learner", metavar="NAME", help="as in polyreg run (default: auto; best_t with --degree)")
    add(
        "--degree",
        type=int,
        metavar="D",
        help="the degree of the learner's polynomial (default: 2, or 1 beyond 2,000 monomials)",
    )
    add("--seed", type=int, default=0, metavar="N", help="seeds the split and the learner")
    add("--terms", type=int, default=25, metavar="N", help="the most terms to print (default: 25)")
    add("--name", default="fit", help="the MLflow experiment (default: fit)")
    add_file_options(parser)
    return parser


def _learner_name(options: argparse.Namespace) -> str:
    return options.learner or ("auto" if options.degree is None else "best_t")


def _learner_overrides(options: argparse.Namespace) -> list[str]:
    """Translate the options that choose the learner into Hydra overrides."""
    from polyreg.checks import whole_number
    from polyreg.suite.sweeping import compose

    whole_number("--terms", options.terms, 1, 10**9)
    for override in options.overrides:
        if not (override.lstrip("+").startswith(("learner.", "learner@")) and "=" in override):
            raise InputError(f"fit takes one FILE and then learner.KEY=VALUE, not {override!r}")
    learner = _learner_name(options)
    overrides = [f"learner={learner}", *options.overrides]
    if (limit := options.max_terms) is not None:
        if learner != "auto":
            raise InputError(f"--max-terms needs the learner auto, not {learner}")
        if limit != "all":
            whole_number("--max-terms", int(limit) if limit.isdecimal() else limit, 1)
        overrides.append(f"++learner.max_terms={'null' if limit == 'all' else int(limit)}")
    if options.degree is None:
        return overrides
    if "degree" not in compose(overrides)["learner"]:
        raise InputError(f"--learner {learner} takes no --degree")
    return [*overrides, f"learner.degree={options.degree}"]


def _config_values(options: argparse.Namespace) -> dict[str, Any]:
    """Translate the other options into the keys of `polyreg run data=FILE`."""
    from polyreg.suite.job import FILE_KEYS

    return {
        "runner": {"_target_": "polyreg.suite.own_data.run"},
        **{key: getattr(options, key) for key in ("name", "seed", *FILE_KEYS) if key != "data"},
        "data": str(options.file),
        "test": options.test and str(options.test),
    }
