"""What a run needs of a corpus, a model and a machine: memory, disk and tagged records."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from zoe.corpora.reading import Profile
from zoe.errors import InputError
from zoe.methods import method_entry, methods_for
from zoe.models.device import Device
from zoe.models.files import ModelShape, read_shape
from zoe.models.prompts import Encoder, Prompt
from zoe.records import GroundedExample
from zoe.store.spec import Settings
from zoe.text.tagging import HOW_TO_GET, has_tagger, noun_phrases
from zoe.training.memory import MemoryPlan, adapter_parameters, plan_memory

_SURELY_TOO_MUCH = 1.15  # of the device's memory, since the estimate is rough
_LONGEST_ANSWER = 1024
_TARGETS_WHOLE = 0.98


def check_method(method: str, settings: Settings, profile: Profile, device: Device) -> None:
    entry, shape = method_entry(method), read_shape(str(settings.model))
    if settings.task not in entry.tasks:
        fitting = ", ".join(methods_for(settings.task, has_dialogues=profile.has_dialogues))
        raise InputError(f"{entry.label} doesn't fit the task {settings.task}. Choose from: {fitting}.")
    if entry.needs_dialogues and not profile.has_dialogues:
        raise InputError(f"{entry.label} needs dialogues, and this corpus has none.")
    if entry.needs_t5 and not shape.is_t5:
        raise InputError(f"{entry.label} works on a T5's encoder, and {settings.model} is no T5.")
    if entry.needs_noun_phrases and not has_tagger():
        raise InputError(f"{entry.label}: {HOW_TO_GET}")
    if other := settings.responses_from:
        Encoder.of(other, own := settings.model_copy(update={"model": other}))
        check_fit(own, read_shape(other), device, 1, trains=False)


def prepared_for(method: str, examples: Sequence[GroundedExample]) -> Sequence[GroundedExample]:
    """Examples that the method will answer. They are tagged here, so that a run's folder needs no tagger."""
    if not method_entry(method).needs_noun_phrases:
        return examples
    documents = list(dict.fromkeys(example.document for example in examples))
    found = dict(zip(documents, noun_phrases(documents), strict=True))
    return [replace(example, noun_phrases=found[example.document]) for example in examples]


def answer_limit(settings: Settings, examples: Sequence[GroundedExample]) -> int:
    """The usual limit or, where it would cut more than a few targets, one that has room for them."""
    model, usual = str(settings.model), settings.max_new_tokens
    shape, most = read_shape(model), _LONGEST_ANSWER
    if shape.max_positions:
        most = min(most, shape.max_positions - (settings.max_input_tokens if shape.is_decoder_only else 0))
    encoder = Encoder.of(model, settings.model_copy(update={"max_new_tokens": max(usual, most)}))
    lengths = sorted(len(encoder.target_for(example)) for example in examples)
    return max(usual, lengths[int(_TARGETS_WHOLE * len(lengths))])


def weights_gb(shape: ModelShape, settings: Settings) -> float:
    """What a finished run keeps. While it trains, its checkpoints take up to six times as much."""
    return 4 * (adapter_parameters(shape, settings.lora_rank) if settings.lora else shape.parameters) / 2**30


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
