"""Any model's predictions, as a finished run of kind `score`."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from zoe.corpora.corpus import Corpus
from zoe.corpora.predictions import Predictions
from zoe.errors import InputError
from zoe.experiments.splits import digest_of
from zoe.experiments.task_data import task_data, with_task
from zoe.methods import OUTSIDE
from zoe.records import GroundedExample
from zoe.runs.queue import new_submission
from zoe.store.library import runs_folder
from zoe.store.run import Run
from zoe.store.spec import RunSpec, parse_settings
from zoe.tasks import get_task, main_metric
from zoe.tasks.answers import answers_to, labels_named_by
from zoe.tasks.scoring import scored_prediction
from zoe.text.sentences import SPLITTER_VERSION

_OF_THE_TEST_SET = {"task", "prompt", "metric", "history_turns", "split_seed", "test_size", "test_mix"}
_IDS_SHOWN = 5


def score_predictions(against: Corpus | Run, given: Predictions, *, name: str | None = None, **settings: Any) -> Run:
    """Against a run, a missing prediction counts as empty, so that the two pair up. Against a corpus it is left out."""
    first = dict(reversed(given.rows))
    if isinstance(against, Run):
        if settings.get("task", against.spec.settings.task) != against.spec.settings.task:
            raise InputError(f"Run {against.id} is of the task {against.spec.settings.task}, and so is its test set.")
        test = known = against.examples("test")
        about = against.spec.model_dump(
            include={"position", "unit", "labels", "splitter_version", "split_rule", "test_digest"}
        )
        wanted = parse_settings(against.spec.settings.model_dump(include=_OF_THE_TEST_SET) | settings)
        source, notes, fate = against.spec.source, [], "and count as empty"
        main_metric(wanted)
    else:
        wanted = with_task(against, parse_settings(settings))
        data = task_data(against, wanted)
        known, test = data.examples, [example for example in data.examples if example.id in first]
        about = {"position": data.rule.name, "unit": data.rule.unit, "labels": data.rule.labels}
        about |= {"splitter_version": SPLITTER_VERSION, "split_rule": "the examples that have a prediction"}
        about["test_digest"] = digest_of(test, data.rule)
        source, notes, fate = against.source, [*against.warnings, *data.notes], "and are left out"
    ids = {example.id for example in known}
    if not ids & first.keys():
        raise InputError(
            f"No id in {given.name} is in the test set. It starts with '{given.rows[0][0][:60]}', "
            f"and the test set with '{known[0].id}'. `zoe runs export RUN DIR --prompts` lists the ids."
        )
    notes += _mismatches(given, known, fate)
    submission = new_submission()
    spec = RunSpec(
        kind="score",
        method=OUTSIDE,
        name=" ".join((name or "").split()) or given.name,
        submission=submission,
        created=datetime.now().astimezone(),
        source=source,
        notes=tuple(notes),
        settings=parse_settings(wanted.model_dump(include=_OF_THE_TEST_SET) | {"test_size": len(test)}),
        **about,
    )
    task = get_task(wanted.task)
    rows = [scored_prediction(task, example, first.get(example.id, ""), evidence_cut=False) for example in test]
    return Run.create(runs_folder() / f"{submission}-{OUTSIDE}", spec, {"test": test}, predictions=rows)


def _mismatches(given: Predictions, known: Sequence[GroundedExample], fate: str) -> list[str]:
    first, times = dict(reversed(given.rows)), Counter(example_id for example_id, _ in given.rows)
    ids, labels = {example.id for example in known}, known[0].labels
    accepted = [" or ".join(dict.fromkeys(names)) for names in answers_to(tuple(labels)).items()]
    found = {
        f"Missing ids, which have no prediction {fate}": [example.id for example in known if example.id not in first],
        "Extra ids, which are not in the test set and are ignored": [one for one in times if one not in ids],
        "Repeated ids, of which the first prediction counts": [one for one, count in times.items() if count > 1],
        f"Predictions that are none of the labels ({', '.join(accepted)}) and count as wrong": [
            f"{one}: '{said[:30]}'"
            for one, said in first.items()
            if labels and one in ids and not labels_named_by(said, labels)
        ],
    }
    return [f"{what}: {len(own):,} ({_first_few(own)})." for what, own in found.items() if own]


def _first_few(ids: Sequence[str]) -> str:
    return ", ".join(one[:60] or "(blank)" for one in ids[:_IDS_SHOWN]) + ", …" * (len(ids) > _IDS_SHOWN)
