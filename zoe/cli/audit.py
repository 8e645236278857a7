"""`zoe audit`: a command for each audit, made from its entry."""

import traceback
from collections.abc import Callable, Sequence
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from zoe import api
from zoe.audits import AUDITS
from zoe.audits.entry import AuditEntry, AuditOption
from zoe.audits.overview import EVERY_AUDIT, cause_of
from zoe.audits.view import affected_ids, audit_view, needs_repair
from zoe.cli.gate import Gate
from zoe.cli.options import (
    CorpusArgument,
    CorpusOptions,
    EncodingOption,
    JsonOption,
    SplitOption,
    with_option_groups,
    words_in,
)
from zoe.core.errors import InputError, RunError
from zoe.core.finding import Finding, Row
from zoe.core.wording import corpus_label
from zoe.corpora.guidelines import read_guideline
from zoe.render.terminal import print_finding, print_json, print_notes, say, warn
from zoe.render.views import outcome_in_words
from zoe.store.tables import format_of, table_bytes, write_output

AffectedOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the affected ids, with their annotators, to this table.")
]
ByOption = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="The figure for each annotator, batch, guideline, file or other value, worst first."
    ),
]
AgainstOption = Annotated[
    str | None, typer.Option(metavar="EARLIER", help="An earlier corpus. The verdict is then on the change since.")
]


class _AuditCommands(TyperGroup):
    """They are made when `zoe` runs and not on import, so that a broken plug-in is an error like any other."""

    def __init__(self, **attributes: Any) -> None:
        super().__init__(**attributes)
        if "all" in AUDITS:
            raise InputError("A plug-in adds the audit 'all', but that name is ZOE's. Rename it.")
        self.add_command(_command("all", EVERY_AUDIT, _every_audit))
        for kind, entry in AUDITS.items():
            self.add_command(_command(kind, entry, _corpus_audit if entry.reads_corpus else _guideline_audit))


cli = typer.Typer(cls=_AuditCommands, no_args_is_help=True, help="Look for bias in a corpus, or in a draft guideline.")


def _every_audit(
    kind: str,
    source: str,
    options: dict[str, Any],
    *,
    by: ByOption = None,
    against: AgainstOption = None,
    affected: AffectedOption = None,
    split: SplitOption = None,
    as_json: JsonOption = False,
    reading: CorpusOptions,
    gate: Gate,
) -> None:
    corpus = reading.open(source, split)
    findings = api.audit(corpus, "all", by=by, against=against, **options)
    _write_affected(list(filter(needs_repair, findings)), affected)
    if as_json:
        print_json([finding.to_dict() for finding in findings])
    else:
        advice = api.advise(findings)
        say(f"{corpus_label(corpus.source)}: {advice.headline.lower()}")
        say(advice.summary)
        for reason in advice.reasons:
            say(f"- {reason}")
        applied = [finding for finding in findings if finding.status != "not_applicable"]
        for finding in applied or findings:
            say(f"\n{AUDITS[finding.kind].label}: {outcome_in_words(finding)}")
            say(finding.summary)
        say("\nFor the evidence, run one audit: `zoe audit --help` lists them.")
    print_notes(warning for finding in findings for warning in finding.warnings)
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(3)
    gate.enforce(findings)


def _corpus_audit(
    kind: str,
    source: str,
    options: dict[str, Any],
    *,
    output: Path | None = None,
    by: ByOption = None,
    against: AgainstOption = None,
    affected: AffectedOption = None,
    split: SplitOption = None,
    as_json: JsonOption = False,
    reading: CorpusOptions,
    gate: Gate,
) -> None:
    corpus, entry = reading.open(source, split), AUDITS[kind]
    if entry.refusal and not entry.suits(corpus.profile):
        raise InputError(f"{corpus.name} {entry.refusal}")
    finding = _audited(corpus, kind, options | {"by": by, "against": against})
    _write_affected([finding], affected)
    _report(finding, output, as_json, gate)


def _guideline_audit(
    kind: str,
    source: str,
    options: dict[str, Any],
    *,
    output: Path | None = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    gate: Gate,
) -> None:
    if options.get("against") is not None:
        options = options | {"against": read_guideline(options["against"], encoding)}
    _report(_audited(read_guideline(source, encoding), kind, options), output, as_json, gate)


def _audited(subject: Any, kind: str, options: dict[str, Any]) -> Finding:
    try:
        return api.audit(subject, kind, **options)
    except (InputError, RunError, OSError):
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise RunError(f"The {kind} audit failed with {cause_of(error)} ({place.filename}:{place.lineno}).") from error


def _report(finding: Finding, output: Path | None, as_json: bool, gate: Gate) -> None:
    if output:
        what, rows = audit_view(finding).export(finding)
        write_rows(rows, output, what)
    print_finding(finding, as_json)
    gate.enforce([finding])


def _write_affected(findings: Sequence[Finding], path: Path | None) -> None:
    if path:
        write_rows(affected_ids(findings), path, "affected ids", ["id", "annotator", "audit"])


def write_rows(rows: Sequence[Row], path: Path, what: str, columns: Sequence[str] = ()) -> None:
    write_output(path, table_bytes(rows, format_of(path), for_spreadsheet=True, columns=columns))
    warn(f"Wrote {len(rows):,} {what} to {path}.")


def _command(kind: str, entry: AuditEntry, run: Callable[..., None]) -> Any:
    """Its flags are the entry's options, and then the keywords of `run`."""

    def command(**given: Any) -> None:
        options = {}
        for option in entry.options:
            typed = given.pop(f"option_{option.name}")
            options[option.name] = words_in(typed) if option.takes_commas else typed
        run(kind, given.pop(argument), options, **given)

    argument = "file" if entry.file else "corpus"
    source = Annotated[str, typer.Argument(metavar="FILE", help=entry.file)] if entry.file else CorpusArgument
    parameters = [Parameter(argument, Parameter.KEYWORD_ONLY, annotation=source), *map(_parameter, entry.options)]
    output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help=entry.output)]
    for name, parameter in signature(run).parameters.items():
        if name == "output":
            parameters += [parameter.replace(annotation=output)] if entry.output else []
        elif parameter.kind is Parameter.KEYWORD_ONLY:
            parameters.append(parameter)
    command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    single = typer.Typer(add_completion=False)
    single.command(kind, help=entry.description)(with_option_groups(command))
    made = typer.main.get_command(single)
    flags = [flag for parameter in made.params for flag in parameter.opts]
    if taken := [flag for flag in flags if flags.count(flag) > 1]:
        raise InputError(f"The {kind} audit declares the option {taken[0]}, which every audit has. Rename it.")
    return made


def _parameter(option: AuditOption) -> Parameter:
    about = f"{option.help}; repeat it." if option.type is list else f"{option.help}."
    if option.unset:
        about += f" Default: {option.unset}."
    flag = "--" + (option.flag or option.name).replace("_", "-")
    declared = typer.Option(flag, metavar=option.metavar or "|".join(option.choices) or None, help=about)
    types: dict[type, Any] = {list: list[str] | None, bool: bool}
    annotation: Any = Annotated[types.get(option.type, option.type | None), declared]
    default = False if option.type is bool else option.default
    return Parameter(f"option_{option.name}", Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
