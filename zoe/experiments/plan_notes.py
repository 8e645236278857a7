"""What a person should know of a training plan before it runs, and beside its scores."""

from collections import Counter
from collections.abc import Sequence

from zoe.corpora.corpus import Corpus
from zoe.experiments.splits import Split
from zoe.finding import Row
from zoe.models.prompts import Encoder, Prompt
from zoe.records import GroundedExample
from zoe.stats.verdicts import MIN_GROUPS_FOR_VERDICT
from zoe.store.spec import Settings
from zoe.tasks.position import PositionRule
from zoe.tasks.template import as_answered


def cut_by_position(examples: Sequence[GroundedExample], prompts: Sequence[Prompt], rule: PositionRule) -> list[Row]:
    bins = [rule.bin_of(rule.of(example)) for example in examples]
    cut = Counter(position for position, prompt in zip(bins, prompts, strict=True) if prompt.evidence_cut)
    return [
        {"position": rule.bin_label(position), "examples": count, "cut": cut[position]}
        for position, count in sorted(Counter(bins).items())
    ]


def caveats(corpus: Corpus, methods: Sequence[str], settings: Settings, split: Split, rule: PositionRule) -> list[str]:
    """What limits the conclusions."""
    notes = []
    if settings.train_on == "biased":
        notes.append("This is a simulation: it trains on biased examples only, as the paper does.")
        if any("reweight" in method for method in methods):
            notes.append("Among biased examples alone, reweight has little to even out. It is for the data as it is.")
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


def losses(
    encoder: Encoder, settings: Settings, examples: Sequence[GroundedExample], prompts: Sequence[Prompt]
) -> list[str]:
    """What the model doesn't get to see."""
    notes = []
    if cut := sum(prompt.evidence_cut for prompt in prompts):
        notes.append(
            f"The limit of {settings.max_input_tokens:,} tokens cuts the evidence of {cut:,} of "
            f"{len(prompts):,} examples ({cut / len(prompts):.1%}), which favours early positions."
        )
    if cut := sum(encoder.cuts_target(as_answered(example.target, example, encoder.template)) for example in examples):
        notes.append(
            f"The answer limit of {settings.max_new_tokens:,} tokens cuts {cut:,} of {len(examples):,} targets."
        )
    if (unknown := encoder.unknown_share(prompts)) >= 0.01:
        notes.append(
            f"{unknown:.0%} of the input tokens are unknown to this model, which can't read that text. "
            "Choose a model whose vocabulary covers the corpus."
        )
    return notes
