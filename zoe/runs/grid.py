"""One classifier's labels on each test set, and the weighted F1 of any of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from zoe.errors import InputError
from zoe.finding import Figure, Row
from zoe.records import LabelledText
from zoe.stats.bootstrap import Array, Resampled, summed_by_group
from zoe.stats.f1 import f1_counts, f1_of
from zoe.store.perturb_spec import ORIGINAL, PerturbTestSpec
from zoe.store.run import Run


@dataclass(frozen=True)
class Cell:
    """A whole test set with one classifier's labels. Unchanged texts keep the label that the original got."""

    spec: PerturbTestSpec
    tested_on: str
    kind: str  # original, replacement, control or out_of_sample
    texts: Sequence[LabelledText]
    predicted: Sequence[str]
    changed: Sequence[int] = ()

    @property
    def names(self) -> Row:
        return {"model": self.spec.model_name, "trained_on": self.spec.trained_on, "tested_on": self.tested_on}

    def only(self, indices: Sequence[int]) -> "Cell":
        return replace(
            self, texts=[self.texts[index] for index in indices], predicted=[self.predicted[index] for index in indices]
        )

    def flipped(self, original: "Cell") -> list[int]:
        return [index for index in self.changed if self.predicted[index] != original.predicted[index]]

    def confusion(self) -> list[Row]:
        counted = Counter(zip((str(text.label) for text in self.texts), self.predicted, strict=True))
        return [
            {**self.names, "label": label, "predicted": predicted, "count": count}
            for (label, predicted), count in sorted(counted.items())
        ]


def cells_of(run: Run) -> dict[str, Cell]:
    """A row of the grid, by what it was tested on."""
    run.require_done()
    spec, test = run.spec_of(PerturbTestSpec), run.texts("test")
    labels = {(row["tested_on"], row["id"]): row["label"] for row in run.rows("predictions")}
    try:
        original = [labels[ORIGINAL, text.id] for text in test]
        cells = {ORIGINAL: Cell(spec, ORIGINAL, ORIGINAL, test, original)}
        for variant in spec.variants:
            own = {text.id: text for text in run.texts(variant.records)}
            is_copy = variant.kind != "out_of_sample"
            texts = [own.get(text.id, text) for text in test] if is_copy else list(own.values())
            predicted = [labels[variant.name if text.id in own else ORIGINAL, text.id] for text in texts]
            changed = [index for index, text in enumerate(texts) if is_copy and text.id in own]
            cells[variant.name] = Cell(spec, variant.name, variant.kind, texts, predicted, changed)
    except KeyError:
        raise InputError(f"Run {run.id} is damaged: its predictions don't match its test sets.") from None
    return cells


class Paired:
    """The weighted F1 of several cells with the same examples, under the same resamples."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._count, self._examples = len(cells), len(cells[0].texts)
        true, groups = [str(text.label) for text in cells[0].texts], [text.group for text in cells[0].texts]
        labels = sorted(set(true))
        sums = [
            summed_by_group(f1_counts(true, cell.predicted, labels).reshape(len(true), -1), groups) for cell in cells
        ]
        self._resampled = Resampled(np.hstack(sums), np.arange(len(sums[0])))

    def combined(self, *weights: float) -> Figure:
        """A weighted sum of the cells' scores: `1, -1` is the first minus the second."""
        return replace(self._resampled.figure(lambda sums: self._scores(sums) @ np.array(weights)), n=self._examples)

    def largest_drop(self) -> tuple[int, Figure]:
        """The cells come in pairs, an original and its changed copy. Which pair drops most, and by how much."""
        pair, figure = self._resampled.largest(
            lambda sums: self._scores(sums)[..., ::2] - self._scores(sums)[..., 1::2]
        )
        return pair, replace(figure, n=self._examples)

    def _scores(self, sums: Array) -> Array:
        return f1_of(sums.reshape(*sums.shape[:-1], self._count, 3, -1))
