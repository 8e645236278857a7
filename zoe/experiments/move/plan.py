"""Everything about an evidence-moving test that can be known, or refused, before it starts."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Source
from zoe.core.records import GroundedExample, Skipped
from zoe.core.wording import Command, counts
from zoe.corpora.corpus import Corpus
from zoe.experiments.move import CUT, MoveSpec
from zoe.experiments.move.slots import shared_slots
from zoe.experiments.move.unseen import Overlap, overlap_with, unseen_examples
from zoe.experiments.move.variants import MovedExample, scored_moves, variants_of
from zoe.experiments.outside import Prompts, answers_from
from zoe.experiments.servers import at_its_server, is_served, notes_on_key, with_checked_server
from zoe.experiments.subjects import Named, Subject, command_of, models_found, subjects_of
from zoe.experiments.task_data import unit_of, with_task
from zoe.experiments.train.estimates import longest_of, moving_seconds, traffic_of, workload_of
from zoe.experiments.train.needs import check_fit, check_legible, input_limit, prepared_for
from zoe.experiments.train.notes import notes_on_chats
from zoe.models.device import why_on_the_cpu
from zoe.models.kinds import find_model
from zoe.models.prompts import PromptBuilder
from zoe.perturb.move import Slot, at_positions, has_room
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.kind import PreparedRun
from zoe.store.run import Run
from zoe.store.spec import Settings, parse_settings
from zoe.tasks.position import PositionRule, position_rule, rule_of_run
from zoe.text.locate import with_repeats_as_evidence

DEFAULT_TEST_SIZE = 100  # where a run is tested
NO_ROOM = "has no room for every position"
_LIMITS = {"max_input_tokens", "max_new_tokens"}
_OF_THE_TASK = {"task", "prompt", "metric"}


@dataclass(frozen=True, kw_only=True)
class MovePlan:
    source: Source
    subjects: list[Subject]
    overlaps: Mapping[str, Overlap]  # by the name of each subject that was trained
    settings: Settings  # of a model that is no run
    rule: PositionRule
    positions: list[Slot]
    examples: list[GroundedExample]
    left_out: dict[str, int]
    seconds: float
    notes: tuple[str, ...]
    device_notes: tuple[str, ...]
    traffic: tuple[str, ...]  # the calls that will leave this machine
    command: Command
    records: Mapping[str, int]  # each example's row in the corpus, by its id

    @property
    def sizes(self) -> str:
        return f"{len(self.examples):,} examples at {len(self.positions)} positions"

    @property
    def all_notes(self) -> list[str]:
        return [*self.notes, *(note for subject in self.subjects for note in self._on_overlap(subject))]

    @cached_property
    def variants(self) -> list[MovedExample]:
        return variants_of(self.examples, self.rule.name, self.positions)

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.rule.name, [variant.asked(self.settings, self.records) for variant in self.variants])

    def runs(self, *, name: str, submission: str) -> list[PreparedRun]:
        """A function is asked here, and a file is matched with the prompts."""
        return [self._run(number, subject, name, submission) for number, subject in enumerate(self.subjects, start=1)]

    def _run(self, number: int, subject: Subject, name: str, submission: str) -> PreparedRun:
        notes, predictions = [*self.notes, *self._on_overlap(subject)], []
        if subject.outside is not None:
            answers = answers_from(subject.outside, subject.name, self.prompts)
            moved = [(variant.slot, variant.example) for variant in self.variants]
            predictions = scored_moves(subject.settings, moved, answers.texts)
            notes += answers.notes
        tested = json.dumps([self.rule.name, self.positions, [example.id for example in self.examples]])
        spec = MoveSpec(
            kind="perturb-move",
            method=subject.method,
            name=name,
            submission=submission,
            created=datetime.now().astimezone(),
            needs=subject.needs,
            source=self.source,
            command=self.command,
            notes=tuple(notes),
            model_name=subject.name,
            run=subject.reference,
            position="relative" if self.rule.name == "relative" else "lead",
            unit=self.rule.unit,
            positions=tuple(self.positions),
            left_out=self.left_out,
            test_digest=hashlib.sha256(tested.encode()).hexdigest(),
            settings=subject.settings.model_copy(update={"test_size": len(self.examples)}),
            answered_in_training=self.overlaps.get(subject.name, Overlap()).answered,
        )
        records = {"test": prepared_for(subject.method, self.examples)}
        return PreparedRun(subject.suffix(number, "move"), spec, records, predictions)

    def _on_overlap(self, subject: Subject) -> list[str]:
        return self.overlaps.get(subject.name, Overlap()).notes(subject.name, self.rule.unit, len(self.examples))


def plan_move(
    corpus: Corpus | Run, models: Sequence[Named], given: Mapping[str, Any], position: str = "lead"
) -> MovePlan:
    """`given` holds the settings that the person chose, which override a run's own.

    In place of a corpus, a finished run offers the test set in its folder.
    """
    return _plan(corpus, models_found(models), given, position)


def plan_prompts(corpus: Corpus, given: Mapping[str, Any], position: str = "lead") -> MovePlan:
    """The test that a file of predictions is scored on, without a model."""
    return _plan(corpus, [], given, position)


def _plan(corpus: Corpus | Run, named: Sequence[Named], given: Mapping[str, Any], position: str) -> MovePlan:
    runs = list(dict.fromkeys(model for model in named if isinstance(model, Run)))
    wanted = _asked(corpus, runs, given)
    if isinstance(corpus, Corpus):
        source, opened_as, notes = corpus.source, corpus.opened_as, corpus.warnings
        unit, has_dialogues = unit_of(corpus, wanted.task), corpus.profile.has_dialogues
    else:
        source, opened_as, notes = corpus.spec.source, (corpus.spec.corpus,), []
        unit, has_dialogues = corpus.spec.unit, corpus.spec.position == "relative"
    rule = position_rule(position, unit)
    if rule.name == "relative" and not has_dialogues:
        raise InputError(f"Relative position needs dialogues, and {source.name} has none.")
    subjects = [at_its_server(subject, given) for subject in subjects_of(named, wanted, given)]
    given = with_checked_server(given, subjects)
    trained = {subject.run: subject.name for subject in subjects if subject.run and subject.has_weights}
    data = unseen_examples(corpus, runs, trained, wanted)
    pool = list(map(with_repeats_as_evidence, data.examples))
    if "max_input_tokens" not in given:
        subjects = [_with_room_for(pool, subject) for subject in subjects]
    loaded = [subject for subject in subjects if subject.outside is None]
    builders = [find_model(subject.model).prompt_builder(subject.settings) for subject in loaded]
    biased_rules = [data.rule, *(rule_of_run(run.spec) for run in runs)]
    for subject, builder in zip(loaded, builders, strict=True):
        check_legible(subject.name, builder, pool)
    positions = shared_slots(pool, rule.name, [biased.biased_place for biased in biased_rules])
    size = wanted.test_size or (DEFAULT_TEST_SIZE if runs else len(pool))
    examples, left_out = _movable(pool, rule.name, positions, builders, size)

    seconds, device_notes, calls = 0.0, list[str](), []
    for subject, builder in zip(loaded, builders, strict=True):
        moved = [copy for example in examples for copy in at_positions(example, rule.name, positions)]
        model, prompts = find_model(subject.model), {"test": builder.prompts(moved)}
        device = model.device(wanted)
        device_notes += [*why_on_the_cpu(wanted.device, device), *notes_on_key(subject.settings.base_url)]
        calls.append((model, subject.settings, [prompt.length for prompt in prompts["test"]]))
        check_fit(model, subject.settings, device, longest_of(prompts), learnt=0)
        workload = workload_of(model, subject.settings, device, prompts, examples, learnt=0)
        seconds += moving_seconds(subject.method, prompts, workload)
        notes += [
            note for note in notes_on_chats(subject.name, builder, subject.settings, examples) if note not in notes
        ]
    notes += data.notes
    if len(loaded) < max(1, len(subjects)) and given.keys() & _LIMITS:
        notes.append("The limits on tokens hold only for a model that ZOE loads. Other models get whole prompts.")
    groups = len({example.group for example in examples})
    if groups < MIN_GROUPS_FOR_VERDICT:
        notes.append(f"The examples come from {rule.short_of(groups, MIN_GROUPS_FOR_VERDICT)}.")
    return MovePlan(
        command=command_of(("perturb", "move", *opened_as), named, {"position": rule.name, **given}),
        source=source,
        subjects=subjects,
        overlaps={name: overlap_with(run, examples, unit) for run, name in trained.items()},
        settings=wanted,
        rule=rule,
        positions=positions,
        examples=examples,
        records=_rows_of(corpus, examples),
        left_out=left_out,
        seconds=seconds,
        notes=tuple(notes),
        device_notes=tuple(dict.fromkeys(device_notes)),
        traffic=traffic_of(calls),
    )


def _with_room_for(pool: Sequence[GroundedExample], subject: Subject) -> Subject:
    """A run keeps the limit that it was trained under."""
    if subject.outside is not None or (subject.run and not is_served(subject.model)):
        return subject
    model, settings = find_model(subject.model), subject.settings
    limit = input_limit(model, settings, model.device(settings), pool, learnt=0)
    return replace(subject, settings=settings.model_copy(update={"max_input_tokens": limit}))


def _movable(
    pool: Sequence[GroundedExample], position: str, slots: Sequence[Slot], builders: Sequence[PromptBuilder], size: int
) -> tuple[list[GroundedExample], dict[str, int]]:
    """The first so many that every model can read whole at every position, and the count of those passed over."""
    examples: list[GroundedExample] = []
    left_out: Counter[str] = Counter()
    for example in pool:
        if len(examples) == size:
            break
        if not has_room(example, position, slots):
            left_out[NO_ROOM] += 1
        elif any(
            prompt.is_cut for builder in builders for prompt in builder.prompts(at_positions(example, position, slots))
        ):
            left_out[CUT] += 1
        else:
            examples.append(example)
    if not examples:
        advice = " Raise the limit on input tokens." if CUT in left_out else ""
        raise InputError(f"No test example's evidence can be moved ({counts(left_out)}).{advice}")
    return examples, dict(left_out)


def _rows_of(corpus: Corpus | Run, examples: Sequence[GroundedExample]) -> dict[str, int]:
    """Where the reader gave no rows, the records of every split are counted in order."""
    if all(example.row is not None for example in examples):
        return {example.id: example.row or 0 for example in examples}
    records = replace(corpus, split=None).records() if isinstance(corpus, Corpus) else corpus.examples("test")
    counted = {record.id: row for row, record in enumerate(records) if not isinstance(record, Skipped)}
    return {example.id: counted[example.id] for example in examples}


def _asked(corpus: Corpus | Run, runs: Sequence[Run], given: Mapping[str, Any]) -> Settings:
    """The task is the runs', and so are the prompt and the metric of a model that is no run."""
    runs = [*runs, corpus] if isinstance(corpus, Run) else runs
    tasks = {run.spec.settings.task for run in runs} | ({given["task"]} if "task" in given else set())
    if len(tasks) > 1:
        raise InputError(f"One test is of one task, and these are of {' and '.join(sorted(tasks))}.")
    wanted = parse_settings({**(runs[0].spec.settings.model_dump(include=_OF_THE_TASK) if runs else {}), **given})
    wanted = with_task(corpus, wanted) if isinstance(corpus, Corpus) else wanted
    if wanted.task == "nli":
        raise InputError("Moving the evidence needs documents, and the task nli has labelled pairs.")
    if wanted.task == "instructions":
        raise InputError("Moving the evidence needs documents or options, and instructions have neither.")
    return wanted
