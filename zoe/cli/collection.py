"""`zoe collection`."""

from pathlib import Path
from typing import Annotated

import typer

from zoe import api
from zoe.audits.collection.answers import review_blocks, review_notes
from zoe.cli.audit import write_rows
from zoe.cli.gate import Gate
from zoe.cli.options import CorpusArgument, CorpusOptions, JsonOption, SplitOption, with_option_groups
from zoe.render.terminal import print_blocks, print_json, print_notes


@with_option_groups
def collection(
    corpus: CorpusArgument,
    audit: Annotated[
        str | None, typer.Option(metavar="KIND", help="The audit to follow. Default: the first that applies.")
    ] = None,
    word: Annotated[str | None, typer.Option(help="For the lexical audit. Default: find the primed words.")] = None,
    goal: Annotated[
        list[str] | None, typer.Option(metavar="NAME[=REGEX]", help="For the order audit; repeat it.")
    ] = None,
    order: Annotated[
        list[str] | None, typer.Option(metavar="GUIDELINE=GOAL,GOAL", help="For the order audit; repeat it.")
    ] = None,
    batch: Annotated[str | None, typer.Option(metavar="NAME", help="The batch to review. Default: the last.")] = None,
    batches: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Says which batch a record is from. Default: detected.")
    ] = None,
    people: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Says who wrote a record. Default: the annotator.")
    ] = None,
    redo: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the records to redo, with their ids, to this table.")
    ] = None,
    split: SplitOption = None,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
    gate: Gate,
) -> None:
    """Is this batch better than the last, who needs a word, and which dialogues to redo?"""
    options = {name: value for name, value in {"word": word, "goals": goal, "orders": order}.items() if value}
    review = api.collection(reading.open(corpus, split), audit, batches=batches, people=people, batch=batch, **options)
    if redo:
        rows = review.redo_with_text()
        write_rows(rows, redo, "records to redo", () if rows else ["id", "batch", "annotator", "why", "text"])
    if as_json:
        print_json(review.to_dict())
        print_notes(review_notes(review))
    else:
        print_blocks(review_blocks(review))
    gate.enforce([review.latest or review.by_person or review.whole])
