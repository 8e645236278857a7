import errno
import shutil
from dataclasses import replace

import pytest
import torch

from tests.builders import finished_run, outcome, queued_run
from zoe.execute import execute
from zoe.methods import BUILT_IN
from zoe.models.answerer import by_length
from zoe.store.paths import home
from zoe.training import checkpoint
from zoe.training.batching import steps_of_epoch
from zoe.training.context import RunContext
from zoe.training.generative import GenerativeRecipe
from zoe.training.method import Method
from zoe.training.recipe import Loss
from zoe.training.stages import Tracker

RESUMABLE = {"epochs": 2, "checkpoint_seconds": 0, "test_size": 90, "train_size": 48}


class Killed(BaseException):
    """Like a signal, it passes every handler."""


def execute_until(run, stage, monkeypatch, done=1):
    report = Tracker.report

    def dying(tracker, name, count, total):
        report(tracker, name, count, total)
        if name == stage and count >= done:
            raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Tracker, "report", dying)
        execute(run)
    assert run.state == "interrupted"


@pytest.mark.slow
def test_the_same_seed_gives_the_same_run_and_another_does_not(tiny_model):
    first = outcome(finished_run(tiny_model, "zoe"))
    torch.rand(7)
    assert outcome(finished_run(tiny_model, "zoe")) == first
    assert outcome(finished_run(tiny_model, "zoe", seed=1)) != first


@pytest.mark.slow
def test_a_run_resumed_in_every_stage_equals_an_unbroken_one(tiny_model, monkeypatch):
    unbroken, run = finished_run(tiny_model, "zoe", **RESUMABLE), queued_run(tiny_model, "zoe", **RESUMABLE)
    stages = ["Collecting responses", "Training epoch 1", "Validating epoch 1", "Training epoch 2"]
    for stage in [*stages, "Validating epoch 2", "Answering the test set"]:
        execute_until(run, stage, monkeypatch, done=3)
    answered = run.progress().done
    execute(run)
    assert 0 < answered < 90
    assert f"Answering the test set: {90 - answered} of 90 to go" in run.log()
    assert "Resuming after step 3" in run.log()
    assert len({row["prediction"] for row in unbroken.rows("predictions")}) > 1
    assert outcome(run) == outcome(unbroken)
    assert (run.rows("loss"), run.rows("responses")) == (unbroken.rows("loss"), unbroken.rows("responses"))


@pytest.mark.slow
def test_steps_since_the_last_checkpoint_are_redone(tiny_model, monkeypatch):
    run = queued_run(tiny_model, epochs=2)
    execute_until(run, "Training epoch 2", monkeypatch, done=2)
    execute(run)
    assert "Resuming after step 3" in run.log()
    assert outcome(run) == outcome(finished_run(tiny_model, epochs=2))


@pytest.mark.slow
def test_a_full_disk_while_saving_fails_the_run_and_keeps_the_checkpoint_before(tiny_model, monkeypatch):
    run, save_file = queued_run(tiny_model, **RESUMABLE), checkpoint.save_file

    def filling_up(tensors, path):
        if path.name == "optimizer.safetensors" and len(run.rows("loss")) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        save_file(tensors, path)

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "save_file", filling_up)
        execute(run)
    assert run.state == "failed"
    assert "The disk is full. Free some space" in run.status().error
    execute(run)
    assert "Resuming after step 2" in run.log()
    assert outcome(run) == outcome(finished_run(tiny_model, **RESUMABLE))


@pytest.mark.slow
def test_the_best_epoch_is_tested_and_kept(tiny_model, monkeypatch):
    one_epoch = finished_run(tiny_model)
    scores = iter([0.5, 0.2, 0.5])
    monkeypatch.setattr(GenerativeRecipe, "dev_score", lambda *_: next(scores))
    run = finished_run(tiny_model, epochs=3)
    assert [row["best"] for row in run.rows("epochs")] == [True, False, False]
    assert outcome(run)[::2] == outcome(one_epoch)[::2]
    assert run.rows("loss")[-1]["loss"] < run.rows("loss")[0]["loss"]


class Hooked(Method):
    """Uses every hook that FT and ZOE don't."""

    def prepare(self, examples):
        self.steps = 0

    def epoch_examples(self, examples, epoch):
        return examples[: 16 + 8 * epoch]

    def after_step(self, step):
        self.steps += 1

    def state(self):
        return {"steps": torch.tensor(self.steps)}

    def restore(self, state):
        self.steps = int(state["steps"])

    def predict(self, examples, *, stage):
        return [str(self.steps)] * len(examples)


class Diverging(Method):
    def loss(self, model, items):
        return Loss(super().loss(model, items).per_example * float("nan"), {})


def register(monkeypatch, method):
    monkeypatch.setitem(BUILT_IN, "custom", replace(BUILT_IN["ft"], target=f"{__name__}:{method.__name__}"))


@pytest.mark.slow
def test_a_new_method_is_a_class_and_a_line(tiny_model, monkeypatch):
    register(monkeypatch, Hooked)
    run = queued_run(tiny_model, "custom", **RESUMABLE)
    execute_until(run, "Training epoch 2", monkeypatch)
    execute(run)
    assert {row["prediction"] for row in run.rows("predictions")} == {"5"}


@pytest.mark.slow
def test_a_loss_that_is_not_finite_fails_the_run(tiny_model, monkeypatch):
    register(monkeypatch, Diverging)
    run = queued_run(tiny_model, "custom")
    execute(run)
    assert run.state == "failed"
    assert "finite at step 1" in run.status().error


@pytest.mark.slow
def test_running_out_of_memory_is_explained(tiny_model, monkeypatch):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    monkeypatch.setattr(RunContext, "generate", exhausted)
    run = queued_run(tiny_model, "base")
    execute(run)
    assert "smaller model" in run.status().error


@pytest.mark.slow
def test_a_finished_folder_is_whole_and_holds_no_pickle(tiny_model, tmp_path):
    run = finished_run(tiny_model, "zoe")
    assert {path.name for path in run.folder.glob("[!.]*")} == {
        *("spec.json", "state.json", "environment.json", "progress.json", "alignment.json", "dev.json", "log.txt"),
        *("loss.jsonl", "epochs.jsonl", "responses.jsonl", "predictions.jsonl", "records", "weights"),
    }
    assert {path.suffix for path in run.weights.iterdir()} == {".json", ".safetensors"}
    assert run.note("environment")["versions"]["torch"] == torch.__version__
    assert not any(str(run.folder) in path.read_text() for path in run.folder.glob("*.json*"))
    again = finished_run(str(shutil.copytree(run.weights, tmp_path / "tuned")), "base")
    assert again.rows("predictions") == run.rows("predictions")


def test_batches_cover_every_example_once():
    epochs = [steps_of_epoch(19, 8, seed=0, epoch=epoch) for epoch in (0, 1)]
    assert [len(step) for step in epochs[0]] == [8, 8, 3]
    assert sorted(index for step in epochs[0] for index in step) == list(range(19))
    assert epochs[0] != epochs[1]
    assert by_length([10, 300, 40, 50, 20], 100) == [[1], [3, 2], [4, 0]]


@pytest.mark.slow
@pytest.mark.parametrize("content", ['{"0": "cut sho', "[1, 2]", '{"0": "half of a batch"}'])
def test_damaged_partial_answers_are_made_again(tiny_model, content):
    whole, run = (queued_run(tiny_model, "base", test_size=4) for _ in range(2))
    run.scratch.mkdir()
    for name in ("answering-the-test-set.json", "answering-the-test-set.jsonl"):  # the first is a release's
        (run.scratch / name).write_text(content)
    execute(run)
    shutil.rmtree(home() / "cache" / "answers")
    execute(whole)
    assert run.rows("predictions") == whole.rows("predictions") != []
