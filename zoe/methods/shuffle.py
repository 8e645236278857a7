"""Shuffling: in each epoch, each example's evidence stands somewhere else."""

from collections.abc import Sequence
from random import Random
from typing import Annotated

from zoe.core.records import GroundedExample
from zoe.corpora.documents.reframing import with_frames_apart
from zoe.methods import MethodSettings
from zoe.models.window import around_evidence
from zoe.perturb.move import with_evidence_scattered, with_units_shuffled
from zoe.perturb.tell_tales import stray_citation, tell_tale
from zoe.stats.seeds import derive_seed
from zoe.store.setting import Setting, Swept
from zoe.store.spec import Share
from zoe.training.method import Method

_MANY_TOGETHER = 0.1
_DRAWS = 8  # for a place where the length limit doesn't cut the evidence


class ShuffleSettings(MethodSettings):
    shuffled_share: Annotated[
        Share,
        Setting(
            "Shuffled share",
            "The share of the examples that shuffle reorders in each epoch. At 0 it is FT.",
            swept=Swept(example=(0.5, 1), in_words="{:.0%} shuffled".format, is_ablation=True),
            step=0.25,
        ),
    ] = 1.0


class Shuffle(Method):
    def epoch_examples(self, examples: Sequence[GroundedExample], epoch: int) -> Sequence[GroundedExample]:
        if self.context.run.spec.format == 1:
            examples = with_frames_apart(examples, self.context.run.spec.unit)
        shuffled, prompt_tokenizer = list(examples), self.context.prompt_tokenizer
        waiting = self._chosen(examples, epoch)
        for draw in range(_DRAWS):
            for index in waiting:
                shuffled[index] = self._drawn(examples[index], epoch, draw)
            prompts = prompt_tokenizer.prompts([shuffled[index] for index in waiting])
            waiting = [index for index, prompt in zip(waiting, prompts, strict=True) if prompt.evidence_cut]
        for index in waiting:  # left as they were, very long documents would keep their bias
            shuffled[index] = around_evidence(shuffled[index], prompt_tokenizer) or examples[index]
        return super().epoch_examples(shuffled, epoch)

    def _chosen(self, examples: Sequence[GroundedExample], epoch: int) -> list[int]:
        settings = self.context.settings
        order = sorted(range(len(examples)), key=lambda index: derive_seed(settings.seed, "share", epoch, index))
        return order[: round(ShuffleSettings.of(settings).shuffled_share * len(examples))]

    def _drawn(self, example: GroundedExample, epoch: int, draw: int) -> GroundedExample:
        """Sentences have an order of their own, so only the evidence leaves it."""
        random = Random(derive_seed(self.context.settings.seed, "shuffle", epoch, draw, example.id))
        if self.context.run.spec.unit == "sentence":
            return with_evidence_scattered(example, random)
        return with_units_shuffled(example, random)


def caveats(train: Sequence[GroundedExample], unit: str) -> list[str]:
    """What a plan says against it."""
    notes = []
    if told := tell_tale(train, unit):
        notes.append(f"{told}, so a shuffled model can go by it in place of position. Take it out of the data.")
    if stray := stray_citation(train, unit):
        notes.append(f"{stray}, so shuffle would teach wrong citations. Cite as [1] does.")
    stuck = sum(example.evidence_unit in example.fixed_units for example in train)
    if anchored := sum(bool(example.fixed_units) for example in train):
        notes.append(
            f"{anchored:,} of {len(train):,} training questions have an option that refers to others, as “all of the "
            f"above” does. Such options keep their place under shuffle, and so does the right one in {stuck:,}."
        )
    together = sum(example.previous_unit in example.evidence_units for example in train)
    if together > _MANY_TOGETHER * len(train):
        notes.append(
            f"{together:,} of {len(train):,} training examples have their evidence in the previous answer's "
            f"{unit}. No order can part the two, so under shuffle they stay at relative position 0."
        )
    return notes
