"""`zoe repair`."""

from typing import Annotated

import typer

from zoe.audits import repairs
from zoe.audits.openers import CAP
from zoe.audits.pairs import MATCH_LENGTH
from zoe.cli.options import CorpusArgument, CorpusOptions, JsonOption, OutputOption, SplitOption, with_option_groups
from zoe.render.terminal import print_json, print_notes, say
from zoe.render.views import verdict_of


@with_option_groups
def repair(
    corpus: CorpusArgument,
    output: OutputOption,
    seed: Annotated[int, typer.Option(help="Decides the orders, and which records are dropped.")] = 0,
    match_length: Annotated[bool, typer.Option("--match-length", help=f"{MATCH_LENGTH.help}.")] = False,
    cap: Annotated[float | None, typer.Option(metavar=CAP.metavar, help=f"{CAP.help}.")] = None,
    split: SplitOption = None,
    as_json: JsonOption = False,
    *,
    reading: CorpusOptions,
) -> None:
    """Write a copy with its passages, options or pairs in a balanced order, and audit it before and after."""
    repaired = repairs.repair(reading.open(corpus, split), seed=seed, match_length=match_length, cap=cap)
    repaired.write(output, tell=print_notes)
    before, after = repaired.before, repaired.audit_of(output)
    remaining = repaired.why_it_remains(after)
    if as_json:
        audits = {"before": before.to_dict(), "after": after.to_dict(), "remaining": remaining}
        print_json({"records": before.source.records, **repaired.counts, "output": str(output), **audits})
        return
    say(f"{repaired.summary} Wrote {output}.")
    for subject, finding in (("Before", before), ("After", after)):
        verdict = verdict_of(finding, subject)
        say(f"\n{verdict.short_title}\n{verdict.in_full}")
    if remaining:
        say(f"\n{' '.join(remaining)}")
