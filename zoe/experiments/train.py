"""Execute a run of kind `train`: tune the model if its method does, then answer and score the test set."""

import logging
import os
import platform
from dataclasses import asdict
from importlib.metadata import version

import transformers
from accelerate import Accelerator

from zoe.errors import RunError
from zoe.experiments.plan import cost_model, stage_seconds
from zoe.finding import Row
from zoe.methods import METHODS
from zoe.models.device import choose_device
from zoe.models.files import read_revision, read_shape, read_tokenizer
from zoe.models.loading import load_model, load_tokenizer
from zoe.models.probe import probe_devices
from zoe.models.prompts import Encoder
from zoe.records import GroundedExample
from zoe.registry import look_up
from zoe.store.run import Run
from zoe.tasks import get_task
from zoe.tasks.task import Task
from zoe.text.locate import locate
from zoe.training import stages
from zoe.training.loop import train
from zoe.training.method import Method
from zoe.training.progress import Tracker
from zoe.training.workbench import Workbench
from zoe.version import VERSION

_PACKAGES = ("torch", "transformers", "accelerate", "tokenizers", "ctranslate2")

log = logging.getLogger(__name__)


def execute(run: Run) -> None:
    entry = look_up(METHODS, run.spec.method, "method")
    bench = set_up(run)
    method: Method = entry.load()(bench)
    if entry.trains:
        train(bench, method, run.examples("train"), run.examples("dev"))
    test = run.examples("test")
    answers = method.predict(test, stage=stages.TESTING)
    prompts = bench.encoder.prompts(test)
    rows = [
        scored_prediction(bench.task, example, answer, evidence_cut=prompt.evidence_cut)
        for example, prompt, answer in zip(test, prompts, answers, strict=True)
    ]
    run.write_rows("predictions", rows)


def set_up(run: Run) -> Workbench:
    if int(os.environ.get("WORLD_SIZE", "1")) > 1:
        raise RunError("A run uses one process. Start it without a distributed launcher.")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    settings = run.spec.settings
    name = str(settings.model)
    device = choose_device(settings.device, probe_devices())
    accelerator = Accelerator(cpu=device.kind == "cpu", mixed_precision="bf16" if device.precision == "bf16" else "no")
    log.info("Loading %s on %s", name, device)
    encoder = Encoder(read_tokenizer(name), settings)
    model = load_model(name, accelerator.device)
    run.write_note(
        "environment",
        {
            "device": asdict(device),
            "system": f"{platform.system()} {platform.machine()}",
            "model_revision": read_revision(name),
            "versions": {
                "zoe": VERSION,
                "python": platform.python_version(),
                **{package: version(package) for package in _PACKAGES},
            },
        },
    )
    examples = {part: run.examples(part) for part in ("train", "dev", "test")}
    prompts = {part: encoder.prompts(examples[part]) for part in examples}
    cost = cost_model(read_shape(name), device, encoder, examples["test"])
    return Workbench(
        run=run,
        task=get_task(settings.task),
        device=device,
        accelerator=accelerator,
        model=model,
        tokenizer=load_tokenizer(name),
        encoder=encoder,
        tracker=Tracker(run, stage_seconds(run.spec.method, settings, prompts, cost)),
    )


def scored_prediction(task: Task, example: GroundedExample, answer: str, *, evidence_cut: bool) -> Row:
    return {
        "id": example.id,
        "prediction": answer,
        "unit": locate(answer, example.unit_texts),
        "evidence_cut": evidence_cut,
        "scores": {name: metric.score(answer, example) for name, metric in task.metrics.items()},
    }
