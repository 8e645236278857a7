"""`zoe compare`."""

from typing import Annotated

import typer

from zoe.cli.options import JsonOption
from zoe.cli.output import print_json, print_notes, print_table, say
from zoe.finding import Figure
from zoe.runs.comparison import compare_runs, labels
from zoe.runs.scores import metric_label, score_run
from zoe.runs.tables import difference_table, reading_of_gaps, right_unit_table, score_table
from zoe.store.library import find_run
from zoe.wording import corpus_label


def compare(
    references: Annotated[list[str], typer.Argument(metavar="RUN RUN...", help="The first is the baseline.")],
    as_json: JsonOption = False,
) -> None:
    """Compare finished runs on one test set: each later run minus the first."""
    runs = [find_run(reference) for reference in references]
    comparisons = compare_runs(runs)
    if as_json:
        print_json([finding.to_dict() for finding in comparisons])
    else:
        scores, names = [score_run(run) for run in runs], labels(runs)
        say(f"{corpus_label(runs[0].spec.source)}: {metric_label(runs[0])}, with 95% intervals")
        by_position = [
            {
                "Position": rows[0]["label"],
                "n": rows[0]["n"],
                **{names[run]: Figure.of(row).score() for run, row in zip(runs, rows, strict=True)},
            }
            for rows in zip(*(finding.tables["by_pooled_position"] for finding in scores), strict=True)
        ]
        for table in (
            by_position,
            right_unit_table(runs, scores),
            score_table(runs, scores),
            difference_table(comparisons),
        ):
            say()
            print_table(table)
        say(f"\n{reading_of_gaps(runs)}")
        for finding in comparisons:
            say(f"\n{finding.summary}")
    print_notes(warning for finding in comparisons for warning in finding.warnings)
