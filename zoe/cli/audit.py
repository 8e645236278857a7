"""`zoe audit`."""

from typing import Annotated

import typer

from zoe import api
from zoe.audits.position_tables import pooled_histogram, share_table
from zoe.cli.options import (
    AssistantOption,
    ColumnOption,
    CorpusArgument,
    JsonOption,
    SeparatorOption,
    SplitOption,
    open_corpus,
)
from zoe.cli.output import print_json, print_notes, print_table, say
from zoe.finding import Finding
from zoe.wording import corpus_label, counts

cli = typer.Typer(no_args_is_help=True, help="Look for bias in a corpus.")


@cli.command()
def position(
    corpus: CorpusArgument,
    position: Annotated[str | None, typer.Option(help="relative (the default for dialogues) or lead.")] = None,
    split: SplitOption = None,
    columns: ColumnOption = None,
    assistant: AssistantOption = None,
    separator: SeparatorOption = None,
    as_json: JsonOption = False,
) -> None:
    """Do answers sit in the same place more often than chance would put them there?"""
    finding = api.audit(open_corpus(corpus, columns, assistant, separator, split), "position", position=position)
    if as_json:
        print_json(finding.to_dict())
    else:
        say(f"{corpus_label(finding.source)}: {(finding.verdict or finding.status).replace('_', ' ')}")
        say(finding.summary)
        if finding.figures:
            _print_positions(finding)
    print_notes(finding.warnings)


def _print_positions(finding: Finding) -> None:
    bars = pooled_histogram(finding.tables["histogram"])
    tallest = max(bar["count"] for bar in bars)
    say()
    print_table(share_table(finding))
    say()
    print_table(
        [
            {
                "Position": bar["label"],
                "Count": f"{bar['count']:,}",
                "By chance": f"{bar['chance']:,.0f}",
                "": "█" * round(40 * bar["count"] / tallest),
            }
            for bar in bars
        ]
    )
    say(f"\nSkipped, of {finding.source.records:,} records: {counts(finding.source.skipped)}")
