"""The manual's examples, run in order in an empty folder.

A `python` or `sh` block is run. A block after a line that is only a `path` is written to that file.
Other blocks, such as `console` and `py`, need a server, a cluster or users' own data.

The output that a page shows must be the real one. It is a comment beside or directly below an
expression, or an `output` block after the block that prints it. Blanks do not count. Examples round
what they print, so that it is the same on every machine.
"""

import ast
import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest

import polyreg
from polyreg.io.frames import read_csv
from polyreg.suite.tracking.locations import results_folder
from polyreg.suite.tracking.store import Store

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXTENDING, RESULTS = ROOT / "docs" / "extending.md", ROOT / "docs" / "results.md"
BLOCK = re.compile(r"(?:^`([\w/.-]+)`\n\n)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMENTS = re.compile(r"\n?(?: *# .*\n)*")


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_block(language, code, names):
    """Return what the block prints."""
    if language == "sh":
        return subprocess.check_output(["bash", "-euc", code], encoding="utf-8")
    with redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue()


def lines_of(text):
    return [line.split() for line in text.splitlines() if line.strip()]


def shown_in(code):
    """Yield the comments that follow an expression, such as a call of `print`."""
    lines = code.encode().splitlines(keepends=True)  # `ast` counts columns in bytes
    statements = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Expr)]
    for node in sorted(statements, key=lambda node: node.lineno):
        rest = b"".join(lines[node.end_lineno - 1 :])[node.end_col_offset :].decode()
        yield from re.findall(r"# (.*)", COMMENTS.match(rest)[0])


def follow(page):
    names, printed = {}, ""
    for path, language, code in BLOCK.findall(text_of(page)):
        if path:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(code, encoding="utf-8")
        elif language == "output":
            assert lines_of(code) == lines_of(printed)
        elif language in ("python", "sh"):
            printed = run_block(language, code, names)
            later_lines = iter(lines_of(printed))  # `in` consumes it, so the order counts
            for shown in shown_in(code) if language == "python" else ():
                assert shown.split() in later_lines, f"{shown!r} is shown, but not in {printed!r}"


def runs_of(name):
    with Store.open(create=False) as store:
        return store.runs(name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page not in (EXTENDING, RESULTS)],
    ids=lambda page: page.stem,
)
def test_examples_run(page):
    follow(page)


@pytest.mark.parametrize(
    "example",
    [
        "print(1 + 1)  # 3",
        "print(1 + 1)\n# 3",
        "print(1)  # 2\nprint(2)  # 1",
        "1 + 1  # 3",
        "print(\n    1\n)  # 2",
        "print(1, 2, sep='\\n')\n# 1\n# 3",
        "print(1, 2, sep='\\n')\n```\n\n```output\n1",
    ],
)
def test_wrong_output_is_noticed(example):
    (page := Path("page.md")).write_text(f"```python\n{example}\n```\n", encoding="utf-8")
    with pytest.raises(AssertionError):
        follow(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_no_output_is_shown_in_a_block_that_is_not_compared(page):
    blocks = [(kind, code) for path, kind, code in BLOCK.findall(text_of(page)) if not path]
    others = [kind for kind, _ in blocks if kind not in ("python", "py", "sh", "console", "output")]
    assert others == (["text"] if page.stem == "your_data" else [])  # see test_docs_your_data.py
    console = [line for kind, code in blocks if kind == "console" for line in code.splitlines()]
    assert [line for line in console if not line.startswith(("polyreg ", "make "))] == []


def test_the_readme_quotes_the_published_report():
    findings = text_of(PAGES[0]).partition("## Findings")[2].partition("\n## ")[0]
    published = ROOT / "results" / "published"
    assert f"each of {len(read_csv(published / 'verdicts.csv'))} claims" in findings
    figures = re.findall(r"\d+,\d+|\d\.\d\d", findings)
    assert figures
    assert [figure for figure in figures if figure not in text_of(published / "REPORT.md")] == []


@pytest.mark.slow
def test_one_sweep_becomes_a_pdf_for_a_column():
    follow(RESULTS)
    assert "matplotlib" not in "".join(code for *_, code in BLOCK.findall(text_of(RESULTS)))
    for name in ("excess.pdf", "error.pdf"):
        pdf = Path(name).read_bytes()
        assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(3.3 * 72)
        assert b"/Type3" not in pdf


@pytest.mark.slow
def test_the_extensions_take_effect():
    follow(EXTENDING)
    votes = runs_of("votes")
    assert len(votes) == 12
    assert set(votes.learner) == {"best_t", "forest"}
    assert list(votes.opt) == pytest.approx(list(votes["noise.rate"] / 2))
    assert list(runs_of("balance").share_of_ones) == [0.25, 0.5]
    assert "parities,holds," in text_of(results_folder() / "verdicts.csv")


def anchors_of(page):
    """Return the anchors that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)", BLOCK.sub("", text_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(r"`([a-z\d_]+/[a-z\d_/]*(?:\.py|\.yaml|/))`", BLOCK.sub("", text_of(page)))
    assert [p for p in paths if not ((ROOT / p).exists() or (ROOT / "polyreg" / p).exists())] == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"docs/{page.name}" not in text_of(PAGES[0])] == []


def test_the_api_page_lists_every_public_name():
    api = text_of(ROOT / "docs" / "api.md")
    assert [name for name in polyreg.__all__ if f"`{name}" not in api] == []
    assert all(callable(getattr(polyreg, name)) for name in polyreg.__all__)
