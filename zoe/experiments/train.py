"""Execute a run of kind `train`: tune the model if its method does, then answer and score the test set."""

from collections.abc import Callable

from zoe.experiments.machine import start_device
from zoe.experiments.plan import cost_model, stage_seconds
from zoe.finding import Row
from zoe.methods import METHODS
from zoe.models.files import read_shape, read_tokenizer
from zoe.models.loading import load_model, load_tokenizer
from zoe.models.prompts import Encoder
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
from zoe.training.method import Method
from zoe.training.progress import Tracker
from zoe.training.workbench import Workbench


def execute(run: Run) -> None:
    entry = look_up(METHODS, run.spec.method, "method")
    bench = set_up(run)
    method: Method = entry.load()(bench)
    if entry.trains:
        method.prepare(run.examples("train"))
        train(GenerativeCourse.of(bench, method))
    test = run.examples("test")
    answers = method.predict(test, stage=stages.TESTING)
    prompts = bench.encoder.prompts(test)
    rows = [
        scored_prediction(bench.task, example, answer, evidence_cut=prompt.evidence_cut)
        for example, prompt, answer in zip(test, prompts, answers, strict=True)
    ]
    run.write_rows("predictions", rows)


def set_up(run: Run) -> Workbench:
    settings = run.spec.settings
    examples = {part: run.examples(part) for part in ("train", "dev", "test")}

    def estimate(encoder: Encoder, cost: CostModel) -> dict[str, float]:
        prompts = {part: encoder.prompts(examples[part]) for part in examples}
        return stage_seconds(run.spec.method, settings, prompts, cost)

    return open_workbench(run, settings, str(settings.model), estimate)


def open_workbench(
    run: Run, settings: Settings, model: str, estimate: Callable[[Encoder, CostModel], dict[str, float]]
) -> Workbench:
    """`estimate` gives the run's stages with their times."""
    device, accelerator = start_device(run, settings.device, model)
    encoder = Encoder(read_tokenizer(model), settings)
    cost = cost_model(read_shape(model), device, encoder, run.examples("test"))
    return Workbench(
        run=run,
        settings=settings,
        task=get_task(settings.task),
        device=device,
        accelerator=accelerator,
        model=load_model(model, accelerator.device),
        tokenizer=load_tokenizer(model),
        encoder=encoder,
        tracker=Tracker(run, estimate(encoder, cost)),
    )


def scored_prediction(task: Task, example: GroundedExample, answer: str, *, evidence_cut: bool) -> Row:
    return {
        "id": example.id,
        "prediction": answer,
        "unit": locate(answer, example.unit_texts),
        "evidence_cut": evidence_cut,
        "scores": {name: metric.score(answer, example) for name, metric in task.metrics.items()},
    }
