"""From a Finding to its blocks. Each kind of Finding has a `View`, which lives with the code that computes it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.registry import resolve
from zoe.core.wording import corpus_label, counts
from zoe.render.blocks import Block, Notes, Tone, Verdict, figures_table, without_empty
from zoe.render.html import callout, verdict_html

_MOST_WORDS_LISTED = 12
_TITLES: dict[str, tuple[str, Tone]] = {
    "strong": ("strong {}", "bad"),
    "moderate": ("moderate {}", "warning"),
    "negligible": ("negligible {}", "good"),
    "none": ("no {} found", "good"),
    "cannot_tell_yet": ("can't tell yet", "neutral"),
    "too_little_data": ("too little data", "neutral"),
    "not_applicable": ("does not apply", "neutral"),
    "failed": ("failed", "bad"),
}


class View:
    """The defaults show any Finding's verdict and figures."""

    noun = "bias"  # as in "strong bias"

    def title(self, finding: Finding, subject: str) -> tuple[str, Tone]:
        if finding.only_asks:
            return f"{subject}: a {finding.verdict} pattern, for you to judge", "neutral"
        if finding.only_describes:
            return f"{subject}: {finding.traits.unjudged}", "neutral"
        title, tone = _TITLES[finding.outcome]
        return f"{subject}: {title.format(self.noun)}", tone

    def blocks(self, finding: Finding) -> Iterable[Block]:
        """Its charts and tables. A Finding without figures is not asked."""
        yield figures_table(finding.figures)

    def examples(self, finding: Finding, behind: Any) -> Iterable[Block]:
        """`behind` is the corpus or the runs that the Finding came from."""
        return ()

    def other_harms(self, finding: Finding) -> list[str]:
        """What trips `--fail-on` though the verdict doesn't."""
        return []

    def part_verdicts(self, finding: Finding) -> dict[str, str]:
        """Those on parts of the data, by the part's name, which trip `--fail-on` as the whole's does."""
        return {}


class ModelView(View):
    """Of a Finding on models. The report's first page asks these too."""

    def models(self, finding: Finding) -> str:
        """Whose result it is."""
        return str(finding.settings["run_label"])

    def methods(self, finding: Finding) -> Iterable[str]:
        return [finding.settings["method"]]

    def examples_tested(self, finding: Finding) -> int:
        return max(figure.n for figure in finding.figures.values())

    def conclusions(self, findings: Sequence[Finding]) -> list[str]:
        """Callouts that say what to do."""
        return []

    def reasons(self, findings: Sequence[Finding]) -> list[str]:
        return [finding.summary for finding in findings]

    def limits(self, finding: Finding) -> list[str]:
        return [finding.withheld] if finding.withheld else []


class ChangedInputView(ModelView):
    """Of a test that changes something in a model's input."""

    cause: str  # as in "Its score depends on the changed wording."

    def conclusions(self, findings: Sequence[Finding]) -> list[str]:
        return list(map(self.conclusion, findings))

    def limits(self, finding: Finding) -> list[str]:
        return []  # its conclusion has them

    def conclusion(self, finding: Finding, model: str | None = None) -> str:
        """`model` names the one that the verdict is on, where there are several."""
        if finding.verdict in ("moderate", "strong"):
            title = f"Don't rely on {model or 'this model'} as it is"
            return callout(f"Its score depends on {self.cause}.", tone="bad", title=title)
        if finding.verdict is None or finding.withheld:
            reason = finding.withheld or f"There is too little to tell whether {self.cause} matters."
            return callout(reason, title=f"This test can't tell for {model}" if model else "This test can't tell")
        passed = f"No dependence that matters was found on {self.cause}."
        return callout(passed, tone="good", title=f"{model or 'The model'} passes this test")


def view_of(finding: Finding) -> Any:
    target = finding.traits.view
    try:
        return resolve(target)()
    except (ImportError, AttributeError) as error:  # a plug-in's
        raise InputError(f"The view of '{finding.kind}' can't be loaded: {error}.") from error


def blocks_of(finding: Finding, subject: str | None = None, behind: Any = None) -> list[Block]:
    """The subject heads the verdict, and is the corpus unless it is given."""
    view = view_of(finding)
    blocks: list[Block] = [verdict_of(finding, subject), Notes(list(dict.fromkeys(finding.warnings)))]
    if finding.figures:
        blocks += view.blocks(finding)
        if behind is not None:
            blocks += view.examples(finding, behind)
    return without_empty(blocks)


def verdict_of(finding: Finding, subject: str | None = None) -> Verdict:
    subject = corpus_label(finding.source) if subject is None else subject
    title, tone = view_of(finding).title(finding, subject)
    headline = "" if finding.status in ("not_applicable", "failed") else finding.headline
    return Verdict(
        title=title,
        short_title=f"{subject}: {outcome_in_words(finding)}",
        tone=tone,
        headline=headline,
        details=finding.summary.removeprefix(headline).strip(),
        doubt=finding.withheld or "",
        scope=scope_lines([finding]) if finding.figures or finding.checked else [],
    )


def verdict_callout(finding: Finding, subject: str | None = None) -> str:
    return verdict_html(verdict_of(finding, subject))


def outcome_in_words(finding: Finding) -> str:
    if finding.only_asks:
        return f"{finding.verdict}, for you to judge"
    if finding.verdict in ("moderate", "strong") and finding.advice == "keep":
        return f"{finding.verdict}, but too rare to need a repair"
    if finding.only_describes:  # "ok" would read as a pass
        return finding.traits.unjudged
    return finding.outcome.replace("cannot", "can't").replace("_", " ")


def scope_lines(
    findings: Sequence[Finding], counted: Sequence[Finding] = (), name_of: Callable[[Finding], str] | None = None
) -> list[str]:
    """What findings on one corpus rest on. `counted` are those that the advice uses. Each line stands alone."""

    def whose(finding: Finding) -> str:
        return f" for {name_of(finding)}" if name_of and len(findings) > 1 else ""

    # Some findings count what they left out among their source's skipped records too.
    source = min((finding.source for finding in findings), key=lambda source: len(source.skipped))
    counted = counted or findings
    lines = [f"Checked{whose(finding)}: {finding.checked}." for finding in counted if finding.checked]
    if source.skipped:
        skipped = sum(source.skipped.values())
        lines.append(f"Skipped: {skipped:,} of {source.records:,} records ({counts(source.skipped)}).")
    for finding in counted:
        if left_out := {reason: count for reason, count in finding.left_out.items() if reason not in source.skipped}:
            lines.append(f"Left out{whose(finding)}: {counts(left_out)}.")
    if words := list(dict.fromkeys(word for finding in findings for word in finding.set_aside)):
        more = len(words) - _MOST_WORDS_LISTED
        listed = ", ".join(f"'{word}'" for word in words[:_MOST_WORDS_LISTED])
        lines.append(f"Set aside: {listed}, and {more:,} more." if more > 0 else f"Set aside: {listed}.")
    return lines
