"""The report: one HTML file that needs nothing else and may fetch nothing. Its first page is for whoever decides."""

import json
import platform
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from importlib.metadata import version
from typing import Any

import plotly.graph_objects as go
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from zoe.audits import AUDITS
from zoe.audits.advice import advice_callout, advise
from zoe.audits.collection.answers import answers, review_notes
from zoe.audits.collection.review import Review, is_collection, review
from zoe.audits.entry import AFFECTED, audit_command
from zoe.audits.scope import why_optional
from zoe.audits.view import needs_repair
from zoe.core.finding import Finding, Row
from zoe.core.wording import command_line, corpus_label, counts, without_tokens
from zoe.corpora.corpus import Corpus
from zoe.methods import METHODS
from zoe.render.blocks import Block, Chapter, Chart, Examples, Notes, Table, without_empty
from zoe.render.charts.style import CONFIG
from zoe.render.html import block_html
from zoe.render.views import blocks_of, view_of
from zoe.store.tables import table_bytes
from zoe.tasks.position import rule_of
from zoe.version import VERSION

_PLOTLY = "<!--plotly-->"
_TEMPLATES = ChoiceLoader([PackageLoader("zoe.report", ""), PackageLoader("zoe.render", "")])

_MOST_LISTED = 4  # of the warnings, so that it stays one page
_TERMS = {
    "ROUGE-L": "how much of its wording an answer shares with the right one, from 0 to 1",
    "F1": "how well a model's labels match the right ones, from 0 to 1",
    "non-biased": "examples where following the pattern doesn't lead to the right answer",
}


def audit_chapter(corpus: Corpus, finding: Finding, files: Mapping[str, Any] | None = None) -> Chapter:
    """`files` are the options that named a file, for the command that repeats it."""
    title = AUDITS[finding.kind].label
    blocks, command = blocks_of(finding, title, corpus), audit_command(corpus.opened_as, finding, files)
    return Chapter(title=title, findings=[finding], blocks=blocks, commands=[command], settings=finding.settings)


def collection_chapter(reviewed: Review) -> Chapter:
    batch, people, redo = answers(reviewed)
    blocks: list[Block] = []
    for answer in (batch, people, redo):
        blocks += [replace(answer.verdict, title=f"{answer.question} {answer.verdict.title}"), *answer.blocks]
    in_brief = [
        f"{batch.verdict.title}. {batch.verdict.headline}" if reviewed.batches else "",
        f"{people.verdict.title}. {people.verdict.headline}" if reviewed.people else "",
        f"{redo.verdict.title}. {redo.verdict.headline}",
    ]
    return Chapter(
        title=f"Collection: {AUDITS[reviewed.kind].label.lower()}",
        findings=[reviewed.whole],
        blocks=without_empty([*blocks, Notes(review_notes(reviewed))]),
        commands=[reviewed.command],
        settings=reviewed.whole.settings,
        in_brief=list(filter(None, in_brief)),
    )


def collection_chapters(corpus: Corpus, findings: Sequence[Finding]) -> list[Chapter]:
    """One, where the corpus has batches or annotators. It follows the first audit that ran."""
    ran = {finding.kind for finding in findings if finding.status in ("ok", "too_little_data")}
    kind = next((kind for kind in AUDITS if kind in ran), None)
    return [collection_chapter(review(corpus, kind))] if kind and is_collection(corpus) else []


def report_bytes(chapters: Sequence[Chapter]) -> bytes:
    pages = Environment(loader=_TEMPLATES, autoescape=True, undefined=StrictUndefined)
    pages.filters.update(html=block_html, csv=_csv, figure=_figure, command=command_line, settings=_settings)
    pages.tests.update(
        chart=lambda block: isinstance(block, Chart),
        table=lambda block: isinstance(block, Table),
        examples=lambda block: isinstance(block, Examples),
    )
    findings = [finding for chapter in chapters for finding in chapter.findings]
    html = pages.get_template("report.html").render(
        title=", ".join(dict.fromkeys(corpus_label(finding.source) for finding in findings)),
        today=date.today().isoformat(),
        decision=decision_on([finding for chapter in chapters if not chapter.in_brief for finding in chapter.findings]),
        in_brief=[line for chapter in chapters for line in chapter.in_brief],
        chapters=[chapter for chapter in chapters if chapter.findings[0].status != "not_applicable"],
        config=CONFIG,
        versions={"ZOE": VERSION, "Python": platform.python_version()}
        | {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "spacy")},
    )
    return without_tokens(html).replace(_PLOTLY, f"<script>{get_plotlyjs()}</script>", 1).encode(errors="replace")


def _csv(rows: Sequence[Row], chapter: Chapter) -> str:
    """A table that leaves the report takes its warnings along."""
    if chapter.notes:
        rows = [{**rows[0], "Notes": " ".join(chapter.notes)}, *rows[1:]]
    content = without_tokens(table_bytes(rows, ".csv", for_spreadsheet=True).decode()).encode()
    return f"data:text/csv;base64,{b64encode(content).decode()}"


def _figure(figure: go.Figure) -> str:
    return str(figure.update_layout(template="plotly_white").to_json())


def _settings(settings: dict[str, object]) -> str:
    return "\n".join(f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in settings.items())


@dataclass(frozen=True)
class Decision:
    advice: list[str]  # HTML
    why: list[str]
    amounts: list[str]
    limits: list[str]
    terms: list[str]


def decision_on(findings: Sequence[Finding]) -> Decision:
    audits = [finding for finding in findings if finding.kind in AUDITS]
    models = [finding for finding in findings if finding.kind not in AUDITS]
    advice = [advice_callout(advise(audits), corpus_label(audits[0].source), folded=False)] if audits else []
    why = [finding.alone.summary for finding in audits if finding.alone.status == "ok" and not _is_aside(finding)]
    why += [finding.summary for finding in audits if finding.alone is not finding]  # the change since an earlier corpus
    for kind in dict.fromkeys(finding.kind for finding in models):
        of_kind = [finding for finding in models if finding.kind == kind]
        advice += view_of(of_kind[0]).conclusions(of_kind)
        why += view_of(of_kind[0]).reasons(of_kind)
    amounts = [*filter(None, map(_amount, audits)), *_tested_on(models)]
    return Decision(advice, why, amounts, _limits(audits, models), _terms(" ".join(why), models))


def _is_aside(finding: Finding) -> bool:
    return finding.alone.only_describes and bool(why_optional(finding))


def _tested_on(findings: Sequence[Finding]) -> list[str]:
    """One sentence, unless the models differ in their examples. Then each says whose they are."""
    examples = list(map(_examples_of, findings))
    if len(set(examples)) == 1:
        return [f"The models were tested on {examples[0]}"]
    return [
        f"{view_of(finding).models(finding)}: tested on {text}"
        for finding, text in zip(findings, examples, strict=True)
    ]


def _examples_of(finding: Finding) -> str:
    count = view_of(finding).examples_tested(finding)
    left_out = f" Left out: {counts(finding.left_out)}." if finding.left_out else ""
    what = "examples"
    if finding.settings.get("on_copies"):
        what = f"copies, with {rule_of(finding).words.moving} moved, of examples"
    return f"{count:,} {what} of {corpus_label(finding.source)}.{left_out}"


def _terms(text: str, models: Sequence[Finding]) -> list[str]:
    """Predictions from a file may be named FT, and ZOE knows nothing of how they were made."""
    methods = {method for finding in models for method in view_of(finding).methods(finding)}
    parts = {part for method in methods for part in method.split("+")}
    meanings = {entry.label: entry.in_plain_words for name, entry in METHODS.items() if name in parts} | _TERMS
    used = [term for term in meanings if meanings[term] and re.search(rf"\b{re.escape(term)}(?![\w-])", text)]
    return [f"{term}: {meanings[term]}." for term in used]


def _limits(audits: Sequence[Finding], models: Sequence[Finding]) -> list[str]:
    limits = []
    if audits and not models:
        limits.append("A pattern in the data is no proof of its cause, nor that a model will learn it.")
    if audits:
        limits.append("Only the listed kinds of bias were looked for. Fairness to groups of people is not among them.")
    if models:
        limits.append("The scores hold for this model and this test set. Another may differ.")
    for finding in models:
        limits += view_of(finding).limits(finding)
    warnings = list(dict.fromkeys(warning for finding in (*audits, *models) for warning in finding.warnings))
    limits += warnings[:_MOST_LISTED]
    if len(warnings) > _MOST_LISTED:
        limits.append(f"The chapters have all {len(warnings)} notes.")
    return list(dict.fromkeys(limits))


def _amount(finding: Finding) -> str | None:
    if not needs_repair(finding):
        return "" if finding.advice is None else f"{AUDITS[finding.kind].label}: nothing needs repair."
    rows = AFFECTED.rows(finding)
    affected, judged = sum(len(row["examples"]) for row in rows), sum(row["n"] for row in rows)
    return f"{affected:,} of {judged:,} are {AUDITS[finding.kind].affected}." if judged else None
