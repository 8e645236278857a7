"""Execute a run of kind `perturb-test`: train one classifier, and label the test set and its variants."""

from collections.abc import Callable, Sequence

from zoe.models.classifiers import FAMILIES
from zoe.records import LabelledText
from zoe.store.perturb_spec import ORIGINAL, PerturbTestSpec
from zoe.store.run import Run
from zoe.training import stages
from zoe.training.progress import Tracker

Predict = Callable[[Sequence[LabelledText]], list[str]]


def execute(run: Run) -> None:
    spec = run.spec_of(PerturbTestSpec)
    tracker = Tracker(run, spec.seconds)
    predict = (_linear if spec.method == "linear" else _neural)(run, spec, tracker)
    test_sets = {ORIGINAL: "test", **{variant.name: variant.records for variant in spec.variants}}
    texts = [(name, text) for name, records in test_sets.items() for text in run.texts(records)]
    labels = predict([text for _, text in texts])
    tracker.report(stages.LABELLING, len(texts), len(texts))
    rows = zip(texts, labels, strict=True)
    run.write_rows("predictions", [{"tested_on": name, "id": text.id, "label": label} for (name, text), label in rows])


def _linear(run: Run, spec: PerturbTestSpec, tracker: Tracker) -> Predict:
    tracker.report(stages.training(0), 0, 1)
    predict: Predict = FAMILIES[spec.method].load()(run.texts("train"))
    return predict


def _neural(run: Run, spec: PerturbTestSpec, tracker: Tracker) -> Predict:
    import torch

    from zoe.experiments.machine import start_device
    from zoe.training.classification import ClassifierCourse, classify
    from zoe.training.course import Schedule
    from zoe.training.loop import train

    settings, family = spec.settings, FAMILIES[spec.method]
    name, precision = (None, "fp32") if spec.method == "bilstm" else (settings.model, settings.precision)
    device, accelerator = start_device(run, settings.device, name, precision)
    examples = run.texts("train")
    torch.manual_seed(settings.seed)  # for the weights that start at random
    model = family.load()(spec, examples, accelerator.device)
    if family.epochs:
        schedule = Schedule(
            epochs=settings.epochs or family.epochs,
            batch_size=settings.batch_size,
            lr=settings.lr or family.lr,
            seed=settings.seed,
            checkpoint_seconds=settings.checkpoint_seconds,
            warm_up=family.warm_up,
        )
        train(
            ClassifierCourse(
                run=run,
                model=model,
                accelerator=accelerator,
                tracker=tracker,
                schedule=schedule,
                bf16=device.precision == "bf16",
                labels=spec.labels,
                examples=examples,
                dev=run.texts("dev"),
            )
        )
    outputs = spec.outputs or spec.labels
    return lambda texts: [outputs[index] for index in classify(model, texts, tracker, stages.LABELLING)]
