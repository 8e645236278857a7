"""Execute a run of kind `train`: tune the model if its method does, then answer and score the test set."""

import logging
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from filelock import FileLock

from zoe.core import processes
from zoe.core.errors import InputError, RunError
from zoe.core.finding import Row
from zoe.core.records import GroundedExample
from zoe.core.registry import resolve
from zoe.experiments.machine import start_for
from zoe.experiments.splits import Examples
from zoe.experiments.train.copies import answered_parts
from zoe.experiments.train.estimates import Prompts, note_answered, training_stages, workload_of
from zoe.experiments.train.needs import answers_learnt
from zoe.methods import method_entry, outdated_by
from zoe.methods.auto import cell_of_candidate
from zoe.methods.auto.method import runs_beside
from zoe.models.kinds import Workload, find_model
from zoe.perturb.copies import DEV_COPIES, TEST_COPIES, original_id
from zoe.store import files
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks.task import scored_prediction
from zoe.training import stages
from zoe.training.context import RunContext
from zoe.training.dev_score import DevSet
from zoe.training.journal import missing_fields
from zoe.training.method import Method
from zoe.training.stages import Tracker, record_pace

log = logging.getLogger(__name__)


def execute(run: Run) -> None:
    entry = method_entry(run.spec.method)
    _start_again_if_outdated(run)
    context, parts = set_up(run), _answered_parts(run)
    method: Method = entry.load()(context)
    if entry.trains:
        method.tune()
    elif entry.derives:
        dev = DevSet(run)
        dev.record(method.predict(dev.examples, stage=stages.VALIDATING))
    answers = _answers(method, parts["test"], stages.TESTING)
    run.write_rows("predictions", _scored(context, parts["test"], answers))
    if run.has_records(TEST_COPIES):
        answers |= _answers(method, parts["moved"], stages.TESTING_MOVED)
        run.write_rows("moved-predictions", _scored(context, run.examples(TEST_COPIES), answers))
    inform_estimates(context, {part: context.builder.prompts(parts[part]) for part in ("train", "test")})


def _answered_parts(run: Run) -> dict[str, Examples]:
    stored = ["train", "dev", "test", *filter(run.has_records, (DEV_COPIES, TEST_COPIES))]
    return answered_parts({part: run.examples(part) for part in stored})


def _answers(method: Method, examples: Examples, stage: str) -> dict[str, str]:
    answers = method.predict(examples, stage=stage) if examples else []
    return {example.id: answer for example, answer in zip(examples, answers, strict=True)}


def _scored(context: RunContext, examples: Examples, answers: Mapping[str, str]) -> list[Row]:
    """A copy without an answer of its own is the same as its original."""
    rows = []
    for example, prompt in zip(examples, context.builder.prompts(examples), strict=True):
        answer = answers.get(example.id, answers[original_id(example)])
        row = scored_prediction(context.task, example, answer, evidence_cut=prompt.evidence_cut)
        rows.append({**row, **missing_fields(answer)})
    return rows


def _start_again_if_outdated(run: Run) -> None:
    """Half of one objective and half of another would be neither."""
    revision = outdated_by(run)
    if revision is None or not processes.is_first():
        return
    warnings = []
    if run.rows("loss") or (run.scratch / "checkpoints").exists():
        warnings.append(f"This run started again from its first step. {revision.change}.")
        log.warning(warnings[0])
    for folder in (run.weights, run.scratch / "checkpoints"):
        shutil.rmtree(folder, ignore_errors=True)
    for answers in run.scratch.glob("*.json*"):
        answers.unlink()
    for table in ("loss", "epochs"):
        run.write_rows(table, [])
    run.write_note("revised", {"format": revision.format, "warnings": warnings})


def inform_estimates(context: RunContext, prompts: Prompts) -> None:
    """Later estimates learn this run's pace, and which answers it has left in the cache."""
    if not processes.is_first():
        return
    tracker = context.tracker
    assert isinstance(tracker, Tracker)
    with suppress(InputError):  # the model's folder may be gone by now, which is no reason to fail the run
        record_pace(tracker, context.workload.device, context.workload.model.speed_key())
        note_answered(context.run.about.method, tracker.estimates, prompts, context.workload)


def set_up(run: Run) -> RunContext:
    spec, entry, beside = run.spec, method_entry(run.spec.method), runs_beside(run)
    to_try = [candidate for candidate in spec.candidates if cell_of_candidate(candidate) not in beside]
    model = str(_with_needed_weights(run) if entry.starts_from else spec.settings.model)
    estimate = partial(training_stages, to_try=to_try)
    learnt = answers_learnt(spec.method, spec.settings)
    return open_context(run, spec.settings, model, _answered_parts(run), estimate, learnt=learnt)


def _with_needed_weights(run: Run) -> Path:
    """The run takes a copy, so that it stays whole when the other is deleted."""
    needed, derives = Run(run.folder.parent / run.spec.needs[0]), method_entry(run.spec.method).derives
    if run.weights.is_dir():
        return run.weights
    if not needed.weights.is_dir() or needed.state != "done":
        raise RunError(f"It needs the weights of run {needed.id}, finished and beside it. Finish that, then resume.")
    with FileLock(run.folder / ".weights.lock"):  # whichever process comes first writes them for all
        if not run.weights.is_dir():
            with files.folder_written_aside(run.weights) as aside:
                if derives:
                    resolve(derives)(needed.weights, run.spec.settings, aside)
                else:
                    shutil.copytree(needed.weights, aside, dirs_exist_ok=True)
    return run.weights


def open_context(
    run: Run,
    settings: Settings,
    name: str,
    parts: Mapping[str, Sequence[GroundedExample]],
    estimate: Callable[[str, Prompts, Workload], dict[str, float]],
    *,
    learnt: int,
) -> RunContext:
    """`estimate` gives a method's stages with their times."""
    model = find_model(name)
    device, accelerator = start_for(run, model, settings)
    builder = model.prompt_builder(settings)
    prompts = {part: builder.prompts(examples) for part, examples in parts.items()}
    workload = workload_of(model, settings, device, prompts, parts["test"], learnt=learnt)
    context = RunContext(
        run=run,
        workload=workload,
        answerer=model.open(workload),
        builder=builder,
        accelerator=accelerator,
        tracker=Tracker(run, estimate(run.about.method, prompts, workload)),
    )
    if learnt and settings.lora:
        context.local.add_lora()
    return context
