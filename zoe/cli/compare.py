"""`zoe compare`, and `zoe score`, which makes a run to compare."""

from pathlib import Path
from typing import Annotated, Any

import typer

from zoe import api
from zoe.cli.gate import Gate
from zoe.cli.options import CorpusOptions, JsonOption, SplitOption, with_option_groups
from zoe.cli.runs import follow
from zoe.comparison.scores import score_run
from zoe.comparison.tables import caveats_of
from zoe.experiments.describe import comparison_of
from zoe.render.terminal import print_blocks, print_json, print_notes, say
from zoe.store.library import find_runs
from zoe.store.tables import write_output


@with_option_groups
def compare(
    references: Annotated[
        list[str],
        typer.Argument(metavar="RUN RUN...", help="The first is the baseline. A submission's id stands for its runs."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the table of methods: .csv, .md or .tex."),
    ] = None,
    as_json: JsonOption = False,
    *,
    gate: Gate,
) -> None:
    """Compare finished runs on one test set: each later run minus the first. Seeds of one method are pooled."""
    comparison = comparison_of(find_runs(references))
    if output:
        write_output(output, comparison.table(output.suffix.lower()))
    if as_json:
        print_json([finding.to_dict() for finding in comparison.findings])
    else:
        say(comparison.heading)
        print_blocks(comparison.blocks())
    print_notes(comparison.notes)
    gate.enforce(comparison.findings)


@with_option_groups
def score(
    against: Annotated[str, typer.Argument(metavar="CORPUS_OR_RUN", help="A run, for its test set, or a corpus.")],
    predictions: Annotated[
        str,
        typer.Option(
            metavar="FILE", help="Ids and predictions, answers in order, a batch's output, or lm-eval's samples."
        ),
    ],
    task: Annotated[str | None, typer.Option(help="Default: the run's, or the corpus's own.")] = None,
    metric: Annotated[str | None, typer.Option(help="Default: the run's, or the task's own.")] = None,
    name: Annotated[str | None, typer.Option(help="The model's name in tables. Default: the file's.")] = None,
    split: SplitOption = None,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Score any model's predictions, as a run that can be compared with the others."""
    other = api.run_named(against)
    settings: dict[str, Any] = {key: value for key, value in {"task": task, "metric": metric}.items() if value}
    if other:  # else the header is the corpus's
        settings |= {"no_header": reading.no_header, "header_row": reading.header_row}
    test_set = other or reading.open(against, split)
    run = api.score(test_set, predictions, name=name, encoding=reading.encoding, **settings)
    print_notes(caveats_of([score_run(run)]))
    follow([run], detach=False, as_json=as_json)
    if other and not as_json:
        say(f"\nNext: zoe compare {other.id} {run.id}")
