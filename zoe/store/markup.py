"""Rows as a table in Markdown or LaTeX, where every cell stays text."""

import re
from collections.abc import Iterable, Sequence

from zoe.finding import Row

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"{{{mark}}}" for mark in "[*"},  # after a line's end, they would be read as its options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "α": r"$\alpha$",
}


def as_markdown(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~!#]", r"\\\g<0>", " ".join(str(text).split()))


def markdown_table(rows: Sequence[Row], caption: str) -> str:
    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(map(as_markdown, cells))} |"

    lines = [as_markdown(caption), "", line(rows[0]), "|---" * len(rows[0]) + "|"]
    return "\n".join([*lines, *(line(row.values()) for row in rows), ""])


def latex_table(rows: Sequence[Row], caption: str) -> str:
    def escaped(text: object) -> str:
        return " ".join(str(text).split()).translate(str.maketrans(_LATEX))

    def line(cells: Iterable[object]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
            r"\toprule",
            line(rows[0]),
            r"\midrule",
            *(line(row.values()) for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{escaped(caption)}}}",
            r"\end{table*}",
            "",
        ]
    )
