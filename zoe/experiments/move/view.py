"""The scores of an evidence-moving test. Only what draws imports Plotly."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import cycle
from typing import Any

from zoe.comparison.cards import case_card
from zoe.comparison.colours import colours_of
from zoe.comparison.tables import captioned_table
from zoe.core.finding import Figure, Finding, first_sentence
from zoe.core.wording import corpus_label
from zoe.experiments.describe import Comparison, LaunchView
from zoe.experiments.move import MoveSpec
from zoe.experiments.move.finding import LEAST_CHANGE, comparison_finding, finding_on, score_moves
from zoe.experiments.move.paired import pairs_of, why_unpaired
from zoe.experiments.move.result import ModelResult, results_of
from zoe.experiments.move.slots import slot_in_words, slot_name
from zoe.experiments.move.tables import (
    DIFFERENCES,
    SLOT_DROPS,
    SLOT_SCORES,
    ChangeRow,
    DifferenceRow,
    change_table,
    difference_table,
    first_changes,
    gate_table,
    position_table,
    settings_of_move,
    verdict_in_words,
)
from zoe.experiments.servers import server_facts, without_idle_server
from zoe.methods import OUTSIDE
from zoe.perturb.move import at_positions
from zoe.render.blocks import Block, Chart, Examples, Table, Tone, Verdict, without_empty
from zoe.render.cards import Answer
from zoe.render.charts.parts import finish_columns, legend_name
from zoe.render.charts.style import SYMBOLS, Plot, blank_plot
from zoe.render.charts.text import as_hover
from zoe.render.html import callout
from zoe.render.views import ChangedInputView, View, scope_lines
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of

GATES = (
    "Each model on its own. It fails the gate on a moderate or strong dependence, in its score or in the facts that "
    "it takes from the evidence."
)
CHANGED = (
    "Each later model minus the first. A worst position is found on one half of the questions and scored on the other, "
    f"so it need not be the lowest above. An answer is fixed or broken if its score moves by {LEAST_CHANGE} or more."
)
_CHANGES_LISTED = 3  # of each kind, in a table
_CHANGES_SHOWN = 2  # with their documents


def scores_by_position(finding: Finding) -> Plot:
    """One line a model, with its interval as a band. A point's `customdata` is its position."""
    figure, colours = blank_plot(), model_colours(finding)
    slots = dict.fromkeys(row["position"] for row in SLOT_SCORES.rows(finding))
    names, places = [slot_name(slot, settings_of_move(finding)["position"]) for slot in slots], list(range(len(slots)))
    for (model, colour), symbol in zip(colours.items(), cycle(SYMBOLS)):
        rows = [row for row in SLOT_SCORES.rows(finding) if row["model"] == model]
        if all(row["low"] is not None for row in rows):
            edge = [row["high"] for row in rows] + [row["low"] for row in reversed(rows)]
            band = {"fill": "toself", "fillcolor": colour, "opacity": 0.15, "mode": "none", "hoverinfo": "skip"}
            figure.add_scatter(x=places + places[::-1], y=edge, showlegend=False, **band)
        figure.add_scatter(
            name=legend_name(model),
            x=places,
            y=[row["value"] for row in rows],
            customdata=[str(row["position"]) for row in rows],
            hovertext=[
                as_hover(f"{model} at {name}: {Figure.of(row).score()}") for name, row in zip(names, rows, strict=False)
            ],
            hoverinfo="text",
            mode="lines+markers",
            marker={"size": 10, "symbol": symbol},
            line={"color": colour},
            showlegend=True,
        )
    figure.update_xaxes(title=f"Where the evidence was put: {rule_of(finding).axis_title.lower()}")
    figure.update_yaxes(title=settings_of_move(finding)["metric"], rangemode="tozero")
    return finish_columns(figure, names, height=350)


def model_colours(finding: Finding) -> dict[str, str]:
    return colours_of({row["model"]: row["method"] for row in SLOT_DROPS.rows(finding)})


def changed_card(finding: Finding, row: ChangeRow, results: Sequence[ModelResult]) -> str:
    """The example as the two models saw it, with both answers."""
    baseline, model = results[0], next(result for result in results if result.name == row["model"])
    spec, colours, answers = model.spec, model_colours(finding), []
    for result, score in ((baseline, row["baseline_score"]), (model, row["score"])):
        answer = result.answers[result.places[row["id"]]][spec.positions.index(row["position"])]
        note = f"{main_metric(spec.settings)[1].short} {score:.2f}"
        answers.append(Answer(result.name, colours[result.name], answer.prediction, note, answer.unit))
    moved = at_positions(model.examples[model.places[row["id"]]], spec.position, [row["position"]])[0]
    place = slot_in_words(row["position"], spec.position, spec.unit)
    caption = f"{row['change'].capitalize()}: {row['id']}, with its evidence at {place}"
    return case_card(moved, spec.unit, caption, answers)


def paired_verdict(row: DifferenceRow) -> Verdict:
    title, tone = _paired_title(row)
    headline = first_sentence(row["summary"])
    details = row["summary"].removeprefix(headline).strip()
    doubt = row["withheld"] or ""
    return Verdict(title=title, short_title=title, tone=tone, headline=headline, details=details, doubt=doubt, scope=())


def _paired_title(row: DifferenceRow) -> tuple[str, Tone]:
    title = f"{row['model']} against {row['baseline']}: {verdict_in_words(row['verdict'], row['withheld'])}"
    if row["verdict"] == "worse":
        return title, "bad"
    if row["worst_verdict"] == "worse":
        return f"{title} over all positions, worse at the worst", "warning"
    return title, "good" if row["verdict"] == "better" and not row["withheld"] else "neutral"


def _score_blocks(finding: Finding) -> Iterable[Block]:
    yield Chart("Scores with the evidence at each position", partial(scores_by_position, finding))
    yield Table(settings_of_move(finding)["metric"], position_table(finding))
    if differences := DIFFERENCES.rows(finding):
        yield Table(GATES, gate_table(SLOT_DROPS.rows(finding)))
        yield Table(CHANGED, difference_table(differences))
        title = f"Some answers that changed from {differences[-1]['baseline']} to {differences[-1]['model']}"
        yield Table(title, change_table(finding, first_changes(finding, _CHANGES_LISTED)))


def _conclusion_of_pair(finding: Finding, row: DifferenceRow) -> str:
    """A gain alone is no fix: the model may be better where it was good already."""
    verdict = paired_verdict(row)
    title, tone = verdict.title, verdict.tone
    if tone == "good":
        gate = next(drop["gate"] for drop in SLOT_DROPS.rows(finding) if drop["model"] == row["model"])
        title = f"Prefer {row['model']} to {row['baseline']}"
        if gate != "pass":
            rest = "still depends on position" if gate == "fail" else "may still depend on position"
            title, tone = f"{row['model']} beats {row['baseline']}, but {rest}", "warning"
    return callout(verdict.doubt, tone=tone, title=title, headline=verdict.headline)


class MoveView(ChangedInputView):
    noun = "dependence on position"
    cause = "where the evidence stands"

    def blocks(self, finding: Finding) -> Iterable[Block]:
        yield from map(paired_verdict, DIFFERENCES.rows(finding))
        yield from _score_blocks(finding)

    def examples(self, finding: Finding, behind: Sequence[Run]) -> Iterable[Block]:
        if changes := first_changes(finding, _CHANGES_SHOWN):
            results = results_of(behind)
            yield Examples([changed_card(finding, row, results) for row in changes])

    def models(self, finding: Finding) -> str:
        return f"{', '.join(settings_of_move(finding)['models'])}, with the evidence moved"

    def methods(self, finding: Finding) -> Iterable[str]:
        return [row["method"] for row in SLOT_DROPS.rows(finding)]

    def conclusions(self, findings: Sequence[Finding]) -> list[str]:
        """With several models, the paired ones come first, and the test's own says whose it is."""
        callouts = []
        for finding in findings:
            rows = DIFFERENCES.rows(finding)
            callouts += [_conclusion_of_pair(finding, row) for row in rows]
            callouts.append(self.conclusion(finding, rows[-1]["model"] if rows else None))
        return callouts


class PairView(View):
    """Of one model against another."""

    def title(self, finding: Finding, subject: str) -> tuple[str, Tone]:
        return _paired_title(DIFFERENCES.rows(finding)[0])

    def blocks(self, finding: Finding) -> Iterable[Block]:
        return _score_blocks(finding)

    def other_harms(self, finding: Finding) -> list[str]:
        (row,) = DIFFERENCES.rows(finding)
        is_hidden = row["worst_verdict"] == "worse" and row["verdict"] != "worse"
        return [f"{row['model']} is worse at its worst position."] if is_hidden else []


class MoveLaunchView(LaunchView):
    def finding(self, runs: Sequence[Run]) -> Finding:
        return score_moves(runs)

    def label(self, run: Run) -> str:
        return run.spec_of(MoveSpec).model_name

    def facts(self, run: Run) -> dict[str, str]:
        spec = run.spec_of(MoveSpec)
        model = f"that of run {spec.run}" if spec.run else str(spec.settings.model)
        return {
            "Model": "another, whose answers were scored" if spec.method == OUTSIDE else model,
            **server_facts(spec.settings),
            "Examples": f"{spec.settings.test_size} at {len(spec.positions)} positions ({spec.position})",
        }

    def used_settings(self, run: Run) -> dict[str, Any]:
        """How another model was made and asked is unknown, so the defaults that its run holds would mislead."""
        spec = run.spec_of(MoveSpec)
        if spec.method == OUTSIDE:
            return spec.settings.model_dump(include={"task", "metric", "test_size", "split_seed"})
        return without_idle_server(super().used_settings(run))

    def are_comparable(self, first: Run, run: Run) -> bool:
        return isinstance(run.about, MoveSpec) and why_unpaired(first, run) is None

    def comparison(self, runs: Sequence[Run]) -> Comparison:
        results = results_of(runs)
        pairs = pairs_of(results)
        joint, findings = finding_on(results, pairs), list(map(comparison_finding, pairs))
        heading = f"{corpus_label(joint.source)}: {settings_of_move(joint)['metric']}, with 95% intervals"
        verdicts = map(paired_verdict, DIFFERENCES.rows(joint))
        notes = [*scope_lines([joint]), *dict.fromkeys(note for finding in findings for note in finding.warnings)]
        return Comparison(
            findings,
            heading,
            lambda: without_empty([*_score_blocks(joint), *verdicts]),
            notes,
            partial(_model_table, joint, " ".join([f"{heading}.", *notes])),
        )


def _model_table(finding: Finding, caption: str, suffix: str) -> bytes:
    """Each model's gate and its differences from the first."""
    first, *later = gate_table(SLOT_DROPS.rows(finding))
    differences = difference_table(DIFFERENCES.rows(finding))
    for row, difference in zip(differences, DIFFERENCES.rows(finding), strict=True):
        row["In doubt"] = difference["withheld"] or ""
    rows = [first | {name: "" for name in differences[0] if name not in first}]
    rows += [gate | difference for gate, difference in zip(later, differences, strict=True)]
    return captioned_table(rows, caption, suffix)
