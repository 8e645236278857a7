"""A neural classifier and labelled texts, as a recipe for the loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from zoe.core.records import LabelledText
from zoe.models.classifiers.neural import Network, Tokens
from zoe.stats.classification import weighted_f1
from zoe.training.batching import by_cost
from zoe.training.recipe import Loss, Recipe
from zoe.training.stages import Reporter

Item = tuple[Tokens, int]


@dataclass(frozen=True, kw_only=True)
class ClassifierRecipe(Recipe[Item]):
    model: Network
    labels: Sequence[str]
    examples: Sequence[LabelledText]
    dev: Sequence[LabelledText]

    def items(self, epoch: int) -> list[Item]:
        labels = [self.labels.index(str(example.label)) for example in self.examples]
        return list(zip(self.model.encode(self.examples), labels, strict=True))

    def micro_batches(self, items: Sequence[Item]) -> list[list[int]]:
        return _batches(self.model, [tokens for tokens, _ in items])

    def loss(self, items: Sequence[Item]) -> Loss:
        logits = self.model([tokens for tokens, _ in items])  # (items, labels)
        wanted = torch.tensor([label for _, label in items], device=logits.device)
        losses = cross_entropy(logits.float(), wanted, reduction="none")
        return Loss(losses, {"target": losses})

    def dev_score(self, stage: str) -> float:
        predicted = [self.labels[index] for index in classify(self.model, self.dev, self.tracker, stage)]
        return weighted_f1([str(example.label) for example in self.dev], predicted)

    def save_weights(self, folder: Path) -> None:
        self.model.save(folder)

    def load_weights(self, folder: Path) -> None:
        self.model.load(folder)


def classify(model: Network, texts: Sequence[LabelledText], tracker: Reporter, stage: str) -> list[int]:
    """The likeliest output for each text."""
    encoded, outputs = model.encode(texts), dict[int, int]()
    model.eval()
    for batch in _batches(model, encoded):
        tracker.report(stage, len(outputs), len(texts))
        with torch.no_grad():
            outputs.update(zip(batch, model([encoded[index] for index in batch]).argmax(dim=1).tolist(), strict=True))
    tracker.report(stage, len(texts), len(texts))
    return [outputs[index] for index in range(len(texts))]


def _batches(model: Network, encoded: Sequence[Tokens]) -> list[list[int]]:
    return by_cost([len(tokens["input_ids"]) for tokens in encoded], 4096, model.tokens_a_batch_costs)
