"""A candidate's training, as a run inside auto's own. Whatever is cut short goes on from its checkpoint."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from zoe.core import processes
from zoe.core.errors import InputError
from zoe.core.registry import resolve
from zoe.methods import method_entry
from zoe.methods.auto import FIRST_LOOK
from zoe.stats.bootstrap import Array
from zoe.store import files
from zoe.store.run import Run
from zoe.store.spec import Candidate
from zoe.training import stages
from zoe.training.context import RunContext
from zoe.training.dev_score import DevSet
from zoe.training.method import Method
from zoe.training.stages import Reporter

R = TypeVar("R")

EARLY = "first-look"
_TRAINING_PART = (0.15, 0.85)  # of a trial's progress. Responses come before, and validation after


class Trial(Run):
    """It has the records of the run that tries it, but for the test set."""

    def __init__(self, parent: Run, candidate: Candidate) -> None:
        super().__init__(parent.scratch / "candidates" / str(parent.spec.candidates.index(candidate)))
        self.parent, self.candidate = parent, candidate
        changes = {"method": candidate.method, "settings": candidate.settings, "candidates": (), "needs": ()}
        self.__dict__["about"] = parent.spec.model_copy(update=changes)

    def has_records(self, split: str) -> bool:
        return not split.startswith("test") and self.parent.has_records(split)

    def records(self, split: str, record_type: type[R]) -> list[R]:
        assert not split.startswith("test")
        return self.parent.records(split, record_type)


@dataclass
class _Part:
    """Reports a trial's stages as hundredths of one stage of the whole run."""

    whole: Reporter
    stage: str
    epochs: int
    steps: tuple[float, float] = (0, 1)  # the shares of its training at which this part starts and ends
    shown: int = 0

    def report(self, stage: str, done: int, total: int) -> None:
        (start, end), (first, last), epochs = _TRAINING_PART, self.steps, range(self.epochs)
        share = start * done / total if stage == stages.RESPONSES else 0
        if stage in (names := list(map(stages.training, epochs))):
            trained = (names.index(stage) + done / total) / self.epochs
            share = start + (end - start) * (trained - first) / (last - first)
        elif stage in (stages.VALIDATING, stages.validation(epochs[-1])):
            share = end + (1 - end) * done / total
        self.shown = max(self.shown, min(100, round(100 * share)))
        self.whole.report(self.stage, self.shown, 100)


class Trials:
    """Each gives the scores of the dev copies. They take turns on the run's one model."""

    def __init__(self, context: RunContext) -> None:
        self._context = context

    def first_look(self, trial: Trial, stage: str) -> Array:
        from zoe.training.generative import tune

        if (scores := self._stored(trial, EARLY)) is not None:
            return scores
        method, dev = self._untuned(trial, stage, (0, FIRST_LOOK)), DevSet(trial)
        tune(method, until=FIRST_LOOK)
        scores = dev.scores_of(method.predict(dev.examples, stage=stages.VALIDATING))
        trial.write_note(EARLY, {"scores": scores.tolist()})
        return scores

    def finish(self, trial: Trial, stage: str, plain_weights: Path | None = None) -> Array:
        if (scores := self._stored(trial, "dev")) is not None:
            return scores
        if derives := method_entry(trial.candidate.method).derives:
            if processes.is_first():
                with files.folder_written_aside(trial.weights) as aside:
                    resolve(derives)(plain_weights, trial.candidate.settings, aside)
            self.wait()
            method, dev = self._loaded(trial, trial.weights, stage, (0, 1)), DevSet(trial)
            dev.record(method.predict(dev.examples, stage=stages.VALIDATING))
        else:
            self._untuned(trial, stage, (FIRST_LOOK if trial.note(EARLY) else 0, 1)).tune()
        self.drop_checkpoints(trial)
        return scores_of(trial)

    def drop_checkpoints(self, trial: Trial) -> None:
        self.wait()
        if processes.is_first():
            shutil.rmtree(trial.scratch, ignore_errors=True)

    def wait(self) -> None:
        """For the first process to have written what the others read."""
        assert self._context.accelerator
        self._context.accelerator.wait_for_everyone()

    def load(self, weights: str | Path) -> None:
        assert self._context.accelerator
        self._context.accelerator.free_memory()  # it holds on to each model that it has trained
        self._context.local.load(weights)

    def _stored(self, trial: Trial, note: str) -> Array | None:
        self.wait()
        try:
            return scores_of(trial, note) if trial.note(note) else None
        except InputError:  # damaged, so it is made again
            return None

    def _untuned(self, trial: Trial, stage: str, steps: tuple[float, float]) -> Method:
        method = self._loaded(trial, self._context.workload.model.name, stage, steps)
        if trial.candidate.settings.lora:
            self._context.local.add_lora()
        return method

    def _loaded(self, trial: Trial, weights: str | Path, stage: str, steps: tuple[float, float]) -> Method:
        self.load(weights)
        context, settings = self._context, trial.candidate.settings
        tracker = _Part(context.tracker, stage, settings.epochs or 1, steps)
        of_trial = replace(context, run=trial, workload=replace(context.workload, settings=settings), tracker=tracker)
        method: Method = method_entry(trial.candidate.method).load()(of_trial)
        return method


def scores_of(run: Run, note: str = "dev") -> Array:
    scores: Sequence[float] = run.note(note)["scores"]
    return np.array(scores)
