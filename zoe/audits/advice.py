"""What to do about a corpus, from its audits' verdicts: keep it, repair it, or also collect more."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.audits import AUDITS
from zoe.audits.lexical import tied_to_guideline
from zoe.finding import Figure, Finding

HEADLINES = {
    "keep": "Keep the data",
    "repair": "Repair the data",
    "collect": "Repair the data, and collect more",
    None: "The data cannot tell",
}
_REMEDIES = {
    "lexical": "Replies repeat the assistant's '{word}'. Vary it in the data or, if it names the topic, dismiss it.",
    "order": "Goals come in a fixed order. If your users may take another, test your model on the rare orders.",
    "position": "Answers sit in predictable places, which a model can learn. Move them about, or train with a remedy.",
    "artifacts": "Cues give the label away. Dismiss the fair ones; rewrite the other examples, or score without them.",
    "priming": "People answer with the word that they are prompted with. Vary that word in the guideline.",
}
_TIED_REMEDIES = {
    "lexical": "The guideline's '{word}' passes into the replies. Vary it in the data, and test your model without it.",
    "order": "Dialogues follow their guideline's order of goals. Counterbalance it, and test on the rare orders.",
}


@dataclass(frozen=True)
class Advice:
    action: str | None  # keep, repair or collect; None where no audit reached a verdict
    reasons: list[str]
    dialogues_needed: Figure | None = None

    @property
    def headline(self) -> str:
        return HEADLINES[self.action]


def advise(findings: Sequence[Finding]) -> Advice:
    action = next(
        (one for one in ("collect", "repair", "keep") if any(one == found.advice for found in findings)), None
    )
    reasons = [_remedy(finding) for finding in findings if finding.advice in ("collect", "repair")]
    if action == "keep":
        passed = ", ".join(_name(finding) for finding in findings if finding.advice)
        reasons.append(f"No bias that matters was found by: {passed}.")
    needs = [finding.figures["dialogues_needed"] for finding in findings if finding.advice == "collect"]
    needed = max(needs, key=lambda figure: figure.value or 0, default=None)
    if needed:
        reasons.append(
            f"About {_rounded(needed.value)} more dialogues without the bias ({_rounded(needed.low)} to "
            f"{_rounded(needed.high)}) would make it negligible beside these {needed.n:,}. Revise the guideline first."
        )
    for status, outcome in (("too_little_data", "had too little data"), ("failed", "failed")):
        if names := [_name(finding) for finding in findings if finding.status == status]:
            reasons.append(f"This is no all-clear for what {outcome}: {', '.join(names)}.")
    return Advice(action, reasons or ["No audit applies to this corpus. Each says why."], needed)


def word_to_vary(finding: Finding) -> str | None:
    """The word that a lexical or an artifacts finding points to."""
    if finding.kind == "artifacts":
        cues = (row["token"] for row in finding.tables.get("tokens", ()) if row["significant"])
        return next((token for token in cues if " " not in token), None)
    tied = tied_to_guideline(finding.tables.get("primed_words", ()))
    return tied["word"] if tied else finding.settings.get("word")


def _remedy(finding: Finding) -> str:
    remedy = _TIED_REMEDIES[finding.kind] if finding.advice == "collect" else _REMEDIES[finding.kind]
    return remedy.format(word=word_to_vary(finding))


def _name(finding: Finding) -> str:
    return AUDITS[finding.kind].label.lower()


def _rounded(count: float | None) -> str:
    return f"{float(f'{count or 0:.2g}'):,.0f}"


def doubts(findings: Sequence[Finding]) -> list[str]:
    """Why these findings are no all-clear, whatever their verdicts."""
    applied = [finding for finding in findings if finding.status != "not_applicable"] or findings
    return [finding.withheld or finding.summary for finding in applied if finding.withheld or not finding.verdict]
