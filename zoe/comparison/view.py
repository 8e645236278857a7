"""A scored run, a comparison, and several runs on one test set, as blocks. Only what draws imports Plotly."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from zoe.comparison import compared, scored
from zoe.comparison.arms import Arm
from zoe.comparison.cards import case_card
from zoe.comparison.cases import select_cases
from zoe.comparison.charts import differences_by_position, gain_bars, score_panels, scores_together, sweep_lines
from zoe.comparison.choices import choice_blocks
from zoe.comparison.colours import arm_colours, colours_of
from zoe.comparison.conclusions import best_first, remedy_callouts
from zoe.comparison.judging import CANNOT_TELL, non_biased_in_words, overall_in_words, rules_out_a_cost, wins_overall
from zoe.comparison.scores import metric_label
from zoe.comparison.sweeps import gain_shares, reading_of_gain, sweep_rows
from zoe.comparison.tables import (
    caveats_of,
    difference_table,
    position_table,
    reading_of_gaps,
    readings,
    right_unit_table,
    score_table,
)
from zoe.core.finding import Finding
from zoe.methods.sweep import sweep_axes
from zoe.render.blocks import Block, Chart, Examples, Notes, Table, Tone, figures_table, without_empty
from zoe.render.cards import Answer
from zoe.render.charts.style import Plot
from zoe.render.views import ModelView, verdict_of
from zoe.store.spec import parse_settings
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of, rule_of_run

_MOST_REASONS = 4  # so that the report's first page stays one page


class RunView(ModelView):
    def blocks(self, finding: Finding) -> Iterable[Block]:
        yield Chart(f"Scores by {rule_of(finding).words.position}", partial(_lone_panel, finding))
        yield replace(figures_table(finding.figures), title=f"The scores are in {_metric_of(finding)}.")


class ComparisonView(ModelView):
    def title(self, finding: Finding, subject: str) -> tuple[str, Tone]:
        """The verdict is on the non-biased examples, so a loss overall must not hide behind it."""
        verdict, overall = finding.verdict, compared(finding)["overall_verdict"]
        title = overall_in_words(finding)
        if overall:
            title = f"{non_biased_in_words(finding)} where the bias doesn't help, {title} overall"
        tone: Tone = "neutral"
        if "worse" in (verdict, overall):
            tone = "bad" if verdict == "worse" else "warning"
        elif finding.withheld:
            in_part = "better overall, but in doubt where the bias doesn't help"
            title = in_part if wins_overall(finding) else CANNOT_TELL
        elif verdict == "better":
            tone = "good" if rules_out_a_cost(finding.figures["overall_difference"]) else "neutral"
        return f"{self.models(finding)}: {title}", tone

    def blocks(self, finding: Finding) -> Iterable[Block]:
        metric, position = compared(finding)["metric"], rule_of(finding).words.position
        title = f"The difference in {metric}, by {position}. The biased examples are shaded."
        yield Chart(title, partial(differences_by_position, finding))
        yield Table(f"The differences are in {metric}.", difference_table([finding]))

    def models(self, finding: Finding) -> str:
        return f"{compared(finding)['run_label']} against {compared(finding)['baseline_label']}"

    def methods(self, finding: Finding) -> Iterable[str]:
        return compared(finding)["method"], compared(finding)["baseline_method"]

    def other_harms(self, finding: Finding) -> list[str]:
        is_hidden = finding.settings["overall_verdict"] == "worse" and finding.verdict != "worse"
        return [f"{finding.settings['run_label']} is worse overall."] if is_hidden else []

    def conclusions(self, findings: Sequence[Finding]) -> list[str]:
        return remedy_callouts(findings)

    def reasons(self, findings: Sequence[Finding]) -> list[str]:
        return [finding.summary for finding in best_first(findings)[:_MOST_REASONS]]


def blocks_of_arms(arms: Sequence[Arm], scores: Sequence[Finding], comparisons: Sequence[Finding]) -> list[Block]:
    """The first arm is the baseline, as in `zoe compare`."""
    verdicts = list(map(verdict_of, comparisons)) or [verdict_of(scores[0], arms[0].name)]
    return without_empty(
        [
            *verdicts,
            Notes(caveats_of(comparisons or scores)),
            *_charts(arms, scores),
            *table_blocks(arms, scores, comparisons),
            Examples(_gain_and_loss(arms)),
        ]
    )


def table_blocks(arms: Sequence[Arm], scores: Sequence[Finding], comparisons: Sequence[Finding]) -> list[Block]:
    moving = rule_of_run(arms[0].run.spec).words.moving
    where = f", on copies of the test set with {moving} moved" if arms[0].on_copies else ""
    in_metric = f"The differences are in {metric_label(arms[0].run)}."
    return without_empty(
        [
            Table(f"{metric_label(arms[0].run)}{where}. {reading_of_gaps(arms)}", score_table(arms, scores)),
            Table(" ".join([in_metric, *readings(arms, comparisons)]), difference_table(comparisons)),
            Table("", right_unit_table(arms, scores)),
            *(block for arm in arms for run in arm.runs for block in choice_blocks(run, names_seed=len(arm.runs) > 1)),
        ]
    )


def position_block(arms: Sequence[Arm], scores: Sequence[Finding]) -> Table:
    """What the charts show, for where none can be drawn."""
    gains = gain_shares(arms)
    return Table(reading_of_gain(gains) if gains else "", position_table(arms, scores, gains))


def sweep_charts(arms: Sequence[Arm], scores: Sequence[Finding]) -> dict[str, Chart]:
    """By the swept setting."""
    charts = {}
    for setting, axis in sweep_axes().items():
        if rows := sweep_rows(arms, scores, setting):
            draw = partial(sweep_lines, rows, axis, metric_label(arms[0].run), logarithmic=setting == "train_size")
            charts[setting] = Chart(f"Sweep: {axis.lower()}", draw)
    return charts


def _metric_of(scores: Finding) -> str:
    return main_metric(parse_settings({name: scores.settings[name] for name in ("task", "metric")}))[1].label


def _lone_panel(finding: Finding) -> Plot:
    return score_panels({"": finding}, _metric_of(finding), colours_of({"": scored(finding)["method"]}))[""]


def _charts(arms: Sequence[Arm], scores: Sequence[Finding]) -> Iterable[Chart]:
    metric, colours = metric_label(arms[0].run), arm_colours(arms)
    panels = {arm.name: finding for arm, finding in zip(arms, scores, strict=True)}
    title = f"Scores by {rule_of(scores[0]).words.position}. The biased examples are shaded."
    yield Chart(title, partial(scores_together, panels, metric, colours))
    if len(arms) > 1:
        figures = score_panels(panels, metric, colours)  # together, since they share a scale
        for name in figures:
            yield Chart(name, partial(figures.__getitem__, name))
    yield from sweep_charts(arms, scores).values()
    if gains := gain_shares(arms):
        yield Chart("Where FT's gain comes from", partial(gain_bars, gains, rule_of_run(arms[0].run.spec).axis_title))


def _gain_and_loss(arms: Sequence[Arm]) -> list[str]:
    """The last method's largest gain over the first, and its largest loss."""
    cases, metric = {arm.run: arm.cases[0] for arm in arms}, main_metric(arms[0].run.spec.settings)[1].short
    ranked = select_cases(cases, arms[-1].run, arms[0].run, positions=(), search="", order="gain")
    if not ranked:
        return []
    colours = arm_colours(arms)
    return [
        case_card(
            answers[arms[0].run].example,
            arms[0].run.spec.unit,
            f"{arms[-1].name}'s {which} change against {arms[0].name}" if len(arms) > 1 else "",
            [
                Answer(arm.name, colours[arm.name], case.prediction, case.note(metric), case.unit)
                for arm in arms
                if arm.run in answers
                for case in [answers[arm.run]]
            ],
        )
        for which, answers in (("best", ranked[0]), ("worst", ranked[-1]))
    ]
