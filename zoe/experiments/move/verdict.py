"""From a model's scores at each position to a verdict. A flat curve is a pass only if the model can do the task."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from zoe.core.wording import short_of
from zoe.experiments.move.facts import Facts
from zoe.stats.bootstrap import Array
from zoe.stats.drops import LargestDrop, clearly_positive, largest_drop
from zoe.stats.verdicts import (
    MIN_GROUPS_FOR_VERDICT,
    PASSING,
    STRONG_FROM,
    audit_verdict,
    cannot_tell_yet,
    gravity,
)


@dataclass(frozen=True, kw_only=True)
class Floors:
    """What can be scored without doing the task. Each has a value for each example."""

    other_answers: Array  # the model's answers to other questions, which are as good if it ignores its input
    question: Array  # repeated as the answer
    document: Array  # copied whole
    guess: Array  # from a unit that is picked at random, with full marks if it is a right one
    right_unit_excess: Array  # how much more often than that guess the model's answers come from a right unit


@dataclass(frozen=True)
class MoveJudgement:
    drop: LargestDrop  # in the metric
    fact_drop: LargestDrop | None
    verdict: str | None
    rests_on_facts: bool = False  # the metric alone would give a milder verdict
    inability: str | None = None  # why the model is not shown to do the task
    withheld: str | None = None


def judge(
    scores: Array, floors: Floors, groups: Sequence[str], facts: Facts | None = None, deciding: Array | None = None
) -> MoveJudgement:
    """`scores` has the shape (examples, positions). A pass must hold on the facts too, and a drop in them is a drop."""
    drop, fact_drop = largest_drop(scores, groups), _fact_drop(facts, deciding, groups)
    verdict, documents = audit_verdict(drop.figure), len(set(groups))
    if documents < MIN_GROUPS_FOR_VERDICT:
        few = f"The examples come from {short_of(documents, MIN_GROUPS_FOR_VERDICT)}."
        return MoveJudgement(drop, fact_drop, None, withheld=few)
    if fact_drop and gravity(on_facts := audit_verdict(fact_drop.figure)) > gravity(verdict):
        return MoveJudgement(drop, fact_drop, on_facts, rests_on_facts=True)
    if verdict not in PASSING:
        return MoveJudgement(drop, fact_drop, verdict)
    inability = _inability(scores.mean(axis=1), floors, groups, facts, decides=deciding is not None)
    if inability := inability or _misses_the_facts(facts, groups):
        reason = f"A model that can't do the task scores alike everywhere, and this one {inability}."
        return MoveJudgement(drop, fact_drop, None, inability=inability, withheld=reason)
    doubt = cannot_tell_yet(drop.figure, len(scores), "examples")
    if fact_drop and not doubt and (doubt := cannot_tell_yet(fact_drop.figure, len(scores), "examples")):
        doubt = f"The fact score, of what answers take from the evidence, is less sure than the metric. {doubt}"
    return MoveJudgement(drop, fact_drop, verdict, withheld=doubt)


def ignores_the_question(scores: Array, floors: Floors, groups: Sequence[str]) -> bool:
    """Its answers fit other questions as well, as a stock phrase does, with or without the right citation."""
    return not clearly_positive(scores.mean(axis=1) - floors.other_answers, groups)


def _fact_drop(facts: Facts | None, deciding: Array | None, groups: Sequence[str]) -> LargestDrop | None:
    """An answer may quote the evidence rightly and still conclude the opposite, so the graver drop counts."""
    drops = [
        largest_drop(scores, groups) for scores in (facts.scores if facts else None, deciding) if scores is not None
    ]
    return max(drops, key=lambda drop: gravity(audit_verdict(drop.figure)), default=None)


def _inability(
    scores: Array, floors: Floors, groups: Sequence[str], facts: Facts | None, *, decides: bool
) -> str | None:
    """`scores` has each example's mean over the positions."""
    scored = f"scores {scores.mean():.3f}"
    if max(scores.mean(), facts.scores.mean() if facts else 0) < STRONG_FROM:
        return f"{scored}, too little for a strong drop to show"
    # Stock wording fits any question, so it is enough to beat those answers in the deciding words.
    rivals = {} if decides else {"its answers to other questions": floors.other_answers}
    if facts is None:  # they leave the question's words out, so a paraphrase need not beat those
        rivals["repeating the question"] = floors.question
    # Answers in another style than the targets' score little, even where the model finds the evidence.
    if not clearly_positive(floors.right_unit_excess, groups):
        rivals |= {"guessing where the evidence is": floors.guess, "copying the whole document": floors.document}
    for name, floor in rivals.items():
        if not clearly_positive(scores - floor, groups):
            return f"{scored}, not clearly more than the {floor.mean():.3f} of {name}"
    return None


def _misses_the_facts(facts: Facts | None, groups: Sequence[str]) -> str | None:
    if facts is None:
        return None
    if facts.found.mean() < STRONG_FROM:
        return f"has what the target takes from the evidence in only {facts.found.mean():.0%} of its answers"
    if not clearly_positive(facts.lead, list(compress(groups, facts.told))):
        return "gives answers that fit other parts of the document as well as the evidence, as a guess or a list does"
    return None
