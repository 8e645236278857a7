"""Findings on the terminal."""

from zoe.cli.output import print_json, print_notes, print_table, say
from zoe.finding import Finding
from zoe.report.tables import tables_of
from zoe.wording import corpus_label, counts


def print_finding(finding: Finding, as_json: bool) -> None:
    if as_json:
        print_json(finding.to_dict())
    else:
        say(f"{corpus_label(finding.source)}: {outcome(finding)}")
        say(finding.summary)
        for title, rows in tables_of(finding):
            say(f"\n{title}".rstrip())
            print_table(rows)
        if finding.figures and (finding.source.skipped or finding.kind == "position"):
            say(f"\nSkipped, of {finding.source.records:,} records: {counts(finding.source.skipped)}")
    print_notes(finding.warnings)


def outcome(finding: Finding) -> str:
    return (finding.verdict or finding.status).replace("_", " ")
