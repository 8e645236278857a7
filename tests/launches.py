"""Launches that are finished, or seem to be running, without a model's work."""

from contextlib import contextmanager

from tests.builders import quick_plan, records_of
from zoe.store.library import new_submission, runs_folder
from zoe.store.run import Run
from zoe.tasks import get_task
from zoe.tasks.task import scored_prediction


def stopped_launch(model, name, methods=("ft", "zoe"), **settings):
    """Its runs are cancelled from the start, so that no worker takes them."""
    plan, submission = quick_plan(model, methods, **{"test_size": None, **settings}), new_submission()
    runs = []
    for method in methods:
        spec = plan.spec(method, name=name, submission=submission)
        hidden = Run.create(runs_folder() / f".{submission}-{method}", spec, records_of(plan))
        hidden.move_to("cancelled", only_from=("queued",))
        runs.append(Run(hidden.folder.rename(runs_folder() / f"{submission}-{method}")))
    return runs


def finish(run):
    """FT answers with each document's start, and the others are right."""
    task = get_task(run.spec.settings.task)
    answers = {
        example: example.document[:40] if run.spec.method == "ft" else example.target
        for example in run.examples("test")
    }
    rows = [scored_prediction(task, example, answer, evidence_cut=False) for example, answer in answers.items()]
    run.write_rows("predictions", rows)
    run.move_to("done", only_from=("cancelled", "running"))
    return run


def finished_launch(model, name, methods=("ft", "zoe"), **settings):
    return list(map(finish, stopped_launch(model, name, methods, **settings)))


@contextmanager
def running(run):
    """While it lasts, the worker starts no other run."""
    with run.execution_lock():
        run.move_to("running", only_from=("cancelled",))
        yield run
        if run.folder.exists():
            run.move_to("cancelled", only_from=("running",))


def report_progress(run, done):
    progress = {"stage": "Training", "done": done, "total": 100, "fraction": done / 100}
    run.write_note("progress", progress | {"seconds_left": 100 - done, "seconds_spent": done})
    run.write_rows("loss", [{"step": step, "target": 1 / step} for step in range(1, done + 1)])
