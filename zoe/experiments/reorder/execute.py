"""Execute a run of kind `perturb-rotate` or `perturb-swap`: ask each question in each of its orders."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from zoe.core.errors import InputError
from zoe.core.finding import Row
from zoe.experiments.machine import start_for
from zoe.experiments.reorder import ReorderSpec
from zoe.experiments.reorder.order_test import order_test
from zoe.experiments.reorder.prompts import PromptWording
from zoe.experiments.reorder.questions import OrderedQuestion
from zoe.experiments.subjects import model_of_test
from zoe.models.answerer import ChoicePrompt, Reply
from zoe.models.device import Device
from zoe.models.kinds import Model, Workload, find_model
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.training.context import RunContext
from zoe.training.stages import CHOOSING, Tracker, record_pace


def execute(run: Run) -> None:
    spec, questions = run.spec_of(ReorderSpec), run.records("test", OrderedQuestion)
    model = find_model(model_of_test(run, spec.run, spec.settings))
    device, accelerator = start_for(run, model, spec.settings)
    builder = model.prompt_builder(spec.settings)
    prompts = asking_of(spec).choice_prompts(questions, builder)
    workload = choosing_workload(model, spec.settings, device, prompts)
    tracker = Tracker(run, {CHOOSING: model.choosing_seconds(workload, prompts)})
    context = RunContext(
        run=run,
        workload=workload,
        answerer=model.open(workload),
        builder=builder,
        accelerator=accelerator,
        tracker=tracker,
    )
    run.write_rows("predictions", reply_rows(questions, context.replies(prompts, stage=CHOOSING)))
    with suppress(InputError):  # the model's folder may be gone by now, which is no reason to fail the run
        record_pace(tracker, device, (model.speed_key(), CHOOSING))


def asking_of(spec: ReorderSpec) -> PromptWording:
    return PromptWording(order_test(spec.test), str(spec.settings.prompt), spec.opening)


def choosing_workload(model: Model, settings: Settings, device: Device, prompts: Sequence[ChoicePrompt]) -> Workload:
    memory = model.memory(settings, device, max(prompt.length for prompt in prompts), learnt=0)
    labels = max(len(prompt.labels) for prompt in prompts) if model.gives_probabilities else 0
    return Workload(model, settings, device, memory, 1, labels)


def reply_rows(questions: Sequence[OrderedQuestion], replies: Sequence[Reply]) -> list[Row]:
    """A run's `predictions`: each reply as it came, so that no reading of it is lost."""
    asked = [(question.id, list(order)) for question in questions for order in question.orders]
    return [
        {"id": question_id, "order": order, **asdict(reply)}
        for (question_id, order), reply in zip(asked, replies, strict=True)
    ]
