"""What a person should know of a training plan before it runs, and beside its scores."""

from collections import Counter
from collections.abc import Mapping, Sequence

from zoe.core.finding import Row
from zoe.core.records import GroundedExample
from zoe.core.registry import resolve
from zoe.corpora.corpus import Corpus
from zoe.experiments.servers import is_served
from zoe.experiments.splits import Split
from zoe.experiments.train.needs import limit_for_all
from zoe.methods import method_entry
from zoe.models.device import ANY_SCRIPT_MODEL
from zoe.models.plain_text import in_order
from zoe.models.prompts import Prompt, PromptBuilder
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.spec import Settings
from zoe.tasks import get_task
from zoe.tasks.position import PositionRule

_REPLACED = (
    "The prompt replaces the chats' own messages, so the model doesn't get them as the file has them. "
    "Without a prompt, it does."
)


def cut_by_position(examples: Sequence[GroundedExample], prompts: Sequence[Prompt], rule: PositionRule) -> list[Row]:
    bins = [rule.bin_of(rule.of(example)) for example in examples]
    cut = Counter(position for position, prompt in zip(bins, prompts, strict=True) if prompt.evidence_cut)
    return [
        {"position": rule.bin_label(position), "examples": count, "cut": cut[position]}
        for position, count in sorted(Counter(bins).items())
    ]


def caveats(
    corpus: Corpus,
    methods: Sequence[str],
    settings: Settings,
    rule: PositionRule,
    train: Sequence[GroundedExample],
    judged: Sequence[GroundedExample],
) -> list[str]:
    """What limits the conclusions. `judged` has the test examples that a verdict can rest on."""
    notes = []
    parts = [part for method in methods for part in method_entry(method).parts]
    if settings.train_on == "biased" and not is_served(settings.model):
        notes.append("This is a simulation: it trains on biased examples only, as the paper does.")
        notes += dict.fromkeys(part.caveat_when_simulated for part in parts if part.caveat_when_simulated)
    if corpus.entry and corpus.entry.seen_by_flan and "flan" in str(settings.model).lower():
        notes.append(
            f"FlanT5 saw {corpus.entry.seen_by_flan} in its instruction tuning, so BASE is not new to this data."
        )
    if any(label.isdigit() for label in rule.labels):
        notes.append(
            "The labels are numbers, which tell an untuned model nothing. Give them as words, for BASE and ZOE."
        )
    for of_method in dict.fromkeys(part.caveats for part in parts if part.caveats):
        notes += resolve(of_method)(train, rule.unit)
    groups = len({example.group for example in judged if not rule.is_biased(example)})
    if judged and not groups and not rule.labels:
        notes.append(f"Every test example that counts has {rule.biased_trait()}, so a comparison can give no verdict.")
    elif groups < MIN_GROUPS_FOR_VERDICT:
        notes.append(f"The non-biased test examples come from {rule.short_of(groups, MIN_GROUPS_FOR_VERDICT)}.")
    return notes


def notes_on_chats(
    model: str, builder: PromptBuilder, settings: Settings, examples: Sequence[GroundedExample]
) -> list[str]:
    """Where what a model gets differs from the person's own messages."""
    chats = list(filter(builder.uses_chat, examples))
    if not chats:
        is_replaced = any(example.chat for example in examples)
        return [_REPLACED] if is_replaced else []
    notes, prompts = [], builder.prompts(chats)
    if fallbacks := in_order(fallback for prompt in prompts for fallback in prompt.fallbacks):
        changes = "; ".join(fallback.in_words for fallback in fallbacks)
        notes.append(f"{model} has no chat template that takes these chats as they are. It gets {changes}.")
    if shortened := [
        chat for chat, prompt in zip(chats, prompts, strict=True) if prompt.turns_dropped or prompt.is_cut
    ]:
        lost = {
            "their oldest turns": sum(prompt.turns_dropped > 0 for prompt in prompts),
            f"some of their {get_task(settings.task).unit or 'document'}": sum(prompt.is_cut for prompt in prompts),
        }
        how = ", and ".join(f"{count:,} lose {what}" for what, count in lost.items() if count)
        notes.append(
            f"{len(shortened):,} of {len(chats):,} chats are longer than the limit of {settings.max_input_tokens:,} "
            f"tokens: {how}. A limit of {limit_for_all(builder, shortened):,} has room for all."
        )
    if settings.history_turns != Settings.model_fields["history_turns"].default:
        notes.append("The number of earlier turns applies only to a task's prompt. These chats keep their own history.")
    return notes


def losses(
    builder: PromptBuilder,
    settings: Settings,
    split: Split,
    prompts: Mapping[str, Sequence[Prompt]],
    rule: PositionRule,
) -> list[str]:
    """What the model doesn't get to see."""
    notes, examples = [], [*split.train, *split.dev, *split.test]
    if cut := sum(prompt.evidence_cut for prompt in prompts["test"]):
        notes.append(
            f"The limit of {settings.max_input_tokens:,} tokens cuts the {rule.words.cut} of {cut:,} of "
            f"{len(split.test):,} test examples, which stay out of the verdict."
        )
    if cut := sum(builder.target_length(example) > settings.max_new_tokens for example in examples):
        notes.append(
            f"The answer limit of {settings.max_new_tokens:,} tokens cuts {cut:,} of {len(examples):,} targets."
        )
    if (unknown := builder.unknown_share([prompt for part in prompts.values() for prompt in part])) >= 0.01:
        notes.append(
            f"{unknown:.0%} of the input tokens are unknown to this model, so it can't tell those words "
            f"or signs apart. {ANY_SCRIPT_MODEL} reads any text."
        )
    return notes
