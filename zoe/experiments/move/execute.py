"""Execute a run of kind `perturb-move`: answer each example with its evidence at each position."""

from dataclasses import replace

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


def execute(run: Run) -> None:
    spec, moved = run.spec_of(MoveSpec), moved_examples(run)
    examples = [replace(example, id=f"{example.id}@{position}") for position, example in moved]
    model = model_of_test(run, spec.run, spec.settings)
    context = open_context(run, spec.settings, model, {"test": examples}, moving_stages, learnt=0)
    answers = method_entry(spec.method).load()(context).predict(examples, stage=stages.MOVING)
    run.write_rows("predictions", scored_moves(spec.settings, moved, answers))
    inform_estimates(context, {"test": context.builder.prompts(examples)})


def moved_examples(run: Run) -> list[tuple[Slot, GroundedExample]]:
    spec = run.spec_of(MoveSpec)
    return [
        pair
        for example in run.examples("test")
        for pair in zip(spec.positions, at_positions(example, spec.position, spec.positions), strict=True)
    ]
