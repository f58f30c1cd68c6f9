import csv
import os

import pandas as pd
import pytest

from polyreg.errors import InputError
from polyreg.io.writing import replacing, write_csv, write_text


def cells_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_text("old", path)
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_links_and_permissions_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    write_text("new", link)
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_text("through", pipe)
    assert os.read(reader, 99) == b"through"
    os.close(reader)


def test_a_path_that_cannot_be_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a folder"):
        write_text("", tmp_path)
    with pytest.raises(InputError, match=r"cannot write .*file/inside"):
        write_text("", tmp_path / "file" / "inside")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1", "-1+2"])
def test_formulas_stay_text_in_cells_and_in_the_header(tmp_path, text):
    write_csv(pd.DataFrame({text: [text]}), tmp_path / "a.csv")
    assert cells_of(tmp_path / "a.csv") == [[f"'{text}"], [f"'{text}"]]


def test_harmless_labels_are_left_as_they_are(tmp_path):
    labels = ["-1", "+1", "0", "-", "+", "<=50K", "a=b", "it's", "'x", 'a,"b"\nc', "é", -0.5]
    write_csv(pd.DataFrame({"label": labels}), tmp_path / "a.csv")
    assert cells_of(tmp_path / "a.csv")[1:] == [[str(label)] for label in labels]
