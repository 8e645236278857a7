"""The blocks of a rotation's or a swap's Finding. Only what draws imports Plotly."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from zoe.core.finding import Finding, first_sentence
from zoe.experiments.reorder.cards import choices_card
from zoe.experiments.reorder.charts import accuracy_chart, picks_chart, remedied_accuracy_chart
from zoe.experiments.reorder.result import order_results
from zoe.experiments.reorder.tables import (
    MODELS,
    OrderModelRow,
    asked_in,
    is_scored,
    models_table,
    positions_table,
    remedies_table,
    subjects_table,
)
from zoe.render.blocks import Block, Chart, Examples, Table, Verdict
from zoe.render.html import callout
from zoe.render.views import ChangedInputView
from zoe.store.run import Run

ON_REMEDIES = (
    "The spread is the best position's score minus the worst's. Averaging has none by its nature. "
    "Changes are from the plain model."
)
_SHOWN = 3
_SUBJECTS_SHOWN = 20


def advice_block(row: OrderModelRow) -> Verdict:
    title, headline = f"Remedies for {row['model']}", first_sentence(row["advice"])
    return Verdict(
        title=title,
        short_title=title,
        tone="good" if row["advised"] else "neutral",
        headline=headline,
        details=row["advice"].removeprefix(headline).strip(),
        doubt="",
        scope=(),
    )


class ReorderView(ChangedInputView):
    noun = "dependence on position"

    def blocks(self, finding: Finding) -> Iterable[Block]:
        score, has_scores = asked_in(finding).score.capitalize(), is_scored(finding)
        yield Table("With 95% intervals", models_table(finding))
        if has_scores:
            yield Chart(f"{score} with the right one at each position", partial(accuracy_chart, finding))
        yield Chart("How often each position is picked", partial(picks_chart, finding))
        yield Table("", positions_table(finding))
        yield Table("By subject", subjects_table(finding), shown=_SUBJECTS_SHOWN)
        if has_scores:
            yield Chart(f"{score} with each remedy", partial(remedied_accuracy_chart, finding))
        for row in MODELS.rows(finding):
            yield advice_block(row)
            yield Table(ON_REMEDIES if has_scores else "", remedies_table(finding, row["model"]))

    def examples(self, finding: Finding, behind: Sequence[Run]) -> Iterable[Block]:
        (result,) = order_results(behind[-1:])
        changed = [row for row in result.choices.complete.rows if not row.is_consistent]
        yield Examples([choices_card(result, row) for row in changed[:_SHOWN]])

    def examples_tested(self, finding: Finding) -> int:
        """Some figures count each order."""
        return int(finding.settings["records"])

    def methods(self, finding: Finding) -> Iterable[str]:
        return [row["method"] for row in MODELS.rows(finding)]

    def conclusions(self, findings: Sequence[Finding]) -> list[str]:
        callouts = []
        for finding in findings:
            for row in MODELS.rows(finding):
                its_own = replace(finding, verdict=row["verdict"], withheld=row["withheld"])
                callouts.append(self.conclusion(its_own, row["model"]))
                if row["advised"]:
                    callouts.append(callout(row["advice"], title="A remedy without training"))
        return callouts


class RotationView(ReorderView):
    cause = "the order of the options"

    def models(self, finding: Finding) -> str:
        return f"{', '.join(finding.settings['models'])}, with the options rotated"


class SwapView(ReorderView):
    cause = "which response is shown first"

    def models(self, finding: Finding) -> str:
        return f"{', '.join(finding.settings['models'])}, with the responses swapped"
