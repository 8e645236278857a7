"""auto tries remedies on dev data, and keeps one. Here is which it tries, within its budget. No torch here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from zoe.methods import method_entry
from zoe.methods.sweep import SweepCell, cell_label
from zoe.stats.bootstrap import MIN_GROUPS_FOR_INTERVAL
from zoe.store.spec import Candidate, Settings
from zoe.training import stages

FIRST_LOOK = 1 / 3  # of a raced candidate's steps
_BUDGET = 3.8  # times one FT. The rest of the four is for what the estimate misses
_LOADING = 20  # to load and save a candidate's weights and checkpoint, in short training examples
# An answer's cost, beside one training example's: the least is a CPU's, and the most a GPU's, which trains far faster.
_ANSWER_COSTS = (1 / 3, 2)
_WHOLE, _RACED = False, True

Idea = tuple[str, dict[str, Any], bool]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that decides the line-up. Of the test set, that is only its size."""

    settings: Settings
    order_is_a_cue: bool
    has_labels: bool
    dev_groups: int
    dev_answers: int
    test_answers: int


def line_up(problem: Problem, cell_for: Callable[[str, dict[str, Any]], SweepCell]) -> tuple[Candidate, ...]:
    """FT, then each idea that the budget still has room for, were no run launched beside it."""
    chosen = [Candidate(label="", **cell_for("ft", {})._asdict())]
    for method, changes, is_raced in _ideas(problem) if problem.dev_groups >= MIN_GROUPS_FOR_INTERVAL else ():
        candidate = Candidate(label="", is_raced=is_raced, **cell_for(method, changes)._asdict())
        if all(
            _cost([*chosen, candidate], problem, answer) <= _BUDGET * _cost(chosen[:1], problem, answer)
            for answer in _ANSWER_COSTS
        ):
            chosen.append(candidate)
    cells = list(map(cell_of_candidate, chosen))
    return tuple(
        candidate.model_copy(update={"label": cell_label(cell, cells)})
        for candidate, cell in zip(chosen, cells, strict=True)
    )


def cell_of_candidate(candidate: Candidate) -> SweepCell:
    return SweepCell(candidate.method, candidate.settings)


def _ideas(problem: Problem) -> list[Idea]:
    """The likeliest to win comes first, and is never raced: it may be slow to learn what the shortcut hid."""
    halfway, near_ft = (("averaged", {"tuned_share": share}, _WHOLE) for share in (0.5, 0.75))
    task = problem.settings.task
    if problem.has_labels or task not in method_entry("shuffle").tasks:
        evening_out: list[Idea] = [("reweight", {}, _WHOLE)] if problem.settings.train_on == "all" else []
        borrowing: Idea = ("zoe", {"alpha": 0.5}, _WHOLE) if problem.has_labels else ("zoe-tagged", {}, _WHOLE)
        return [halfway, borrowing, *evening_out, near_ft]
    half_shuffled: Idea = ("shuffle", {"shuffled_share": 0.5}, _RACED)
    if problem.order_is_a_cue:
        return [("zoe-tagged", {}, _WHOLE), halfway, half_shuffled, ("shuffle", {}, _RACED), near_ft]
    borrower = "zoe-tagged" if task in method_entry("zoe-tagged").tasks else "zoe"
    return [("shuffle", {}, _WHOLE), halfway, half_shuffled, (borrower, {}, _RACED), near_ft]


@dataclass(frozen=True)
class Step:
    """A stage of the search, and the work in it."""

    stage: str
    candidate: Candidate
    training: float  # as a share of a whole run's
    validations: int
    collects_responses: bool


FINAL = stages.training_of("the more promising one to its end")


def stage_of(candidate: Candidate) -> str:
    trains = method_entry(candidate.method).trains
    return stages.training_of(candidate.label) if trains else f"Trying {candidate.label}"


def raced(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One alone has nobody to race."""
    found = [candidate for candidate in candidates if candidate.is_raced]
    return found if len(found) > 1 else []


def steps_of(candidates: Sequence[Candidate]) -> list[Step]:
    """The most that trying these can take, in order."""
    steps, racing = [], raced(candidates)
    for candidate in candidates:
        entry, epochs = method_entry(candidate.method), candidate.settings.epochs or 1
        if candidate in racing:
            training, validations = FIRST_LOOK, 1
        else:
            training, validations = (1, epochs) if entry.trains else (0, 1)
        steps.append(Step(stage_of(candidate), candidate, training, validations, entry.collects_responses))
    if racing:
        dearest = max(racing, key=lambda candidate: method_entry(candidate.method).training_cost)
        steps.append(Step(FINAL, dearest, 1 - FIRST_LOOK, dearest.settings.epochs or 1, False))
    return steps


def _cost(candidates: Sequence[Candidate], problem: Problem, answer: float) -> float:
    """In training examples."""
    examples, epochs = problem.settings.train_size or 0, problem.settings.epochs or 1
    total = answer * problem.test_answers - _LOADING  # FT's own is within its examples' cost
    for step in steps_of(candidates):
        entry = method_entry(step.candidate.method)
        total += _LOADING + step.training * entry.training_cost * epochs * examples
        total += step.validations * answer * problem.dev_answers
        if step.collects_responses and (responses := entry.responses(step.candidate.settings)):
            total += answer * examples * (1 if problem.has_labels else responses.per_example)
    return total
