"""Shuffling: in each epoch, each example's evidence stands somewhere else."""

from collections.abc import Sequence
from random import Random

from zoe.perturb.move import places_of, with_evidence_at, with_units_shuffled
from zoe.records import GroundedExample
from zoe.stats.seeds import derive_seed
from zoe.training.method import Method

_DRAWS = 8  # for a place where the length limit doesn't cut the evidence


class Shuffle(Method):
    def epoch_examples(self, examples: Sequence[GroundedExample], epoch: int) -> Sequence[GroundedExample]:
        shuffled = list(examples)
        waiting = list(range(len(examples)))
        for draw in range(_DRAWS):
            drawn = [self._drawn(examples[index], epoch, draw) for index in waiting]
            cut = []
            for index, example, prompt in zip(waiting, drawn, self.bench.encoder.prompts(drawn), strict=True):
                if prompt.evidence_cut:
                    cut.append(index)
                else:
                    shuffled[index] = example
            waiting = cut
        return super().epoch_examples(shuffled, epoch)

    def _drawn(self, example: GroundedExample, epoch: int, draw: int) -> GroundedExample:
        """Sentences have an order of their own, so only the evidence leaves it."""
        random = Random(derive_seed(self.bench.settings.seed, "shuffle", epoch, draw, example.id))
        if self.bench.run.spec.unit == "sentence":
            return with_evidence_at(example, random.randrange(len(places_of(example, "lead"))))
        return with_units_shuffled(example, random)
