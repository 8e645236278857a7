"""Execute a run of kind `train`: tune the model if its method does, then answer and score the test set."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from zoe.experiments.machine import start_device
from zoe.experiments.plan import cost_model, longest_of, stage_seconds
from zoe.finding import Row
from zoe.methods import METHODS
from zoe.models.files import read_shape
from zoe.models.loading import load_model, load_tokenizer
from zoe.models.lora import with_lora
from zoe.models.prompts import Encoder, Prompt
from zoe.records import GroundedExample
from zoe.registry import look_up
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks import get_task
from zoe.tasks.task import Task
from zoe.text.locate import locate
from zoe.training import stages
from zoe.training.cost import CostModel
from zoe.training.generative import GenerativeCourse
from zoe.training.loop import train
from zoe.training.memory import plan_memory
from zoe.training.method import Method
from zoe.training.progress import Tracker
from zoe.training.workbench import Workbench


def execute(run: Run) -> None:
    entry = look_up(METHODS, run.spec.method, "method")
    bench = set_up(run)
    method: Method = entry.load()(bench)
    if entry.trains:
        method.prepare(run.examples("train"))
        course = GenerativeCourse.of(bench, method)
        if bench.memory.recomputes:
            course.recompute_activations()
        train(course)
    test = run.examples("test")
    answers = method.predict(test, stage=stages.TESTING)
    prompts = bench.encoder.prompts(test)
    rows = [
        scored_prediction(bench.task, example, answer, evidence_cut=prompt.evidence_cut)
        for example, prompt, answer in zip(test, prompts, answers, strict=True)
    ]
    run.write_rows("predictions", rows)


def set_up(run: Run) -> Workbench:
    settings, method = run.spec.settings, run.spec.method
    parts = {part: run.examples(part) for part in ("train", "dev", "test")}
    estimate = partial(stage_seconds, method, settings)
    return open_workbench(run, settings, str(settings.model), parts, estimate, trains=METHODS[method].trains)


def open_workbench(
    run: Run,
    settings: Settings,
    name: str,
    parts: Mapping[str, Sequence[GroundedExample]],
    estimate: Callable[[Mapping[str, Sequence[Prompt]], CostModel], dict[str, float]],
    *,
    trains: bool,
) -> Workbench:
    """`estimate` gives the run's stages with their times."""
    device, accelerator = start_device(run, settings.device, name, settings.precision)
    encoder, shape = Encoder.of(name, settings), read_shape(name)
    prompts = {part: encoder.prompts(examples) for part, examples in parts.items()}
    model = load_model(name, accelerator.device)
    return Workbench(
        run=run,
        settings=settings,
        task=get_task(settings.task),
        device=device,
        memory=plan_memory(shape, settings, device, longest_of(prompts), trains=trains),
        accelerator=accelerator,
        model_name=name,
        model=with_lora(model, name, rank=settings.lora_rank, seed=settings.seed)
        if trains and settings.lora
        else model,
        tokenizer=load_tokenizer(name),
        encoder=encoder,
        tracker=Tracker(run, estimate(prompts, cost_model(shape, device, encoder, parts["test"]))),
    )


def scored_prediction(task: Task, example: GroundedExample, answer: str, *, evidence_cut: bool) -> Row:
    return {
        "id": example.id,
        "prediction": answer,
        "unit": locate(answer, example.unit_texts),
        "evidence_cut": evidence_cut,
        "scores": {name: metric.score(answer, example) for name, metric in task.metrics.items()},
    }
