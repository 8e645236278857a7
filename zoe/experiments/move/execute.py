"""Execute a run of kind `perturb-move`: answer each example with its evidence at each position."""

from collections.abc import Sequence
from dataclasses import replace

from zoe.core.errors import RunError
from zoe.core.records import GroundedExample
from zoe.experiments.move import MoveSpec
from zoe.experiments.move.variants import scored_moves
from zoe.experiments.subjects import model_of_test
from zoe.experiments.train.estimates import moving_stages
from zoe.experiments.train.execute import inform_estimates, open_context
from zoe.methods import method_entry
from zoe.perturb.move import Slot, at_positions
from zoe.store.run import Run
from zoe.training import stages
from zoe.training.journal import Journal, why_missing


def execute(run: Run) -> None:
    spec, moved = run.spec_of(MoveSpec), moved_examples(run)
    examples = [replace(example, id=f"{example.id}@{position}") for position, example in moved]
    model = model_of_test(run, spec.run, spec.settings)
    context = open_context(run, spec.settings, model, {"test": examples}, moving_stages, learnt=0)
    answers = method_entry(spec.method).load()(context).predict(examples, stage=stages.MOVING)
    _require_a_whole_example(run, answers, len(spec.positions))
    run.write_rows("predictions", scored_moves(spec.settings, moved, answers))
    inform_estimates(context, {"test": context.builder.prompts(examples)})


def _require_a_whole_example(run: Run, answers: Sequence[str], positions: int) -> None:
    """Only an example that is answered at every position can be scored."""
    by_example = (answers[start : start + positions] for start in range(0, len(answers), positions))
    if all(map(why_missing, by_example)):
        Journal(run, stages.MOVING).forget_missing(answers)
        raise RunError(f"No example has an answer at every position. Missing are {why_missing(answers)}.")


def moved_examples(run: Run) -> list[tuple[Slot, GroundedExample]]:
    spec = run.spec_of(MoveSpec)
    return [
        pair
        for example in run.examples("test")
        for pair in zip(spec.positions, at_positions(example, spec.position, spec.positions), strict=True)
    ]
