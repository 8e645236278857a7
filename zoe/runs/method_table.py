"""The table of methods, as a file for a paper or a spreadsheet."""

from collections.abc import Sequence

from zoe.errors import InputError
from zoe.finding import Figure, Finding, Row
from zoe.runs.arms import Arm
from zoe.runs.tables import caveats_of, left_out_columns, verdict_columns
from zoe.store.markup import latex_table, markdown_table
from zoe.store.tables import table_bytes
from zoe.wording import corpus_label

FORMATS = {".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX"}
_SUBSETS = {"overall": "Overall", "biased": "Biased", "non_biased": "Non-biased"}


def method_table(
    arms: Sequence[Arm], findings: Sequence[Finding], comparisons: Sequence[Finding], suffix: str
) -> bytes:
    """Each method's scores and its differences from the baseline. In CSV, each end of an interval has a column."""
    if suffix not in FORMATS:
        raise InputError(f"The table is written as {', '.join(FORMATS)}. End the file's name with one of them.")
    against = {finding.settings["run_label"]: finding for finding in comparisons}
    baseline, metric = comparisons[0].settings["baseline_label"], comparisons[0].settings["metric"]

    def cells(name: str, figure: Figure, text: str) -> Row:
        if suffix != ".csv":
            return {name: "" if figure.value is None else text}
        return {name: figure.value, f"{name}, low": figure.low, f"{name}, high": figure.high}

    rows = []
    judged = [against.get(arm.name, finding) for arm, finding in zip(arms, findings, strict=True)]
    for arm, finding, left_out in zip(arms, findings, left_out_columns(judged), strict=True):
        row: Row = {"Method": arm.name, "Seeds": "" if arm.is_uploaded else len(arm.runs)}
        comparison = against.get(arm.name)
        for subset, name in _SUBSETS.items():
            row |= cells(name, finding.figures[subset], finding.figures[subset].score())
        for subset in ("overall", "non_biased"):
            change = comparison.figures[f"{subset}_difference"] if comparison else Figure(None)
            row |= cells(f"{_SUBSETS[subset]} − {baseline}", change, change.difference())
        rows.append(row | verdict_columns(comparison) | left_out)
    corpus = corpus_label(comparisons[0].source)
    if suffix == ".csv":
        for row, finding in zip(rows, judged, strict=True):
            row |= {"Metric": metric, "Corpus": corpus, "Notes": " ".join(caveats_of([finding]))}
        return table_bytes(rows, suffix, for_spreadsheet=True)
    caption = " ".join([f"{corpus}: {metric}, with 95% intervals.", *caveats_of(comparisons)])
    return (markdown_table if suffix == ".md" else latex_table)(rows, caption).encode()
