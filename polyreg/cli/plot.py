"""Draw the figure of a sweep or a claim, by default into figures/ in the results folder.

A sweep's figure is chosen from what varied in it. COLUMN is any column of `polyreg export`.
TEXT may hold mathematics between dollar signs, and '' leaves the text out.
"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from polyreg.cli import Parser
from polyreg.cli.garbage import collecting_rarely
from polyreg.cli.overwriting import check_output_path
from polyreg.errors import InputError

if TYPE_CHECKING:
    from polyreg.plotting.page import Page
    from polyreg.suite.tracking.store import Store

ROLES = {
    "x": "along the horizontal axis",
    "y": "along the vertical axis (default: true_error)",
    "hue": "one colour for each value",
    "col": "one panel for each value",
}
FORMATS = ("png", "pdf", "svg")
# Matches the start of a file that Matplotlib wrote, and so not that of a paper's PDF.
FIGURE = rb"(?s)%PDF-1\.4\n%\xac\xdc \xab\xba|(\x89PNG|<\?xml).{,1000}Matplotlib v"


@collecting_rarely()
def main(arguments: list[str]) -> int:
    options = _parse(arguments)

    from polyreg.plotting.page import Page
    from polyreg.suite.tracking.sources import available_names
    from polyreg.suite.tracking.store import Store

    page = Page(
        options.width, options.xscale, options.yscale, options.title, options.xlabel, options.ylabel
    )
    status = 0
    with Store.open(create=False) as store:
        names = options.names or available_names(store)
        if not names:
            raise InputError(f"no runs in {store.description} or the tables; try polyreg run first")
        if options.output and len(names) > 1:
            raise InputError(f"--output holds one figure, so name one of {', '.join(names)}")
        for name in names:
            try:
                path, source, notes = _draw(store, name, options, page)
            except InputError as error:  # go on with the other figures
                print(f"polyreg: cannot draw {name}:", *str(error).split(), file=sys.stderr)
                status = 2
            else:
                print(f"Drew {path} from {source}", *notes, sep="\n  ")
    return status


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = Parser("plot", __doc__, "polyreg plot first --x noise.rate --width 3.3 --output a.pdf")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="default: all that have runs")
    for role, meaning in ROLES.items():
        add(f"--{role}", metavar="COLUMN", help=meaning)
    where = parser.add_mutually_exclusive_group().add_argument
    where("--output", type=Path, metavar="FILE", help="write here, in the format of the suffix")
    where("--format", choices=FORMATS, default="png", help="default: png")
    add("--width", type=float, metavar="INCHES", help="the exact width, with type for print")
    for axis in "xy":
        add(f"--{axis}scale", choices=("linear", "log", "symlog"))
    for text in ("title", "xlabel", "ylabel"):
        add(f"--{text}", metavar="TEXT")
    add("--no-notes", action="store_true", help="only print the notes, for your own caption")
    add("--config-dir", metavar="FOLDER", help="your own claims, to draw their own figures")
    # A name that starts with a dash must follow `--`, but `parse_intermixed_args` drops that.
    options = (parser.parse_args if "--" in arguments else parser.parse_intermixed_args)(arguments)
    if options.output:
        if options.output.suffix[1:].lower() not in FORMATS:
            raise InputError(f"--output must end in one of .{', .'.join(FORMATS)}")
        check_output_path("--output", options.output, FIGURE)
    return options


def _draw(
    store: "Store", name: str, options: argparse.Namespace, page: "Page"
) -> tuple[Path, str, list[str]]:
    """Draw one figure. Return its file, where its runs came from, and its caveats."""
    from polyreg.plotting.caveats import caveats, reading_guide
    from polyreg.plotting.page import Page
    from polyreg.plotting.style import save_figure
    from polyreg.plotting.sweep import sweep_figure
    from polyreg.suite.claims.catalogue import claim_names
    from polyreg.suite.claims.findings import read_findings
    from polyreg.suite.claims.reproducing import redraw
    from polyreg.suite.figures import layout_of
    from polyreg.suite.tracking.locations import results_folder
    from polyreg.suite.tracking.sources import figure_path, find_runs

    roles = {role: column for role in ROLES if (column := getattr(options, role)) is not None}
    suffix, is_claim = f".{options.format}", name in claim_names(options.config_dir)
    is_steered = roles or page != Page() or options.no_notes
    if is_claim and not is_steered and not _is_users_own_sweep(store, name):
        try:
            path = options.output or figure_path(name, suffix)
            return *redraw(store, name, path, options.config_dir), []
        except InputError:
            raise
        except (AttributeError, LookupError, TypeError, ValueError):  # as in an earlier release
            print(f"The runs of {name} do not suit its figure; they are drawn as a plain sweep.")
    runs, source = find_runs(store, name)
    layout = layout_of(runs, **roles)
    # The report shows a claim's own figure, so do not overwrite that.
    is_reported = is_claim or name in read_findings(results_folder()).entries
    path = options.output or figure_path(f"{name}.custom" if is_reported else name, suffix)
    save_figure(lambda: sweep_figure(name, runs, layout, page, not options.no_notes), path)
    guide = [reading_guide(runs, layout)] if options.no_notes else []
    return path, source, [*guide, *caveats(runs, layout, page.yscale)]


def _is_users_own_sweep(store: "Store", claim: str) -> bool:
    """Return whether the runs under a claim's name are a sweep that a user named the same."""
    if not store.id_of(claim):
        return False
    runs = store.runs(claim)
    return not runs.empty and claim not in set(runs.get("experiment", ()))
