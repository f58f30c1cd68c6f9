"""Label the rows of a file with a model that `polyreg fit` saved.

Columns are matched by name. The output has one row for each row of the file, in its order.
It replaces only an empty file or an earlier output.
"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from polyreg.cli import Parser
from polyreg.cli.file_options import add_file_options, print_notes
from polyreg.cli.garbage import collecting_rarely
from polyreg.cli.overwriting import check_output_path
from polyreg.errors import InputError


@collecting_rarely()
def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)

    import numpy as np
    import pandas as pd

    from polyreg.io.encoding.matching import MatchedFile
    from polyreg.io.readers.source import Source
    from polyreg.io.writing import format_cell, write_csv
    from polyreg.models.hypotheses import SavedVote
    from polyreg.models.model import Model

    model = Model.load(options.model)
    hypothesis, used = model.hypothesis, model.used_features(options.probabilities)
    if options.probabilities and not isinstance(hypothesis, SavedVote):
        raise InputError(
            f"{options.model} holds a {hypothesis.kind}, which has no probabilities; fit one with "
            "the default learner, auto"
        )
    source = Source(options.file, options.header, options.sheet)
    rows = MatchedFile.read(
        source, model.encoding, labelled=False, used=used, verbatim=options.keep
    )
    kept = list(dict.fromkeys(rows.file.select_all(options.keep)))
    if taken := {column.name for column in kept} & {"prediction", "probability"}:
        raise InputError(f"--keep: the output has its own column {min(taken)!r}; rename yours")
    rows.file.refuse_repeated_names(kept)
    names = re.escape("".join(f"{format_cell(column.name)}," for column in kept))
    earlier_output = rf"({names})?prediction(,probability)?\r?\n".encode()
    check_output_path("--output", options.output, earlier_output, options.model, options.file)
    print_notes([*rows.notes, *rows.check(used)])

    def cells(texts: Sequence[str]) -> Any:
        return np.array([*map(_typed, texts)], object)

    output = {column.name: cells(column.values)[column.codes] for column in kept}
    output["prediction"] = cells(model.encoding.label.values)[hypothesis.predict(rows.points)]
    if options.probabilities and isinstance(hypothesis, SavedVote):
        output["probability"] = hypothesis.probabilities(rows.points)
    write_csv(pd.DataFrame(output, dtype=object), options.output)
    positive = model.encoding.class_names[1]
    meaning = f"; probability is that of {positive}" if options.probabilities else ""
    # This goes to stderr, so that the output can be /dev/stdout.
    print(f"Wrote {options.output} (rows: {len(rows.points):,}){meaning}", file=sys.stderr)
    return 0


def _parser() -> Parser:
    parser = Parser("predict", __doc__, "polyreg predict model.json new.csv --output labels.csv")
    parser.add_argument("model", type=Path, metavar="MODEL", help="a saved model")
    parser.add_argument("file", type=Path, metavar="FILE", help="a table or a PLA file")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="the CSV file")
    parser.add_argument(
        "--keep",
        action="extend",
        nargs="+",
        default=[],
        metavar="COLUMN",
        help="columns to copy to the output, such as an id; give FILE before this option",
    )
    parser.add_argument(
        "--probabilities",
        action="store_true",
        help="add the estimated probability of the label that the rule is written for",
    )
    add_file_options(parser)
    return parser


def _typed(text: str) -> str | int | float | None:
    """Convert a number that prints as this very text. As text it would be written in quotes."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    if re.fullmatch(r"-?[0-9]+\.[0-9]+", text) and str(float(text)) == text:
        return float(text)
    return text or None
