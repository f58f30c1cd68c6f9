"""Write a sweep's runs to a CSV file: one row a job, with its settings and its metrics."""

import sys
from pathlib import Path

from polyreg.cli import Parser
from polyreg.cli.garbage import collecting_rarely
from polyreg.cli.overwriting import check_output_path
from polyreg.errors import InputError

TABLE_OF_RUNS = rb"(?=(.*,)?status,)(.*,)?job_key,"  # matches the header of an earlier export


@collecting_rarely()
def main(arguments: list[str]) -> int:
    parser = Parser("export", __doc__, "polyreg export first --output runs.csv")
    parser.add_argument("name", metavar="NAME", help="a sweep or a claim")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="the CSV file")
    options = parser.parse_args(arguments)

    from polyreg.io.writing import write_csv
    from polyreg.suite.tracking.locations import database_path
    from polyreg.suite.tracking.sources import find_runs
    from polyreg.suite.tracking.store import Store

    if (database := database_path()) and options.output.resolve() == database.resolve():
        raise InputError(f"{options.output} is the store itself; choose another --output")
    check_output_path("--output", options.output, TABLE_OF_RUNS)
    with Store.open(create=False) as store:
        runs, source = find_runs(store, options.name)
    write_csv(runs, options.output)
    # On stderr, so that the table can go to /dev/stdout.
    print(f"Wrote {options.output} from {source} (runs: {len(runs):,})", file=sys.stderr)
    return 0
