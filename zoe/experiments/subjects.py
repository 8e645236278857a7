"""The models that a test asks: by name, as finished runs, or as functions and files of answers."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zoe.core.errors import InputError, RunError
from zoe.core.wording import Command, flags
from zoe.corpora.predictions import Predictions
from zoe.experiments.outside import Outside, name_of_outside
from zoe.methods import OUTSIDE, method_entry
from zoe.models.kinds import find_model
from zoe.store.library import find_run, matching_runs, runs_folder
from zoe.store.run import Run
from zoe.store.spec import Settings, parse_settings

Named = str | Run | Outside
_ANY_MACHINE = {"device": "auto", "precision": "auto", "processes": 1}


@dataclass(frozen=True)
class Subject:
    """A model, a finished run with the settings that it was trained under, or a model that ZOE doesn't load."""

    name: str
    method: str
    settings: Settings
    run: Run | None = None
    outside: Outside | None = None

    @property
    def has_weights(self) -> bool:
        return self.run is not None and method_entry(self.method).has_weights

    @property
    def model(self) -> str:
        return str(self.run.weights if self.run and self.has_weights else self.settings.model)

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.run.id,) if self.run and self.has_weights else ()

    @property
    def reference(self) -> str | None:
        """To the run with its weights: its id where it will lie beside the test, so that both can travel together."""
        if not (self.run and self.has_weights):
            return None
        return self.run.id if self.run.folder.parent == runs_folder() else str(self.run.folder)

    def suffix(self, number: int, test: str) -> str:
        """Of its run's id."""
        return "-".join([str(number), test, *re.findall("[a-z0-9]+", self.name.lower())[-3:]])[:60]


def require_one_source(models: Sequence[object], prompts: object | None, predictions: Sequence[object]) -> None:
    """A model's input limit and training data decide a test's examples, so a file's answers would not fit it."""
    if bool(models) + (prompts is not None) + bool(predictions) != 1:
        raise InputError(
            "Give exactly one of: models or finished runs to test (--model), a file to write the prompts to "
            "(--prompts), or the answers to those prompts (--predictions)."
        )


def models_found(models: Sequence[object]) -> list[Named]:
    if not models:
        raise InputError("Choose at least one model or finished run, with --model.")
    return list(map(_found, models))


def model_of_test(test: Run, reference: str | None, settings: Settings) -> str:
    """What a queued test loads."""
    weights = Run(test.folder.parent / reference).weights if reference else None
    if weights and not weights.is_dir():
        raise RunError(
            f"It needs the weights of run {reference}, which is gone. Put that run's folder beside this one."
        )
    return str(weights or settings.model)


def command_of(start: Command, named: Sequence[Named], options: Mapping[str, Any]) -> Command:
    """Empty for a test of a function, which no command can repeat."""
    if any(map(callable, named)):
        return ()
    models = [model.id if isinstance(model, Run) else model for model in named if isinstance(model, str | Run)]
    files = [model.path for model in named if isinstance(model, Predictions)]
    if not models:
        options = {name: value for name, value in options.items() if name != "device"}
    return (*start, *flags({"model": models, "predictions": files, **options}))


def _found(model: object) -> Named:
    if isinstance(model, str | os.PathLike):
        name = os.fspath(model)
        return find_run(name) if matching_runs(name) else name
    if isinstance(model, Run | Predictions) or callable(model):
        return model
    raise InputError(
        f"A model is a name, a run, or a function from messages to text. One is of type {type(model).__name__}."
    )


def subjects_of(named: Sequence[Named], wanted: Settings, given: Mapping[str, Any]) -> list[Subject]:
    """A model that is named twice is loaded once."""
    subjects: list[Subject] = []
    for place, model in enumerate(named):
        if not isinstance(model, str | Run):
            subjects.append(Subject(name_of_outside(model, len(subjects) + 1), OUTSIDE, wanted, outside=model))
        elif model not in named[:place]:
            subjects.append(_subject(model, wanted, {**_ANY_MACHINE, **given}))
    return _named_apart(subjects)


def _subject(run: str | Run, wanted: Settings, given: Mapping[str, Any]) -> Subject:
    if not isinstance(run, Run):
        model = find_model(run)
        return Subject(model.label, "base", wanted.model_copy(update={"model": model.name}))
    if run.kind.is_uploaded:
        raise InputError(f"Run {run.id} holds predictions, and no model that could answer again.")
    if run.state != "done":
        raise InputError(f"Run {run.id} is {run.state}. Only a finished run can be tested.")
    subject = Subject(
        method_entry(run.spec.method).label,
        run.spec.method,
        parse_settings({**run.spec.settings.model_dump(), **given, "metric": wanted.metric}),
        run,
    )
    if subject.has_weights and not run.weights.is_dir():
        advice = " The example runs ship without them: run the quick demo, and test its runs."
        raise InputError(f"Run {run.id} has no weights.{advice if run.spec.example else ''}")
    return subject


def _named_apart(subjects: Sequence[Subject]) -> list[Subject]:
    """By the names that people gave their runs or, where those are the same too, by their ids."""
    names = Counter(subject.name for subject in subjects)
    given = Counter((subject.name, subject.run.about.name) for subject in subjects if subject.run)

    def apart(subject: Subject, number: int) -> Subject:
        if subject.outside is not None:
            detail = str(number)
        elif subject.run is None:
            detail = subject.model
        elif given[subject.name, subject.run.about.name] == 1:
            detail = subject.run.about.name
        else:
            detail = subject.run.id
        return replace(subject, name=f"{subject.name} ({detail})")

    numbered = enumerate(subjects, start=1)
    return [apart(subject, number) if names[subject.name] > 1 else subject for number, subject in numbered]
