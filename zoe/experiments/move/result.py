"""One model's result in an evidence-moving test: its scores at each position, its verdict, and its gate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Literal

import numpy as np

from zoe.comparison.arms import labels
from zoe.comparison.judging import is_too_much
from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.experiments.move import CUT, OPTION_UNITS, UNANSWERED, MoveSpec
from zoe.experiments.move.citations import taken_apart
from zoe.experiments.move.deciding import deciding_scores
from zoe.experiments.move.facts import facts_of
from zoe.experiments.move.verdict import (
    Floors,
    MoveJudgement,
    ignores_the_question,
    judge,
)
from zoe.perturb.move import Slot, at_positions, place_at
from zoe.perturb.tell_tales import stray_citation, tell_tale
from zoe.render.charts.text import shortened
from zoe.stats.bootstrap import Array
from zoe.stats.drops import clearly_positive, largest_drop
from zoe.stats.verdicts import PASSING, audit_verdict
from zoe.store.run import Run
from zoe.tasks import get_task, main_metric
from zoe.tasks.task import PredictionRow, scored_prediction

Gate = Literal["pass", "fail", "cannot_tell"]
Score = Callable[[str, GroundedExample], float]

_MOST_CUT = 0.2
_MOST_MEMORISED = 0.2
_LEAST_CITING = 0.1  # of the answers at some position; with fewer, a model doesn't cite
_MOST_UNREAD = 0.5  # of the answers at some position, with a number that may be a citation
_MOST_STOCK = 0.5  # of a model's score, that its answers to other questions get too
_LONGEST_QUOTE = 80
_OTHER_QUESTIONS = 5  # whose answers are tried on each example


@dataclass(frozen=True)
class ScoredAnswer:
    example: GroundedExample  # moved and, where it is scored without them, with no citations in its references
    prediction: str
    words: str  # the part of the prediction that the metric scored
    word_score: float
    unit: int | None  # where it came from
    cites: bool | None = None  # None where no citation is asked for
    citation_score: float = 1.0
    may_cite: bool = False  # in a form that can't be read


@dataclass(frozen=True, kw_only=True)
class ModelResult:
    run: Run
    spec: MoveSpec
    name: str
    examples: list[GroundedExample]  # that it answered at every position
    unanswered: list[GroundedExample]
    answers: list[list[ScoredAnswer]]  # (examples, positions), as the next four
    scores: Array
    word_scores: Array  # without regard to citations
    citation_scores: Array
    fact_scores: Array | None  # None where the targets have no telling words
    cites: bool | None  # None where the targets don't
    judged: MoveJudgement
    ignores_the_question: bool
    stray_citation: str | None  # why its scores are against wrong targets
    shortcut: str | None  # how it could score well without finding the evidence
    blind_spot: str | None  # why it could lean on position unseen

    @cached_property
    def places(self) -> dict[str, int]:
        """Each example's row, by its id."""
        return {example.id: place for place, example in enumerate(self.examples)}

    @property
    def withheld(self) -> str | None:
        """Wrong targets can make a drop, as well as hide one."""
        doubt_of_pass = (self.shortcut or self.blind_spot) if self.judged.verdict in PASSING else None
        return self.stray_citation or doubt_of_pass or self.judged.withheld

    @property
    def gate(self) -> Gate:
        """What `--fail-on moderate` would make of this model alone."""
        if self.judged.verdict in ("moderate", "strong"):
            return "fail"
        return "cannot_tell" if self.withheld else "pass"


def answers_of(run: Run) -> dict[tuple[str, Slot], PredictionRow]:
    """By example and position."""
    run.require_done()
    rows = {(row["id"], row["position"]): row for row in run.rows("predictions")}
    spec = run.spec_of(MoveSpec)
    examples = spec.settings.test_size or 0
    if len(rows) != examples * len(spec.positions):
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test set.")
    return rows


def results_of(runs: Sequence[Run]) -> list[ModelResult]:
    return [_result(run, name) for run, name in labels(runs).items()]


def _result(run: Run, name: str) -> ModelResult:
    spec, stored, tested = run.spec_of(MoveSpec), answers_of(run), run.examples("test")
    missing = {example_id for (example_id, _), row in stored.items() if row.get("missing")}
    every_answer = [_answers_to(example, spec, stored) for example in tested]
    flat = [answer for answers in every_answer for answer in answers]
    cites = _cites(every_answer) if any(answer.cites is not None for answer in flat) else None
    word_scores = np.array([[answer.word_score for answer in answers] for answers in every_answer])
    citations = np.array([[answer.citation_score for answer in answers] for answers in every_answer])
    every_score = word_scores * citations if cites else word_scores

    kept = [place for place, example in enumerate(tested) if example.id not in missing]
    examples, answers = [tested[place] for place in kept], [every_answer[place] for place in kept]
    scores, groups = every_score[kept], [example.group for example in examples]
    floors = _floors(answers, main_metric(spec.settings)[1].score)
    said = [[answer.words for answer in row] for row in answers]
    uncited, is_worded = [row[0].example for row in answers], spec.unit not in OPTION_UNITS
    facts = facts_of(uncited, said, word_scores[kept]) if is_worded else None
    deciding = deciding_scores(uncited, said) if is_worded else None
    has_metric_alone = is_worded and facts is None and deciding is None
    cited_facts = replace(facts, scores=facts.scores * citations[kept]) if facts and cites else facts
    stray = stray_citation(examples, spec.unit)
    return ModelResult(
        run=run,
        spec=spec,
        name=name,
        examples=examples,
        unanswered=[example for example in tested if example.id in missing],
        answers=answers,
        scores=scores,
        word_scores=word_scores[kept],
        citation_scores=citations[kept],
        fact_scores=facts.scores if facts else None,
        cites=cites,
        judged=judge(scores, floors, groups, cited_facts, deciding),
        ignores_the_question=ignores_the_question(word_scores[kept], floors, groups),
        stray_citation=stray
        and f"{stray}, so moved examples are scored against wrong answers. Cite as [1] does, and test again.",
        shortcut=_shortcut(spec, examples),
        blind_spot=_hidden_by_gaps(every_score, tested, len(missing))
        or (None if cites else _unread_citations(answers))
        or _blind_spot(spec, examples, scores)
        or (_hidden_by_wording(word_scores[kept], floors) if has_metric_alone else None),
    )


def _answers_to(
    example: GroundedExample, spec: MoveSpec, stored: dict[tuple[str, Slot], PredictionRow]
) -> list[ScoredAnswer]:
    """A run stores the metrics of the whole text, so a cited answer is scored again."""
    metric, task, answers = main_metric(spec.settings)[0], get_task(spec.settings.task), []
    for slot, moved in zip(spec.positions, at_positions(example, spec.position, spec.positions), strict=True):
        row = stored[example.id, slot]
        text = row["prediction"]
        if moved.is_multiple_choice:  # its words are the chosen option's, since a letter would fit any question
            chosen = text if row["unit"] is None else moved.unit_texts[row["unit"]]
            answers.append(ScoredAnswer(moved, text, chosen, row["scores"][metric], row["unit"]))
        elif cited := taken_apart(text, moved):
            row = scored_prediction(task, cited.example, cited.words, evidence_cut=False)
            score = row["scores"][metric]
            answers.append(
                ScoredAnswer(
                    cited.example, text, cited.words, score, row["unit"], cited.cites, cited.share, cited.may_cite
                )
            )
        else:
            answers.append(ScoredAnswer(moved, text, text, row["scores"][metric], row["unit"]))
    return answers


def _cites(answers: Sequence[Sequence[ScoredAnswer]]) -> bool:
    """At any one position, since a model may cite only where it is used to finding the evidence."""
    asked = [[bool(answer.cites) for answer in row] for row in answers if row[0].cites is not None]
    return bool(asked) and bool(np.mean(asked, axis=0).max() >= _LEAST_CITING)


def _unread_citations(answers: Sequence[Sequence[ScoredAnswer]]) -> str | None:
    """Scored on its words alone, a model that always names the first slot would pass."""
    if np.mean([[answer.may_cite for answer in row] for row in answers], axis=0).max() <= _MOST_UNREAD:
        return None
    sample = next(answer.prediction for row in answers for answer in row if answer.may_cite)
    return (
        f"Its answers seem to cite in a form that ZOE can't read, as in “{shortened(sample, _LONGEST_QUOTE)}”, and "
        "may cite wrongly. Have it cite as the targets do."
    )


def _floors(answers: Sequence[Sequence[ScoredAnswer]], score: Score) -> Floors:
    examples, count = [row[0].example for row in answers], len(answers)
    steps = range(1, max(2, min(count, _OTHER_QUESTIONS + 1)))
    other_answers, guess, right_unit_excess = [], [], []
    for index, (example, row) in enumerate(zip(examples, answers, strict=True)):
        tried = [(answers[(index + step) % count], step % len(row)) for step in steps]
        other_answers.append(fmean(score(other[column].words, row[column].example) for other, column in tried))
        gold = example.evidence_units
        guess.append(fmean(1 if unit in gold else score(text, example) for unit, text in enumerate(example.unit_texts)))
        found = fmean(answer.unit in answer.example.evidence_units for answer in row)
        right_unit_excess.append(found - len(gold) / len(example.units))
    return Floors(
        other_answers=np.array(other_answers),
        question=np.array([score(example.question, example) for example in examples]),
        document=np.array([score(example.document, example) for example in examples]),
        guess=np.array(guess),
        right_unit_excess=np.array(right_unit_excess),
    )


def _hidden_by_gaps(scores: Array, examples: Sequence[GroundedExample], unanswered: int) -> str | None:
    """`scores` are of all the examples, with 0 for a missing answer."""
    if not unanswered:
        return None
    if is_too_much({UNANSWERED: unanswered}, len(examples) - unanswered):
        return "More than a fifth of the examples lack a prediction, and the rest may be the easier ones."
    if audit_verdict(largest_drop(scores, [example.group for example in examples]).figure) not in PASSING:
        return "Its predictions are missing more often at some positions, which may hide a drop. Get those too."
    return None


def _hidden_by_wording(scores: Array, floors: Floors) -> str | None:
    if floors.other_answers.mean() <= _MOST_STOCK * scores.mean():
        return None
    return (
        f"It scores {scores.mean():.3f}, and its answers to other questions score {floors.other_answers.mean():.3f}, "
        "so a wrong answer costs little. There is no fact score either: ZOE found no words that tell its right answers "
        "from wrong ones. Cut the targets down to the answer itself, and test again."
    )


def _shortcut(spec: MoveSpec, examples: Sequence[GroundedExample]) -> str | None:
    """How a model could score well at every position without finding the evidence."""
    if spec.format == 1 and spec.unit == "passage":
        return "An earlier release ran this test, and moved each passage's label along with it. Run the test again."
    if told := tell_tale(examples, spec.unit):
        return f"{told}, so a model that goes by it scores alike everywhere. Take it out of the data, and test again."
    if spec.answered_in_training > _MOST_MEMORISED * len(examples):
        return (
            f"It was trained on {spec.answered_in_training:,} of the test's questions with their answers, and may "
            "answer those without the evidence. Test on other questions."
        )
    return None


def _blind_spot(spec: MoveSpec, examples: Sequence[GroundedExample], scores: Array) -> str | None:
    """Why this test could have missed a dependence on position."""
    cut = spec.left_out.get(CUT, 0)
    if cut > _MOST_CUT * (cut + len(examples)):
        return (
            f"The input limit kept {cut:,} of {cut + len(examples):,} examples out of the test, and position matters "
            "most in such long documents. Raise the limit."
        )
    if spec.position == "lead" and _favours_the_next_unit(spec, examples, scores):
        return (
            "It scores clearly more where the evidence comes right after the previous answer, which is another place "
            "in each document. Test relative position."
        )
    return None


def _favours_the_next_unit(spec: MoveSpec, examples: Sequence[GroundedExample], scores: Array) -> bool:
    """A model that follows the previous answer has a flat curve over lead positions."""
    gains, groups = [], []
    for example, row in zip(examples, scores, strict=True):
        following = place_at(example, "relative", 1)
        follows = np.array([place_at(example, "lead", slot) == following for slot in spec.positions])
        if follows.any() and not follows.all():
            gains.append(row[follows].mean() - row[~follows].mean())
            groups.append(example.group)
    return bool(gains) and clearly_positive(np.array(gains), groups)
