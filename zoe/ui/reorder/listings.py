"""The lists of questions behind a result: those whose answer changed, those behind each bar, and those with gaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from zoe.core.finding import Finding
from zoe.experiments.reorder.choices import PickedQuestion
from zoe.experiments.reorder.replies import has_answer
from zoe.experiments.reorder.result import OrderResult
from zoe.experiments.reorder.tables import BY_POSITION, AtPositionRow

ACCURACY, PICKS = "accuracy", "picks"  # the charts, whose names start those of their bars' lists


@dataclass(frozen=True)
class QuestionList:
    words: str
    cases: Sequence[tuple[OrderResult, PickedQuestion]]

    @property
    def label(self) -> str:
        return f"{self.words}: {len(self.cases):,}"


def question_lists(models: Sequence[OrderResult], finding: Finding) -> dict[str, QuestionList]:
    """The first has all that changed, with the models' answers to one question together."""
    changed = {model.name: [row for row in model.choices.complete.rows if not row.is_consistent] for model in models}
    cases = sorted(
        ((model, row) for model in models for row in changed[model.name]), key=lambda case: case[1].question.row
    )
    lists = {"changed": QuestionList("All answers that changed with the order", cases)}
    for number, model in enumerate(models):
        if len(models) > 1:
            lists[f"changed {number}"] = _of(model, "changed with the order", changed[model.name])
        lists |= {f"{name} {number}": found for name, found in _gaps(model).items() if found.cases}
    for model in models:
        bars = {name: bar for name, bar in BY_POSITION.named(finding).items() if bar["model"] == model.name}
        scores = [bar["value"] for bar in bars.values() if bar["value"] is not None]
        for name, bar in bars.items() if scores else ():
            is_high = bar["value"] is not None and bar["value"] > fmean(scores)
            lists[f"{ACCURACY} {name}"] = _scored_at(model, bar, changed[model.name], is_high=is_high)
        for name, bar in bars.items():
            lists[f"{PICKS} {name}"] = _picked_at(model, bar, changed[model.name])
    return lists


def _scored_at(
    model: OrderResult, bar: AtPositionRow, changed: Sequence[PickedQuestion], *, is_high: bool
) -> QuestionList:
    """What makes a high bar high is what is right there, and what makes a low one low is what is wrong there."""

    def lead(row: PickedQuestion) -> float:
        answer = row.question.answer
        if answer is None:
            return 0
        places = [order.index(answer) for order in row.question.orders]
        there = [credit for place, credit in zip(places, row.credits, strict=True) if place == bar["position"]]
        return fmean(there) - fmean(row.credits) if there else 0

    sign = 1 if is_high else -1
    rows = sorted((row for row in changed if sign * lead(row) > 0), key=lambda row: -sign * lead(row))
    words = f"{'right' if is_high else 'wrong'} with the right one {_at(bar)}, but not in every order"
    return _of(model, words, rows)


def _picked_at(model: OrderResult, bar: AtPositionRow, changed: Sequence[PickedQuestion]) -> QuestionList:
    """Those for which it did so most often come first."""
    rows = [row for row in changed if bar["position"] in row.places]
    rows.sort(key=lambda row: -row.places.count(bar["position"]))
    return _of(model, f"changed, and picked the one {_at(bar)}", rows)


def _at(bar: AtPositionRow) -> str:
    return f"at {bar['label']}" if bar["label"].isupper() else bar["label"]


def _gaps(model: OrderResult) -> dict[str, QuestionList]:
    unread, failed = [], []
    for row in model.choices.rows:
        replies = model.replies.replies[row.question.id]
        missed = [reply for reply, pick in zip(replies, row.picks, strict=True) if pick is None]
        if any(map(has_answer, missed)):
            unread.append(row)
        if not all(map(has_answer, missed)):
            failed.append(row)
    return {
        "unread": _of(model, "with a reply that can't be read", unread),
        "failed": _of(model, "with a call that gave no answer", failed),
    }


def _of(model: OrderResult, words: str, rows: Sequence[PickedQuestion]) -> QuestionList:
    return QuestionList(f"{model.name}, {words}", [(model, row) for row in rows])
