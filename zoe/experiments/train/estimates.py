"""How long runs of generative models will take, stage by stage."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from zoe.core.records import GroundedExample
from zoe.experiments.train.needs import responding_model
from zoe.methods import method_entry
from zoe.methods.auto import Step, cell_of_candidate, steps_of
from zoe.methods.sweep import SweepCell
from zoe.methods.zoe.inference import BLOCK
from zoe.models.device import Device
from zoe.models.kinds import Model, Workload, find_model
from zoe.models.local.cost import IMPORT_SECONDS, epoch_seconds
from zoe.models.local.model import LocalModel, trainable
from zoe.models.prompts import Prompt
from zoe.store import cache
from zoe.store.spec import Candidate, Settings
from zoe.training import stages
from zoe.training.stages import expected_seconds

# Of "train", "dev" and "test", and maybe "moved". Those of dev are the ones that its score takes.
Prompts = Mapping[str, Sequence[Prompt]]


def longest_of(prompts: Prompts) -> int:
    return max(prompt.length for part in prompts.values() for prompt in part)


def workload_of(
    model: Model, settings: Settings, device: Device, prompts: Prompts, test: Sequence[GroundedExample], *, learnt: int
) -> Workload:
    builder, memory = model.prompt_builder(settings), model.memory(settings, device, longest_of(prompts), learnt=learnt)
    target_tokens = fmean(min(builder.target_length(example), settings.max_new_tokens) for example in test[:200])
    choices = max(len(example.choices) for example in test) if model.gives_probabilities else 0
    return Workload(model, settings, device, memory, target_tokens, choices)


def training_stages(
    method: str, prompts: Prompts, workload: Workload, to_try: Sequence[Candidate] = ()
) -> dict[str, float]:
    """A training run's stages in order, each with its estimated time. `to_try` are the candidates that it trains."""
    if method_entry(method).line_up:
        seconds = {step.stage: _step_seconds(step, prompts, workload) for step in steps_of(to_try)}
    else:
        seconds = _tuning_stages(method, prompts, workload)
    seconds[stages.TESTING] = _answering(method, prompts["test"], workload)
    if prompts.get("moved"):
        seconds[stages.TESTING_MOVED] = _answering(method, prompts["moved"], workload)
    sharing = workload.settings.processes if workload.device.kind == "cuda" else 1
    return {stage: value / sharing for stage, value in seconds.items()}


def _step_seconds(step: Step, prompts: Prompts, workload: Workload) -> float:
    method, settings = cell_of_candidate(step.candidate)
    whole = _tuning_stages(method, prompts, replace(workload, settings=settings))
    seconds = step.training * sum(value for stage, value in whole.items() if stages.is_training(stage))
    if step.collects_responses:
        seconds += whole[stages.RESPONSES] + whole.get(stages.CHECKING, 0)
    return seconds + step.validations * _answering(method, prompts["dev"], workload)


def _tuning_stages(method: str, prompts: Prompts, workload: Workload) -> dict[str, float]:
    entry, settings = method_entry(method), workload.settings
    seconds, lengths = {}, [prompt.length for prompt in prompts["train"]]
    if responses := entry.responses(settings):
        responder = _untuned_model(method, workload)
        seconds[stages.RESPONSES] = responder.answering_seconds(workload, responses.per_example * lengths, untuned=True)
        if responses.are_checked:
            seconds[stages.CHECKING] = seconds[stages.RESPONSES] / 4
    if entry.trains:
        shape, training_cost = trainable(workload.model, entry.label).shape, entry.training_cost
        if responses and shape.is_decoder_only:  # it reads the prompt again for each response
            training_cost = 1 + responses.kept_share * responses.per_example
        for epoch in range(settings.epochs or 1):
            seconds[stages.training(epoch)] = training_cost * epoch_seconds(shape, workload, lengths)
            seconds[stages.validation(epoch)] = _answering(method, prompts["dev"], workload)
    elif entry.derives:
        seconds[stages.VALIDATING] = _answering(method, prompts["dev"], workload)
    return seconds


def moving_stages(method: str, prompts: Prompts, workload: Workload) -> dict[str, float]:
    return {stages.MOVING: _answering(method, prompts["test"], workload)}


def training_seconds(
    cells: Sequence[SweepCell],
    prompts: Prompts,
    workload: Workload,
    candidates: Mapping[SweepCell, Sequence[Candidate]],
) -> dict[SweepCell, float]:
    """For each run of a launch. What an earlier run has answered, in this launch or before it, costs nothing."""
    seconds, answered = dict[SweepCell, float](), dict[str, Answered]()
    for cell in cells:
        of_cell = {**prompts, "train": prompts["train"][: cell.settings.train_size]}
        workload_of_cell = replace(workload, settings=cell.settings)
        to_try = [candidate for candidate in candidates.get(cell, ()) if cell_of_candidate(candidate) not in cells]
        estimates = training_stages(cell.method, of_cell, workload_of_cell, to_try)
        if (shared := _shared_stage(cell.method, estimates)) and (stored := Answered.of(cell.method, workload_of_cell)):
            _leave_out_answered(estimates, shared, of_cell, answered.setdefault(stored.key, stored))
        seconds[cell] = _whole_run(estimates, workload) - (_shared_start(workload) if seconds else 0)
    return seconds


def training_traffic(cells: Sequence[SweepCell], prompts: Prompts) -> tuple[str, ...]:
    """A sentence for each model that the launch calls. No run takes a served model's answers from another."""
    lengths: dict[str, list[int]] = defaultdict(list)
    for method, settings in cells:
        lengths[str(settings.model)] += [prompt.length for part in ("test", "moved") for prompt in prompts[part]]
        if (responses := method_entry(method).responses(settings)) and responses.model:
            asked = prompts["train"][: settings.train_size]
            lengths[responses.model] += responses.per_example * [prompt.length for prompt in asked]
    return traffic_of([(find_model(name), cells[0].settings, of_model) for name, of_model in lengths.items()])


def traffic_of(calls: Sequence[tuple[Model, Settings, Sequence[int]]]) -> tuple[str, ...]:
    """From each model's prompts' lengths."""
    told = [(model.label, model.traffic(settings, lengths)) for model, settings, lengths in calls]
    return tuple(f"{label}: {sentence}" for label, sentence in told if sentence)


def moving_seconds(method: str, prompts: Prompts, workload: Workload) -> float:
    estimates = moving_stages(method, prompts, workload)
    if (shared := _shared_stage(method, estimates)) and (answered := Answered.of(method, workload)):
        _leave_out_answered(estimates, shared, prompts, answered)
    return _whole_run(estimates, workload)


def note_answered(method: str, estimates: Mapping[str, float], prompts: Prompts, workload: Workload) -> None:
    """Tell later estimates what a finished run has left in the cache."""
    if (shared := _shared_stage(method, estimates)) and (answered := Answered.of(method, workload)):
        answered.add(shared, _prompts_of(shared, prompts))
        answered.save()


def _answering(method: str, prompts: Sequence[Prompt], workload: Workload) -> float:
    entry = method_entry(method)
    lengths = [prompt.length for prompt in prompts]
    seconds = workload.model.answering_seconds(workload, lengths, untuned=not entry.has_weights)
    return entry.answering_cost * seconds


def _shared_stage(method: str, estimates: Mapping[str, float]) -> str | None:
    """The stage in which an untuned model answers. Later runs reuse its results."""
    if stages.RESPONSES in estimates:
        return stages.RESPONSES
    return None if method_entry(method).has_weights else next(iter(estimates))


def _untuned_model(method: str, workload: Workload) -> Model:
    other = responding_model(method, workload.settings)
    return find_model(other) if other else workload.model


def _prompts_of(stage: str, prompts: Prompts) -> Sequence[Prompt]:
    return prompts["train" if stage == stages.RESPONSES else "test"]


def _leave_out_answered(estimates: dict[str, float], stage: str, prompts: Prompts, answered: "Answered") -> None:
    new_share = answered.add(stage, _prompts_of(stage, prompts))
    for name in estimates.keys() & {stage, stages.CHECKING}:
        estimates[name] *= new_share


def _shared_start(workload: Workload) -> float:
    """On Linux, a launch's runs are forked from one process that has imported the libraries."""
    is_forked = sys.platform == "linux" and isinstance(workload.model, LocalModel) and workload.settings.processes == 1
    return IMPORT_SECONDS if is_forked else 0


def _whole_run(estimates: Mapping[str, float], workload: Workload) -> float:
    return workload.model.start_up_seconds() + expected_seconds(estimates, workload.device, workload.model.speed_key())


@dataclass
class Answered:
    """By the digests of blocks of prompts, since the cache gives back only whole batches."""

    key: str
    blocks: set[str]

    @classmethod
    def of(cls, method: str, workload: Workload) -> "Answered | None":
        """By the method's untuned model. None where its answers are not kept."""
        model_key = _untuned_model(method, workload).answers_key(workload.device)
        if model_key is None:
            return None
        key = cache.key_of(model_key, workload.settings.task, workload.settings.max_new_tokens)
        return cls(key, set(cache.read("answered", key) or ()))

    def add(self, stage: str, prompts: Sequence[Prompt]) -> float:
        """Count these as answered from now on, and return the share of them that is new."""
        size, new = BLOCK if stage == stages.RESPONSES else len(prompts), 0
        for start in range(0, len(prompts), size):
            block = prompts[start : start + size]
            digest = cache.digest_of((stage, [(prompt.messages, prompt.length) for prompt in block]))
            if digest not in self.blocks:
                self.blocks.add(digest)
                new += len(block)
        return new / len(prompts)

    def save(self) -> None:
        cache.write("answered", self.key, sorted(self.blocks))
