"""Runs on one test set: their scores, paired differences, cases and sweeps."""

from typing import TypedDict, cast

from zoe.core.finding import FigureRow, Finding, FindingKind, TableOf

FINDING_KINDS = {
    "run": FindingKind(view="zoe.comparison.view:RunView"),
    "comparison": FindingKind(view="zoe.comparison.view:ComparisonView"),
}


class ScoreSettings(TypedDict):
    """Of a Finding of kind `run`, which holds the run's own settings too."""

    run: str
    runs: list[str]  # one for each seed
    run_label: str
    method: str
    on_copies: bool  # its figures are of moved copies of the test set
    choices: list[str]  # why each seed's run chose as it did, if it chose


class ComparisonSettings(ScoreSettings):
    baseline: str
    baseline_runs: list[str]
    baseline_label: str
    baseline_method: str
    metric: str
    comparisons: int  # that gains are corrected for
    overall_verdict: str | None
    one_seed: bool
    dev_score: float | None
    dev_rule: str | None  # equal where two dev scores can be compared
    is_advisable: bool  # it is a way to train, and dev data prefers no other setting of it


class PositionRow(FigureRow):
    label: str
    position: int


class AnswerPositionRow(TypedDict):
    position: int | None  # None for the answers that can't be located
    label: str
    answers: int
    true: int


class GainRow(PositionRow):
    is_biased: bool
    share_of_examples: float


class SweepRow(FigureRow):
    series: str
    method: str
    at: float | None  # None where the method doesn't depend on the setting


POOLED_POSITIONS = TableOf[PositionRow]("by_pooled_position")
ANSWER_POSITIONS = TableOf[AnswerPositionRow]("answer_positions")


def scored(finding: Finding) -> ScoreSettings:
    return cast(ScoreSettings, finding.settings)


def compared(finding: Finding) -> ComparisonSettings:
    return cast(ComparisonSettings, finding.settings)
