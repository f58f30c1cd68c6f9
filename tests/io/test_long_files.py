"""The fast reader of long files gives what the usual one does."""

import numpy as np
import pandas as pd
import pytest

from polyreg import InputError
from polyreg.cli import main
from polyreg.io.encoding.column_checks import notes_on_columns
from polyreg.io.encoding.encoding import Encoding
from polyreg.io.labelled import LabelledTable
from polyreg.io.numbers import NumberTexts
from polyreg.io.readers import long_files
from polyreg.io.readers.layout import Hints
from polyreg.io.readers.source import Source
from polyreg.learners.auto.votes import Vote
from polyreg.models.hypotheses import saved_form
from polyreg.models.model import Model

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "code": [f"{i:04}" for i in range(600)],
        "size": np.where(RNG.random(600) < 0.1, np.nan, RNG.normal(size=600)),
        "count": RNG.integers(10**6, size=600),
        "y": RNG.choice(["no", "yes", "perhaps, or not"], 600),
    }
)
TEXT = TABLE.to_csv(index=False)


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(long_files, "LONG_BYTES", 0)
    monkeypatch.setattr(long_files, "END_BYTES", 4000)

    def write(text):
        (tmp_path / "rows.csv").write_bytes(text.encode())
        return Source(tmp_path / "rows.csv")

    return write


def with_line(line):
    return TEXT.replace("0300,", f"{line}\n0300,")


@pytest.mark.parametrize(
    ("text", "is_fast"),
    [
        (TEXT, True),
        ("\ufeff" + TEXT.replace("\n", "\r\n") + "\r\n\r\n", True),
        ("Sizes\n\n" + TEXT.rstrip(), True),
        (TABLE.to_csv(index=False, sep=";", decimal=",", na_rep="NA"), True),
        (TABLE.to_csv(index=False, sep="\t", header=False), True),
        ("# sizes\n# " + TEXT, True),
        (TEXT.replace("count", "code", 1), True),
        (TEXT.replace('"perhaps, or not"', "'perhaps not'"), False),
        (with_line(""), False),
        (with_line(",,,"), False),
        (with_line('1,2,3,"two\nlines"'), False),
        (with_line('1,2,3, "no"'), False),
        (with_line("1,big,3,no"), False),
    ],
    ids=range(13),
)
def test_both_readers_agree(source, text, is_fast):
    fast, usual = long_files.read_table(source(text), 0, Hints()), source(text).read(0, Hints())
    assert isinstance(fast.columns[1].values, NumberTexts) == is_fast
    assert (fast.names, fast.notes, [*fast.lines]) == (usual.names, usual.notes, [*usual.lines])
    for ours, theirs in zip(fast.columns, usual.columns, strict=True):
        numbers = [each.parsed.numbers[each.codes] for each in (ours, theirs)]
        np.testing.assert_array_equal(*numbers)
        assert isinstance(ours.values, NumberTexts) or ours.values == theirs.values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_line("1,2"), "line 302: expected 4 fields"),
        (TEXT + "Total,1,2,\n", "line 602: 'Total"),
    ],
    ids=["short", "total"],
)
def test_a_fault_is_reported_with_its_line(source, text, message):
    with pytest.raises(InputError, match=message):
        long_files.read_table(source(text), 0, Hints())


ANSWERS = pd.DataFrame(
    RNG.choice(4 * ["yes", "no"] + ["Yes ", "", "NA"], (900, 6)), columns=[*"abcdef"]
)
ANSWERS_TEXT = ANSWERS.to_csv(index=False)


@pytest.mark.parametrize("hints", [Hints(), Hints([*"abcdef"], ["yes", "no"])])
def test_a_file_without_numbers_is_read_by_arrow_too(source, hints):
    file = source(ANSWERS_TEXT)
    fast, usual = long_files._read_with_arrow(file, hints), file.read(0, hints)
    for ours, theirs in zip(fast.columns, usual.columns, strict=True):
        assert (ours.name, ours.values, ours.merged) == (theirs.name, theirs.values, theirs.merged)
        np.testing.assert_array_equal(ours.codes, theirs.codes)


def test_an_empty_row_is_skipped_where_missing_values_have_another_spelling(source):
    half = ANSWERS.replace("", "NA").to_csv(index=False, header=False)
    table = long_files.read_table(source(f"a,b,c,d,e,f\n{half},,,,,\n{half}"), 0, Hints())
    assert len(table) == 2 * len(ANSWERS)


def test_a_spare_blank_does_not_fill_a_short_row(source):
    half = "0 1 1\n1 0 0\n" * 500
    with pytest.raises(InputError, match="line 1002: expected 3 fields"):
        long_files.read_table(source(f"a b c\n{half}0  1\n{half}"), 0, Hints())


def test_the_second_header_of_two_joined_files_is_refused(source):
    with pytest.raises(InputError, match="line 902 repeats the header"):
        long_files.read_table(source(2 * ANSWERS_TEXT), 0, Hints())


def test_a_thousands_separator_is_not_taken_for_a_decimal_comma(source):
    table = TABLE.assign(size=TABLE["count"].map("{:,}".format))
    size = long_files.read_table(source(table.to_csv(index=False)), 0, Hints()).columns[1]
    assert size.parsed.ambiguous
    assert (size.parsed.numbers[size.codes] == table["count"]).all()


@pytest.mark.parametrize("code", ["02134", "12345678901234567", "1.200"])
def test_a_code_in_the_middle_of_whole_numbers_keeps_its_text(source, code):
    count = long_files.read_table(source(with_line(f"1,2,{code},no")), 0, Hints()).columns[2]
    assert count.values[count.codes[300]] == code


@pytest.mark.parametrize("cell", ["", " NA", "?", "+7", " -7 "])
def test_arrow_reads_whole_numbers_with_signs_and_gaps(source, cell):
    file = source(with_line(f"1,2,{cell},no"))
    fast, usual = long_files._read_with_arrow(file, Hints()), file.read(0, Hints())
    counts = (table.columns[2] for table in (fast, usual))
    np.testing.assert_array_equal(*(each.parsed.numbers[each.codes] for each in counts))


def test_a_column_of_few_decimal_commas_casts_doubt_on_a_dot(source):
    table = TABLE.assign(size=TABLE["size"].round(1).clip(-1, 1), count=TABLE["count"] / 1000)
    table["count"] = table["count"].map("{:.3f}".format)
    file = source(table.to_csv(index=False, sep=";", decimal=","))
    with pytest.raises(InputError, match="whose dot may separate thousands"):
        [*notes_on_columns(LabelledTable.read(file, "y", positive="yes"))]


def test_predict_copies_numbers_as_they_are_written(source, tmp_path):
    phones, versions = [f"+49{i}" for i in range(600)], [f"1.{i}" for i in range(600)]
    file = source(TABLE.assign(phone=phones, version=versions).to_csv(index=False))
    encoding = Encoding.of(LabelledTable.read(file, "y", positive="yes"), 4)
    model, output = tmp_path / "model.json", tmp_path / "labels.csv"
    model.write_text(Model(encoding, saved_form(Vote(len(encoding.bits), (), (), (), 1))).to_json())
    arguments = [model, file.path, "--output", output, "--keep", "phone", "5"]
    assert main(["predict", *map(str, arguments)]) == 0
    written = pd.read_csv(output, dtype=str)
    assert ([*written.phone], [*written.version]) == (phones, versions)
