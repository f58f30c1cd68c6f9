"""verdicts.csv and REPORT.md. A claim's entry is rewritten only when that claim is run."""

from collections.abc import Iterable

import pandas as pd
from filelock import FileLock

from polyreg.io.frames import read_csv
from polyreg.io.markdown import code_span, markdown_table
from polyreg.io.writing import write_csv, write_text
from polyreg.suite.claim import Finding, finished
from polyreg.suite.claims import claim_names, draw, load_claim, save_table
from polyreg.suite.tracking.sources import figure_path, table_path
from polyreg.suite.tracking.store import results_folder

INTRODUCTION = """\
# The claims, tested

`polyreg reproduce` wrote this report from logged runs, which are listed under `tables/`.
The `ding` claims are from Ning Ding, *Agnostically Learning Boolean Functions with Finite
Polynomial Representation* (ISAAC 2017). The `lecture` claims are from Ryan O'Donnell, *Learning
under the uniform distribution* (lecture 8 of 2005, scribed by Moritz Hardt).

- **holds**: no run that meets the premises is a counterexample. If the statement may fail with
  probability δ, that probability was computed exactly, or its one-sided 95% upper limit is at most
  δ in every cell. This is evidence, and no proof.
- **refuted**: the statement is false as meant. There is a counterexample, or the lower limit of a
  failure rate exceeds δ after Bonferroni's correction.
- **inconclusive**: the trials are too few to tell, or some runs are missing.
- **not testable**: no experiment can decide it.
"""


def publish(name: str, runs: pd.DataFrame, scope: str, command: str) -> Finding:
    """Write one claim's table, figure and row of verdicts.csv."""
    with _lock():
        runs = save_table(name, runs)
        finding, figure = load_claim(name).finding(runs), figure_path(name)
        is_drawn = not finished(runs).empty
        row = {
            "claim": name,
            "verdict": finding.verdict,
            "corrected_verdict": finding.corrected_verdict,
            "runs": len(finished(runs)),
            "figure": figure.relative_to(results_folder()).as_posix() if is_drawn else None,
            "scope": scope,
            "command": command,
        }
        rows = _verdicts() | {name: row}
        ordered = [rows[claim] for claim in claim_names() if claim in rows]
        write_csv(pd.DataFrame(ordered), results_folder() / "verdicts.csv")
        figure.unlink(missing_ok=True)
        if is_drawn:
            draw(name, runs)
    return finding


def write_report() -> None:
    """Write REPORT.md for the claims in verdicts.csv, from their tables."""
    with _lock():
        rows = [row for name, row in _verdicts().items() if table_path(name).exists()]
        findings = [load_claim(r["claim"]).finding(read_csv(table_path(r["claim"]))) for r in rows]
        pairs = list(zip(rows, findings, strict=True))
        parts = [INTRODUCTION, _overview(pairs), *(_section(*pair) for pair in pairs)]
        write_text("\n".join(parts), results_folder() / "REPORT.md")


def _lock() -> FileLock:
    return FileLock(results_folder() / ".locks" / "report")


def _verdicts() -> dict[str, dict[str, str]]:
    path = results_folder() / "verdicts.csv"
    rows = read_csv(path).astype(object).fillna("").to_dict("records") if path.exists() else []
    known = claim_names()
    return {row["claim"]: row for row in rows if row["claim"] in known}


def _verdict(row: dict[str, str], finding: Finding) -> str:
    return f"**{finding.verdict}**" + ("" if row["scope"] == "default" else f" ({row['scope']})")


def _overview(pairs: Iterable[tuple[dict[str, str], Finding]]) -> str:
    lines = ["| claim | statement | verdict | corrected form | runs |", "| --- " * 5 + "|"]
    for row, finding in pairs:
        name, corrected = row["claim"], finding.corrected_verdict or ""
        link = f"[{name}](#{name.replace('/', '')})"
        cells = [
            link,
            load_claim(name).title,
            _verdict(row, finding),
            corrected,
            f"{row['runs']:,}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _section(row: dict[str, str], finding: Finding) -> str:
    claim = load_claim(row["claim"])
    paragraphs = [
        f"## {row['claim']}",
        f"**{claim.title}.** {claim.statement}",
        f"Verdict: {_verdict(row, finding)}. {finding.summary}",
    ]
    if claim.correction:
        paragraphs.append(
            f"Corrected form: {claim.correction} Verdict on this: "
            f"**{finding.corrected_verdict or 'inconclusive'}**."
        )
    if row["figure"]:
        paragraphs.append(f"![{claim.title}]({row['figure']})")
    if finding.table is not None:
        paragraphs.append(markdown_table(finding.table))
    paragraphs.append(f"Method: {claim.method}")
    if claim.notes:
        paragraphs.append("\n".join(f"- {note}" for note in claim.notes))
    paragraphs.append(f"Rerun it with {code_span(row['command'])}.")
    return "\n\n".join(paragraphs) + "\n"
