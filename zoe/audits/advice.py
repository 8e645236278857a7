"""What to do about a corpus, from its audits' verdicts: keep it, repair it, or also collect more."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.audits.lexical import tied_to_guideline
from zoe.audits.scope import audit_name, doubts, is_optional, not_checked, not_run, scope_of
from zoe.errors import InputError
from zoe.finding import Figure, Finding
from zoe.tasks.places import place_named
from zoe.tasks.position import rule_of

_HEADLINES = {"keep": "Keep the data", "repair": "Repair the data", "collect": "Repair the data, and collect more"}
_REMEDIES = {
    "lexical": "Replies repeat the assistant's '{word}'. Vary it in the data, and test your model without it.",
    "order": "Goals come in a fixed order. If your users may take another, test your model on the rare orders.",
    "position": "Answers are too often {place}, which a model can learn. Move them about, or train with a remedy.",
    "artifacts": "Cues give the label away. Dismiss the fair ones; rewrite the other examples, or score without them.",
    "priming": "People answer with the word that they are prompted with. Vary that word in the guideline.",
}
_TIED_REMEDIES = {
    "lexical": "The guideline's '{word}' passes into the replies. Vary it in the data, and test your model without it.",
    "order": "Dialogues follow their guideline's order of goals. Counterbalance it, and test on the rare orders.",
}
_FOR_A_REVERSED_ORDER = (
    "Dialogues take their goals in the reverse of the listed order. Check that the orders are given the right way "
    "round. Then counterbalance them, and test on the rare orders."
)


@dataclass(frozen=True)
class Advice:
    action: str | None  # keep, repair or collect; None where the findings ground none of them
    headline: str
    why: list[str]
    scope: list[str]  # what was checked, skipped and set aside
    dialogues_needed: Figure | None = None

    @property
    def reasons(self) -> list[str]:
        return self.why + self.scope


def advise(findings: Sequence[Finding]) -> Advice:
    if not findings:
        raise InputError("An advice needs findings, such as those of the audit 'all'.")
    advised, unjudged = {finding.advice for finding in findings}, doubts(findings)
    scope = scope_of(findings) + not_checked(findings)
    if advised & {"repair", "collect"}:
        action = "collect" if "collect" in advised else "repair"
        why = [_remedy(finding) for finding in findings if finding.advice in ("collect", "repair")]
        needs = [finding.figures["dialogues_needed"] for finding in findings if finding.advice == "collect"]
        if needed := max(needs, key=lambda figure: figure.value or 0, default=None):
            why.append(_dilution(needed))
        return Advice(action, _HEADLINES[action], why, _open_points(findings) + scope, needed)
    if "keep" in advised and not unjudged:
        passed = ", ".join(audit_name(finding) for finding in findings if finding.advice)
        headline = f"No repair is needed for {passed}" if not_run(findings) else _HEADLINES["keep"]
        return Advice("keep", headline, [f"No bias that matters was found by: {passed}."], scope)
    if all(finding.status == "not_applicable" for finding in findings):
        return Advice(None, "No audit fits this data", unjudged, scope)
    asks = any(finding.verdict in ("moderate", "strong") for finding in findings)
    return Advice(None, "Look before you decide" if asks else "Can't tell yet", unjudged, scope)


def _open_points(findings: Sequence[Finding]) -> list[str]:
    """Beside a repair, what the other audits could not judge."""
    return [
        f"No all-clear for {audit_name(finding)}. {finding.withheld or finding.summary}"
        for finding in findings
        if finding.advice is None and finding.status != "not_applicable" and not is_optional(finding)
    ]


def _dilution(needed: Figure) -> str:
    return (
        f"About {_rounded(needed.value)} more dialogues without the bias ({_rounded(needed.low)} to "
        f"{_rounded(needed.high)}) would make it negligible beside these {needed.n:,}. Revise the guideline first."
    )


def word_to_vary(finding: Finding) -> str | None:
    """The word that a lexical or an artifacts finding points to."""
    if finding.kind == "artifacts":
        cues = (row["token"] for row in finding.tables.get("tokens", ()) if row["significant"])
        return next((token for token in cues if token.isalpha()), None)
    tied = tied_to_guideline(finding.tables.get("primed_words", ()))
    return tied["word"] if tied else finding.settings.get("word")


def _remedy(finding: Finding) -> str:
    if finding.settings.get("reversed"):
        return _FOR_A_REVERSED_ORDER
    remedy = _TIED_REMEDIES[finding.kind] if finding.advice == "collect" else _REMEDIES[finding.kind]
    if place := finding.settings.get("first_turn_place"):
        return remedy.format(place=f"{place_named(place).in_words(finding.settings['unit'])} when a dialogue opens")
    if finding.kind == "position":
        return remedy.format(place=rule_of(finding).biased_in_words)
    return remedy.format(word=word_to_vary(finding))


def _rounded(count: float | None) -> str:
    return f"{float(f'{count or 0:.2g}'):,.0f}"
