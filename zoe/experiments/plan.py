"""Everything about a training submission that can be known, or refused, before it starts. No torch here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean

from zoe.corpora.corpus import Corpus
from zoe.errors import InputError
from zoe.experiments.prepared import PreparedRun
from zoe.experiments.splits import Split, digest_of, make_split
from zoe.finding import Row, Source
from zoe.methods import METHODS
from zoe.models.device import Device, available_devices, choose_device, default_model
from zoe.models.files import ModelShape, canonical_name, read_shape
from zoe.models.prompts import Encoder, Prompt
from zoe.records import GroundedExample
from zoe.registry import look_up
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.spec import RunSpec, Settings, default_lr
from zoe.tasks import get_task
from zoe.tasks.position import PositionRule, default_rule
from zoe.text.sentences import SPLITTER_VERSION
from zoe.training import stages
from zoe.training.cost import START_UP_SECONDS, CostModel
from zoe.training.memory import MemoryPlan, plan_memory

_SURELY_TOO_MUCH = 1.15  # of the device's memory, since the estimate is rough


@dataclass(frozen=True, kw_only=True)
class Plan:
    source: Source
    methods: tuple[str, ...]
    settings: Settings  # with every default filled in
    rule: PositionRule
    split: Split
    device: Device
    memory: MemoryPlan
    sample_prompt: str
    sample_target: str
    evidence_cut: list[Row]  # for each bin of positions: label, examples, cut
    seconds: dict[str, float]  # for each method
    notes: tuple[str, ...]  # stay with the runs' scores

    def runs(self, *, name: str, submission: str) -> list[PreparedRun]:
        parts = self.split.parts()
        return [PreparedRun(one, self.spec(one, name=name, submission=submission), parts) for one in self.methods]

    def spec(self, method: str, *, name: str, submission: str) -> RunSpec:
        return RunSpec(
            kind="train",
            method=method,
            name=name,
            submission=submission,
            created=datetime.now().astimezone(),
            source=self.source,
            position=self.rule.name,
            unit=self.rule.unit,
            splitter_version=SPLITTER_VERSION,
            split_rule=self.split.rule,
            test_digest=digest_of(self.split.test, self.rule),
            settings=self.settings,
            notes=self.notes,
        )


def plan_training(corpus: Corpus, methods: Sequence[str], wanted: Settings) -> Plan:
    methods = tuple(dict.fromkeys(method.lower() for method in methods))
    if not methods:
        raise InputError("Choose at least one method.")
    entries = [look_up(METHODS, method, "method") for method in methods]
    task = get_task(wanted.task)
    check_task(corpus, wanted.task)
    rule = default_rule(corpus.profile)
    wanted = wanted.model_copy(update={"train_on": wanted.train_on or ("biased" if corpus.entry else "all")})
    split = make_split(list(corpus.examples()), wanted, rule, partial=corpus.source.partial)

    device = choose_device(wanted.device, available_devices(), wanted.precision, wanted.processes)
    model = canonical_name(wanted.model or default_model(device))
    shape = read_shape(model)
    defaults = {
        "epochs": 1 if device.kind == "cpu" else 3,
        "lr": default_lr(wanted),
        "alpha": (corpus.entry and corpus.entry.alpha) or task.alpha,
        **{f"{part}_size": len(examples) for part, examples in split.parts().items()},
    }
    unset = {name: value for name, value in defaults.items() if getattr(wanted, name) is None}
    settings = wanted.model_copy(update={**unset, "model": model})

    encoder = Encoder.of(model, settings)
    prompts = {part: encoder.prompts(examples) for part, examples in split.parts().items()}
    memory = check_fit(settings, shape, device, longest_of(prompts), trains=any(entry.trains for entry in entries))
    every_example = [example for examples in split.parts().values() for example in examples]
    every_prompt = [prompt for part in prompts.values() for prompt in part]
    if all(prompt.evidence_cut for prompt in prompts["train"]):
        raise InputError(
            f"An input limit of {settings.max_input_tokens} tokens cuts the evidence of every training example. "
            "Raise the limit."
        )
    cost = cost_model(shape, device, encoder, split.test)
    gpus = settings.processes if device.kind == "cuda" else 1
    shown = next((index for index, example in enumerate(split.train) if example.history), 0)
    return Plan(
        source=corpus.source,
        methods=methods,
        settings=settings,
        rule=rule,
        split=split,
        device=device,
        memory=memory,
        sample_prompt=encoder.decode(prompts["train"][shown].ids, special_tokens=True),
        sample_target=encoder.decode(encoder.target(split.train[shown].target), special_tokens=True),
        evidence_cut=_cut_by_position(every_example, every_prompt, rule),
        seconds={
            method: START_UP_SECONDS + sum(stage_seconds(method, settings, prompts, cost).values()) / gpus
            for method in methods
        },
        notes=(
            *corpus.warnings,
            *_caveats(corpus, settings, split, rule),
            *_losses(encoder, settings, every_example, every_prompt),
        ),
    )


def cost_model(shape: ModelShape, device: Device, encoder: Encoder, examples: Sequence[GroundedExample]) -> CostModel:
    return CostModel(shape, device, fmean(len(encoder.target(example.target)) for example in examples[:200]))


def stage_seconds(
    method: str, settings: Settings, prompts: Mapping[str, Sequence[Prompt]], cost: CostModel
) -> dict[str, float]:
    """A run's stages in order, each with its estimated time."""
    lengths = {part: [len(prompt.ids) for prompt in encoded] for part, encoded in prompts.items()}
    seconds = {}
    if METHODS[method].collects_responses:
        seconds[stages.RESPONSES] = cost.generation(lengths["train"])
    for epoch in range((settings.epochs or 1) if METHODS[method].trains else 0):
        seconds[stages.training(epoch)] = cost.training(lengths["train"], settings.batch_size)
        seconds[stages.validation(epoch)] = cost.generation(lengths["dev"])
    return {**seconds, stages.TESTING: cost.generation(lengths["test"])}


def check_task(corpus: Corpus, task: str) -> None:
    if corpus.profile.task != task:
        holds = {"dialogue": "dialogues", "labelled": "labelled texts"}.get(corpus.profile.kind)
        raise InputError(
            f"The task {task} needs documents with questions and answers, and {corpus.name} holds "
            f"{holds or f'examples for {corpus.profile.task}'}, which ZOE has no task for."
        )


def longest_of(prompts: Mapping[str, Sequence[Prompt]]) -> int:
    return max(len(prompt.ids) for part in prompts.values() for prompt in part)


def check_fit(settings: Settings, shape: ModelShape, device: Device, longest: int, *, trains: bool) -> MemoryPlan:
    """`longest` is the longest prompt's length."""
    needed = longest + settings.max_new_tokens if shape.is_decoder_only else max(longest, settings.max_new_tokens)
    if shape.max_positions and needed > shape.max_positions:
        raise InputError(f"{settings.model} reads at most {shape.max_positions} tokens. Lower the length limit.")
    memory = plan_memory(shape, settings, device, longest, trains=trains)
    if memory.gb > _SURELY_TOO_MUCH * device.memory_gb:
        raise InputError(
            f"{settings.model} needs about {memory.gb:,.0f} GB for this, and the {device.kind.upper()} has "
            f"{device.memory_gb:.0f} GB. Choose {'LoRA or ' * (trains and not settings.lora)}a smaller model."
        )
    return memory


def _cut_by_position(examples: Sequence[GroundedExample], prompts: Sequence[Prompt], rule: PositionRule) -> list[Row]:
    bins = [rule.bin_of(rule.of(example)) for example in examples]
    cut = Counter(position for position, prompt in zip(bins, prompts, strict=True) if prompt.evidence_cut)
    return [
        {"position": rule.bin_label(position), "examples": count, "cut": cut[position]}
        for position, count in sorted(Counter(bins).items())
    ]


def _caveats(corpus: Corpus, settings: Settings, split: Split, rule: PositionRule) -> list[str]:
    """What limits the conclusions."""
    notes = []
    if settings.train_on == "biased":
        notes.append("This is a simulation: it trains on biased examples only, as the paper does.")
    if corpus.entry and corpus.entry.seen_by_flan and "flan" in str(settings.model).lower():
        notes.append(
            f"FlanT5 saw {corpus.entry.seen_by_flan} in its instruction tuning, so BASE is not new to this data."
        )
    groups = len({example.group for example in split.test if not rule.is_biased(example)})
    if groups < MIN_GROUPS_FOR_VERDICT:
        notes.append(
            f"The non-biased test examples come from {groups} of the {MIN_GROUPS_FOR_VERDICT} documents "
            "that a verdict needs."
        )
    return notes


def _losses(
    encoder: Encoder, settings: Settings, examples: Sequence[GroundedExample], prompts: Sequence[Prompt]
) -> list[str]:
    """What the model doesn't get to see."""
    notes = []
    if cut := sum(prompt.evidence_cut for prompt in prompts):
        notes.append(
            f"The limit of {settings.max_input_tokens:,} tokens cuts the evidence of {cut:,} of "
            f"{len(prompts):,} examples ({cut / len(prompts):.1%}), which favours early positions."
        )
    if cut := sum(encoder.cuts_target(example.target) for example in examples):
        notes.append(
            f"The answer limit of {settings.max_new_tokens:,} tokens cuts {cut:,} of {len(examples):,} targets."
        )
    if (unknown := encoder.unknown_share(prompts)) >= 0.01:
        notes.append(
            f"{unknown:.0%} of the input tokens are unknown to this model, which can't read that text. "
            "Choose a model whose vocabulary covers the corpus."
        )
    return notes
