"""A run's test examples with its answers, and those of several runs filtered, searched and sorted."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.perturb.copies import TEST_COPIES
from zoe.store.run import Run
from zoe.tasks import main_metric
from zoe.tasks.position import rule_of_run
from zoe.tasks.task import PredictionRow

Order = Literal["gain", "loss", "position"]

# Why an example stays out of a verdict.
CUT = "evidence cut by the input limit"
PROMPT_CUT = "prompt cut by the input limit"
MISSING = "missing or blank prediction"


@dataclass(frozen=True)
class Case:
    """One test example with one run's answer."""

    example: GroundedExample
    position: int
    prediction: str
    unit: int | None  # where the answer came from
    score: float
    scores: dict[str, float]
    left_out: str | None  # of verdicts
    is_scored: bool  # it counts in the run's own scores

    def note(self, metric: str) -> str:
        return f"not judged: {self.left_out}" if self.left_out else f"{metric} {self.score:.2f}"


def has_moved_copies(run: Run) -> bool:
    """Of its test set, which had too few non-biased examples for a verdict."""
    return run.has_records(TEST_COPIES)


def cases_of(run: Run, *, on_copies: bool = False) -> list[Case]:
    """In the order of their ids, so that the cases of comparable runs pair up."""
    run.require_done()
    rule, metric = rule_of_run(run.spec), main_metric(run.spec.settings)[0]
    rows = {row["id"]: row for row in run.rows("moved-predictions" if on_copies else "predictions")}
    examples = sorted(run.examples(TEST_COPIES if on_copies else "test"), key=lambda example: example.id)
    if rows.keys() != {example.id for example in examples}:
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test set.")

    def case_of(example: GroundedExample, row: PredictionRow) -> Case:
        return Case(
            example=example,
            position=rule.of(example),
            prediction=row["prediction"],
            unit=row["unit"],
            score=row["scores"][metric],
            scores=row["scores"],
            left_out=_why_left_out(row, rule.words.cut, is_uploaded=run.kind.is_uploaded),
            is_scored=not (row.get("evidence_cut") or row.get("missing")),
        )

    return [case_of(example, rows[example.id]) for example in examples]


def _why_left_out(row: PredictionRow, needed: str, *, is_uploaded: bool) -> str | None:
    """In a file, a blank is as likely a call that failed. From a model that ZOE ran, it is the answer."""
    if row.get("evidence_cut"):
        return PROMPT_CUT if needed == "prompt" else CUT
    return MISSING if row.get("missing") or (is_uploaded and not row["prediction"]) else None


def select_cases(
    cases: Mapping[Run, Sequence[Case]],
    run: Run,
    baseline: Run,
    *,
    positions: Collection[str],
    search: str,
    order: Order,
) -> list[dict[Run, Case]]:
    """Each matching example, with the runs' answers to it. `positions` are chart labels; none means all."""
    rule, wanted = rule_of_run(run.spec), search.strip().casefold()

    def matches(answers: Mapping[Run, Case]) -> bool:
        example = answers[run].example
        texts = [example.id, example.passage, example.question, example.document, *example.references]
        texts += [case.prediction for case in answers.values()]
        at_position = not positions or rule.bin_label(rule.bin_of(answers[run].position)) in positions
        return at_position and any(wanted in text.casefold() for text in texts)

    def rank(answers: Mapping[Run, Case]) -> float:
        is_judged = not (answers[run].left_out or answers[baseline].left_out)
        gain = answers[run].score - answers[baseline].score if is_judged else 0
        return {"gain": -gain, "loss": gain, "position": answers[run].position}[order]

    by_id: dict[str, dict[Run, Case]] = {}
    for answering, its_cases in cases.items():
        for case in its_cases:
            by_id.setdefault(case.example.id, {})[answering] = case
    paired = (answers for answers in by_id.values() if run in answers and baseline in answers)
    return sorted(filter(matches, paired), key=rank)
