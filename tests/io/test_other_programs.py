"""Files as pandas, NumPy, R and Weka write them, and as public data sets are laid out."""

import gzip
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from polyreg import InputError, read_examples
from polyreg.io.encoding.encoding import Encoding
from polyreg.io.encoding.matching import MatchedFile
from polyreg.io.labelled import LabelledTable
from polyreg.io.readers.source import Source

NUMBERS = np.array([[0.1, 1, 0], [-2.5, 0, 1], [np.nan, 1, 1], [37.4, 0, 0], [1e-7, 1, 0]])
PARTS = pd.DataFrame(
    {
        "mass kg": [0.5, np.nan, 12, 3],
        "part": ['5" pipe', "nut, brass", "d'or", "écrou"],
        "y": ["ok", "bad", "ok", "bad"],
    }
)
ARFF_HEAD = """% Spare parts
@RELATION parts
@attribute 'mass kg'\tinteger
@attribute\tpart string
@attribute 'y' { 'ok', 'bad' }

@data
"""
WEKA_ROWS = "0.5,'5\\\" pipe',ok\n?,'nut, brass',bad\n12,'d\\'or',ok\n3,écrou,bad\n"
R_TABLE = (
    '"mass kg" "part" "y"\n"1" 0.5 "5\\" pipe" "ok"\n"2" NA "nut, brass" "bad"\n'
    '"3" 12 "d\'or" "ok"\n"4" 3 "écrou" "bad"\n'
)
ROWS = "red,big,1,low\nblue,big,0,high\nred,small,0,low\nblue,small,1,high\nred,big,0,high\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="rows.txt"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


def savetxt(**options):
    np.savetxt(text := StringIO(), NUMBERS, **options)
    return text.getvalue()


def assert_numbers(examples, names):
    X, y = examples
    assert [*X, y.name] == names
    np.testing.assert_array_equal(np.column_stack([X, y]), NUMBERS)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pandas.csv", PARTS.to_csv()),
        ("r.txt", R_TABLE),
        ("r_comment.txt", "# two words\n" + R_TABLE),
        ("weka.csv", "'mass kg',part,y\n" + WEKA_ROWS),
        ("weka.arff", ARFF_HEAD + WEKA_ROWS),
        ("windows.ARFF", "\ufeff" + (ARFF_HEAD + WEKA_ROWS + "% end\n").replace("\n", "\r\n")),
        ("weka.arff.gz", gzip.compress((ARFF_HEAD + WEKA_ROWS).encode())),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_program_gives_the_same_table(saved, name, text):
    X, y = read_examples(saved(text, name), "y")
    pd.testing.assert_frame_equal(X.drop(columns="unnamed_0", errors="ignore").assign(y=y), PARTS)


@pytest.mark.parametrize(
    ("options", "label", "header"),
    [
        ({"header": "a b y"}, "y", None),
        ({"header": "a b y"}, None, True),
        ({"header": "a, b, y"}, "y", None),
        ({"header": 'my "first\n\nrun\n' * 30 + "a b y"}, "Y", None),
        ({"header": "a,b,y", "delimiter": ","}, None, None),
        ({"header": "run 3\na\tb\ty", "delimiter": "\t"}, -1, None),
    ],
)
def test_savetxt_writes_its_header_as_a_comment(saved, options, label, header):
    assert_numbers(read_examples(saved(savetxt(**options)), label, header=header), ["a", "b", "y"])


@pytest.mark.parametrize("comment", ["", "monday", "a longer note on this run"])
@pytest.mark.parametrize("delimiter", [" ", ","])
def test_a_comment_that_cannot_be_the_header_is_skipped(saved, comment, delimiter):
    path = saved(savetxt(header=comment, delimiter=delimiter))
    assert_numbers(read_examples(path, -1), ["x0", "x1", "x2"])
    assert LabelledTable.read(Source(path), -1).label.values == ["0", "1"]


@pytest.mark.parametrize("comment", ["made on monday", "run 2", "run number 2"])
def test_a_comment_with_a_word_for_each_column_is_unclear(saved, comment):
    path = saved(savetxt(header=comment))
    with pytest.raises(InputError, match=f"line 1: '# {comment}' may be a comment or the column"):
        read_examples(path, "2")
    assert_numbers(read_examples(path, "2", header=False), ["x0", "x1", "x2"])


def test_a_comment_above_a_header_is_not_the_header(saved):
    path = saved("# y is last\n" + savetxt(header="a b y", comments=""))
    for label in (None, "y"):
        assert_numbers(read_examples(path, label), ["a", "b", "y"])


@pytest.mark.parametrize("name", ["#", "# of visits"])
def test_a_name_may_start_with_a_hash(saved, name):
    assert_numbers(read_examples(saved(f"{name},b,y\n" + savetxt(delimiter=","))), [name, "b", "y"])


def test_a_value_may_start_with_a_hash_or_a_quote(saved):
    X, _ = read_examples(saved("# 1,'tis,0\n# 2,'b',1\n3,dogs',0\n"), -1, header=False)
    assert X.to_dict("list") == {"x0": ["# 1", "# 2", "3"], "x1": ["'tis", "'b'", "dogs'"]}


def test_a_model_that_kept_the_hash_or_the_quotes_still_reads_its_files(saved):
    old = saved("y,# a,b\nno,0,'p q'\nyes,1,\"r\"\n", "old.csv")
    encoding = Encoding.of(LabelledTable.read(Source(old, header=True), "y"))
    new = MatchedFile.read(Source(saved("# a,b\n1,'p q'\n0,r\n")), encoding, labelled=False)
    assert new.points.tolist() == [[1, 0], [0, 1]] and not new.check(encoding.features)


def test_pandas_numbers_the_columns_beside_its_index(saved):
    X, y = read_examples(saved(pd.DataFrame(NUMBERS).to_csv()))
    assert_numbers((X.drop(columns="unnamed_0"), y), ["0", "1", "2"])


@pytest.mark.parametrize("end", ["\n", "\t\n", "\t\t\r\n"])
def test_a_short_header_without_quoted_row_names_is_refused(saved, end):
    with pytest.raises(InputError, match=r"line 1: .* name the column of row names"):
        read_examples(saved("a\tb\n1\t0\t1\n2\t1\t0\n3\t1\t1\n".replace("\n", end)))


def test_a_separator_at_the_end_of_every_row_but_the_header_shifts_nothing(saved):
    X, y = read_examples(saved("a,b,c\n1,0,1,\n0,1,0,\n1,1,1,\n"))
    assert (X.to_dict("list"), y.name) == ({"a": [1, 0, 1], "b": [0, 1, 1]}, "c")


@pytest.mark.parametrize("title", ["|the other half", "Plants\nof 2024\n"])
def test_a_title_above_rows_without_a_header_is_skipped(saved, title):
    table = LabelledTable.read(Source(saved(f"{title}\n{ROWS}")), -1).table
    first = title.count("\n") + 2
    assert table.lines.tolist() == [*range(first, first + 5)]
    assert table.notes == (f"{table.source}: skipped the text above line {first}",)


@pytest.mark.parametrize("row", ["red", "7.5", "red;big;1;low", "red,big"])
def test_a_damaged_first_row_is_not_a_title(saved, row):
    with pytest.raises(InputError, match="line 1: expected 4 fields"):
        read_examples(saved(f"{row}\n{ROWS}"), -1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (ROWS.replace("\n", ".\n"), "every label ends with a dot: they are 'high.', 'low.'"),
        (ROWS.replace("\n", "er\n"), "every label is unknown: they are 'higher', 'lower'"),
        (ROWS.replace("\n", ".\n", 1), "line 1: the label is 'low.'"),
    ],
    ids=["all dots", "all unknown", "one dot"],
)
def test_a_row_is_blamed_only_if_other_labels_are_known(saved, rows, message):
    encoding = Encoding.of(LabelledTable.read(Source(saved(ROWS)), -1))
    with pytest.raises(InputError, match=message):
        MatchedFile.read(Source(saved(rows)), encoding, labelled=True)


@pytest.mark.parametrize("drop", [["note"], ["0", "2"]])
def test_columns_may_share_a_name_if_none_of_them_is_used(saved, drop):
    source = Source(saved("note,size,note,y\n" + ROWS))
    encoding = Encoding.of(LabelledTable.read(source, drop=drop))
    assert MatchedFile.read(source, encoding, labelled=True).points.T.tolist() == [[0, 0, 1, 1, 0]]
    with pytest.raises(InputError, match="more than one column is called 'note'"):
        LabelledTable.read(source, drop=["0"])
    with pytest.raises(InputError, match="more than one column is called 'size'"):
        MatchedFile.read(Source(saved("note,size,size,y\n" + ROWS)), encoding, labelled=True)


def test_sparse_arff_rows_leave_out_zeros_and_first_categories(saved):
    head = "@relation r\n@attribute a real\n@attribute d date 'yyyy'\n@attribute y {p,q}\n@data\n"
    X, y = read_examples(saved(head + "{0 2.5, 1 1999, 2 q}\n{1 2001}\n", "rows.arff"))
    assert X.to_dict("list") == {"a": [2.5, 0], "d": [1999, 2001]} and y.tolist() == ["q", "p"]


def test_an_arff_row_of_missing_values_is_a_row(saved):
    with pytest.raises(InputError, match="line 12: the label 'y' is missing"):
        read_examples(saved(ARFF_HEAD + WEKA_ROWS + "?,?,?\n", "rows.arff"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF_HEAD, "no rows under @data"),
        (ARFF_HEAD + "1,nut,5%\n", "line 8: '1,nut,5%' has a value that its @attribute does not"),
        (ARFF_HEAD + WEKA_ROWS + "1,ok\n", "line 12: '1,ok' does not have one value for each"),
        (ARFF_HEAD + "1,'nut,ok\n", "line 8: .* breaks the ARFF format"),
        (ARFF_HEAD + "1,nut,ok,{5}\n", "line 8: .* unweighted rows"),
        (ARFF_HEAD.replace("string", "relational"), "line 4: .* declares no numeric"),
        (ARFF_HEAD.replace("string", "{" + "a," * 99), "line 4: .* declares no numeric"),
        (ARFF_HEAD.replace("part string", "y string"), "line 5: .* a second time"),
        (ROWS, "has no line @data"),
        ("", "has no line @data"),
    ],
    ids=range(10),
)
def test_a_fault_in_an_arff_file_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_examples(saved(text, "rows.arff"))
