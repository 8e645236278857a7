"""Everything about a training submission that can be known, or refused, before it starts. No torch here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from zoe.core.errors import InputError
from zoe.core.finding import Row, Source
from zoe.core.records import GroundedExample
from zoe.core.registry import resolve
from zoe.core.wording import Command, flags
from zoe.corpora.corpus import Corpus
from zoe.experiments.servers import SERVER_SETTINGS, is_served, with_server
from zoe.experiments.splits import Examples, Split, digest_of, make_split
from zoe.experiments.task_data import task_data, with_task
from zoe.experiments.train.copies import answered_parts, in_view, plan_copies
from zoe.experiments.train.estimates import Prompts, longest_of, training_seconds, training_traffic, workload_of
from zoe.experiments.train.needs import (
    answer_limit,
    answers_learnt,
    check_fit,
    check_legible,
    check_method,
    fitted,
    input_limit,
    models_asked,
    prepared_for,
    responding_model,
    with_evidence_in_view,
)
from zoe.experiments.train.notes import caveats, cut_by_position, losses, notes_on_chats
from zoe.methods import method_entry, settings_classes
from zoe.methods.auto import Problem
from zoe.methods.auto.choice import line_up_in_words
from zoe.methods.sweep import (
    Sweep,
    SweepCell,
    cell_label,
    cell_of,
    grid,
    in_running_order,
    needs_of,
    settings_options,
    swept_settings,
)
from zoe.models.device import Device, available_devices, choose_device, default_model, why_on_the_cpu
from zoe.models.kinds import MemoryPlan, Model, find_model
from zoe.perturb.copies import TEST_COPIES, order_is_a_cue
from zoe.store.kind import PreparedRun
from zoe.store.spec import Candidate, RunSpec, Settings, default_lr
from zoe.tasks.position import PositionRule
from zoe.text.sentences import SPLITTER_VERSION

PROMPT_FILE = "prompt.txt"  # stands in a command for an edited prompt


@dataclass(frozen=True, kw_only=True)
class Plan:
    source: Source
    corpus: str  # the name or path that it was opened by
    settings: Settings  # that the runs share, with every default filled in
    seconds: dict[SweepCell, float]  # for each run, in their order
    filled: dict[SweepCell, SweepCell]  # what each cell that was asked for came to
    refused: dict[SweepCell, str]
    rule: PositionRule
    split: Split  # with the largest training set
    copies: dict[str, Examples]  # of dev and test, with the evidence moved
    candidates: dict[SweepCell, tuple[Candidate, ...]]  # of each run that chooses among some
    device: Device
    memory: MemoryPlan
    weights_gb: float  # of one tuned run
    sample_prompt: str
    sample_target: str
    evidence_cut: list[Row]  # for each bin of test positions: position, examples, cut
    notes: tuple[str, ...]  # stay with the runs' scores
    traffic: tuple[str, ...] = ()  # the calls that will leave this machine
    command: Command = ()

    @property
    def cells(self) -> list[SweepCell]:
        return list(self.seconds)

    @property
    def device_notes(self) -> tuple[str, ...]:
        return why_on_the_cpu(self.settings.device, self.device)

    @property
    def disk_gb(self) -> float:
        return self.weights_gb * sum(method_entry(cell.method).has_weights for cell in self.cells)

    @property
    def line_up_in_words(self) -> str:
        """Empty unless a run chooses."""
        return next((line_up_in_words(tried, self.split.dev, self.rule) for tried in self.candidates.values()), "")

    def runs(self, *, name: str, submission: str) -> list[PreparedRun]:
        suffixes, runs, answered = self._suffixes(), [], {}
        for cell, suffix in suffixes.items():
            spec = self.spec(cell.method, cell.settings, name=name, submission=submission)
            needs = tuple(f"{submission}-{suffixes[needed]}" for needed in needs_of(cell, self.cells))
            candidates = tuple(
                candidate.model_copy(update={"settings": _as_stored(candidate.method, candidate.settings)})
                for candidate in self.candidates.get(cell, ())
            )
            spec = spec.model_copy(update={"needs": needs, "candidates": candidates})
            if cell.method not in answered:
                parts = {"dev": self.split.dev, "test": self.split.test, **self.copies}
                answered[cell.method] = {part: prepared_for(cell.method, examples) for part, examples in parts.items()}
            train = self.split.natural if method_entry(cell.method).is_yardstick else self.split.train
            runs.append(
                PreparedRun(suffix, spec, {"train": train[: cell.settings.train_size], **answered[cell.method]})
            )
        return runs

    def spec(self, method: str, settings: Settings | None = None, *, name: str, submission: str) -> RunSpec:
        return RunSpec(
            kind="train",
            method=method,
            name=name,
            submission=submission,
            created=datetime.now().astimezone(),
            source=self.source,
            corpus=self.corpus,
            command=self.command,
            position=self.rule.name,
            unit=self.rule.unit,
            labels=self.rule.labels,
            patterns=self.rule.patterns,
            biased_place=self.rule.place,
            splitter_version=SPLITTER_VERSION,
            split_rule=self.split.rule,
            test_digest=digest_of(self.split.test, self.rule),
            settings=_as_stored(method, settings or self.settings),
            notes=self.notes,
        )

    def _suffixes(self) -> dict[SweepCell, str]:
        suffixes, taken, cells = {}, Counter[str](), self.cells
        for cell in cells:
            label = re.sub("[α-ω]", lambda greek: unicodedata.name(greek[0]).split()[-1], cell_label(cell, cells))
            words = "-".join(re.findall("[a-z0-9]+", label.lower()))[:80]
            taken[words] += 1
            suffixes[cell] = f"{words}-{taken[words]}" if taken[words] > 1 else words
        return suffixes


def _as_stored(method: str, settings: Settings) -> Settings:
    """A launch shares its server, but only the runs that call it keep it."""
    return with_server(settings, models_asked(method, settings), is_stored=True)


def plan_training(corpus: Corpus, methods: Sequence[str], wanted: Settings, sweep: Sweep | None = None) -> Plan:
    plan = plan_cells(corpus, wanted, grid(methods, wanted, sweep or {}))
    return replace(plan, command=_command(corpus, wanted, plan, sweep or {}))


def _command(corpus: Corpus, wanted: Settings, plan: Plan, sweep: Sweep) -> Command:
    """It spells out the model and the epochs, whose defaults depend on the machine."""
    usual = with_task(corpus, Settings(task=plan.settings.task))
    asked = {name: value for name, value in wanted if value != getattr(usual, name, None)}
    asked |= plan.settings.model_dump(include={"task", "model", "epochs"})
    asked |= {name: value for name, value in plan.settings if name in SERVER_SETTINGS}
    asked = {name: value for name, value in asked.items() if (name, value) not in SERVER_SETTINGS.items()}
    if "max_input_tokens" in wanted.model_fields_set and is_served(plan.settings.model):
        asked["max_input_tokens"] = wanted.max_input_tokens
    if "max_new_tokens" in wanted.model_fields_set or plan.settings.max_new_tokens != usual.max_new_tokens:
        asked["max_new_tokens"] = plan.settings.max_new_tokens
    if plan.settings.prompt is None or plan.split.test[0].is_multiple_choice:  # the default depends on the machine
        asked["max_input_tokens"] = plan.settings.max_input_tokens
    asked["prompt"] = PROMPT_FILE if plan.settings.prompt != usual.prompt else None
    methods = list(dict.fromkeys(cell.method for cell in plan.cells))
    return "train", *corpus.opened_as, *flags({"method": methods, **settings_options(asked, sweep)})


def plan_cells(corpus: Corpus, wanted: Settings, cells: Sequence[SweepCell], *, lenient: bool = False) -> Plan:
    """The cells differ from `wanted` in the swept settings alone.

    A `lenient` plan takes sizes as upper limits, and leaves out the cells that can't run.
    """
    models = [name for cell in cells for name in models_asked(*cell)]
    wanted = with_server(with_task(corpus, wanted), models)
    wanted = wanted.model_copy(update={"train_on": wanted.train_on or ("biased" if corpus.entry else "all")})
    data, sizes = task_data(corpus, wanted), {wanted.train_size, *(cell.settings.train_size for cell in cells)}
    splits, is_pooled = {}, corpus.source.partial or data.is_pooled
    for size in sizes:
        sized = wanted.model_copy(update={"train_size": size})
        splits[size] = make_split(data.examples, sized, data.rule, partial=is_pooled, shrink=lenient)
    split = max(splits.values(), key=lambda cut: len(cut.train))

    model = find_model(wanted.model or default_model(choose_device(wanted.device, available_devices())))
    device = model.device(wanted)
    settings = _with_defaults(wanted, corpus, model, device, split.train)
    whole = [*split.train, *split.dev, *split.test]
    if "max_input_tokens" not in wanted.model_fields_set:
        learnt = max(answers_learnt(cell.method, settings) for cell in cells)
        limit = input_limit(model, settings, device, whole, learnt=learnt)
        settings = settings.model_copy(update={"max_input_tokens": limit})
    builder = model.prompt_builder(settings)
    check_legible(model.name, builder, whole)
    split = fitted(split, builder, settings.max_input_tokens, data.rule.words.cut)
    if any(method_entry(cell.method).is_yardstick for cell in cells):
        split = replace(split, natural=with_evidence_in_view(split.natural, builder))
    is_cue = order_is_a_cue([*split.train, *split.dev], settings.task, data.rule.unit)
    copies, notes_on_copies = plan_copies(split, data.rule, builder, settings, order_is_a_cue=is_cue)
    kept = {example.id for example in split.train}
    train_sizes = {size: max(1, sum(example.id in kept for example in cut.train)) for size, cut in splits.items()}
    settings = settings.model_copy(
        update={"train_size": train_sizes[wanted.train_size], "dev_size": len(split.dev), "test_size": len(split.test)}
    )
    filled = {cell: _filled(cell, settings, corpus, train_sizes[cell.settings.train_size]) for cell in cells}
    refused = {}
    for cell in dict.fromkeys(filled.values()):
        try:
            check_method(*cell, corpus.profile, device, example=split.test[0])
        except InputError as error:
            if not lenient:
                raise
            refused[cell] = str(error)
    cells = in_running_order([cell for cell in dict.fromkeys(filled.values()) if cell not in refused])
    prompts = {part: builder.prompts(examples) for part, examples in answered_parts(split.parts() | copies).items()}
    candidates = {
        cell: _line_up(cell, corpus, split, prompts, is_cue=is_cue)
        for cell in cells
        if method_entry(cell.method).line_up
    }
    methods = list(dict.fromkeys(cell.method for cell in cells))
    tried = [candidate.method for line_up in candidates.values() for candidate in line_up]
    learnt = max(answers_learnt(method, settings) for method in methods)
    check_fit(model, settings, device, longest_of(prompts), learnt=learnt)
    workload = workload_of(model, settings, device, prompts, split.test, learnt=learnt)
    for other in {responding_model(*cell) for cell in cells} - {None}:
        check_legible(str(other), find_model(str(other)).prompt_builder(settings), split.train)
    judged = in_view(copies.get(TEST_COPIES, split.test), builder)
    shown = next((example for example in split.train if example.history), split.train[0])
    sample_prompt, sample_target = builder.sample(shown)
    return Plan(
        source=corpus.source,
        corpus=corpus.opened_as[0],
        settings=settings,
        seconds=training_seconds(cells, prompts, workload, candidates),
        traffic=training_traffic(cells, prompts),
        filled=filled,
        refused=refused,
        rule=data.rule,
        split=split,
        copies=copies,
        candidates=candidates,
        device=device,
        memory=workload.memory,
        weights_gb=model.weights_gb(settings),
        sample_prompt=sample_prompt,
        sample_target=sample_target,
        evidence_cut=cut_by_position(split.test, prompts["test"], data.rule),
        notes=(
            *corpus.warnings,
            *data.notes,
            *data.training_notes,
            *split.notes,
            *notes_on_copies,
            *caveats(corpus, [*methods, *tried], settings, data.rule, split.train, judged),
            *notes_on_chats(model.label, builder, settings, whole),
            *losses(builder, settings, split, prompts, data.rule),
        ),
    )


def _line_up(cell: SweepCell, corpus: Corpus, split: Split, prompts: Prompts, *, is_cue: bool) -> tuple[Candidate, ...]:
    def cell_for(method: str, changes: dict[str, Any]) -> SweepCell:
        asked = SweepCell(method, cell.settings.model_copy(update=changes))
        return _filled(asked, cell.settings, corpus, cell.settings.train_size or 0)

    problem = Problem(
        settings=cell.settings,
        order_is_a_cue=is_cue,
        has_labels=bool(split.dev[0].labels),
        dev_groups=len({example.group for example in split.dev}),
        dev_answers=len(prompts["dev"]),
        test_answers=len(split.test),
    )
    candidates: tuple[Candidate, ...] = resolve(method_entry(cell.method).line_up)(problem, cell_for)
    return candidates


def _with_defaults(
    wanted: Settings, corpus: Corpus, model: Model, device: Device, train: Sequence[GroundedExample]
) -> Settings:
    settings = wanted.model_copy(
        update={
            "model": model.name,
            "epochs": wanted.epochs or (1 if device.kind == "cpu" else 3),
            "lr": wanted.lr or default_lr(wanted),
        }
    )
    for kind in settings_classes(dict(settings)):
        settings = settings.model_copy(update=dict(kind.of(settings).filled(settings, corpus)))
    if corpus.entry or "max_new_tokens" in wanted.model_fields_set:
        return settings
    return settings.model_copy(update={"max_new_tokens": answer_limit(model, settings, train)})


def _filled(cell: SweepCell, shared: Settings, corpus: Corpus, train_size: int) -> SweepCell:
    swept = cell.settings.model_dump(include=set(swept_settings())) | {"train_size": train_size}
    for kind in method_entry(cell.method).settings_classes:
        swept.update(kind.of(cell.settings).filled(shared, corpus))
    return cell_of(cell.method, shared.model_copy(update=swept), shared)
