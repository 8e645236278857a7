"""Fit a split to a model's limits, so that it is never trained on what it can't see or say."""

from collections import Counter
from dataclasses import replace

from zoe.errors import InputError
from zoe.experiments.legibility import with_illegible_targets
from zoe.experiments.splits import Examples, Split
from zoe.models.prompts import Encoder
from zoe.models.window import around_evidence
from zoe.wording import counts

_TOO_LONG = "evidence longer than the input limit"
_ILLEGIBLE = "target in a script that the model can't write"


def fitted(split: Split, encoder: Encoder, limit: int) -> Split:
    """Training and dev examples keep their evidence in the input, or are left out. The test set stays as it is."""
    parts: dict[str, Examples] = {}
    left_out: Counter[str] = Counter()
    shortened = 0
    for part, examples in (("training", split.train), ("dev", split.dev)):
        parts[part], illegible = [], with_illegible_targets(encoder, examples)
        for example, prompt in zip(examples, encoder.prompts(examples), strict=True):
            kept = around_evidence(example, encoder) if prompt.evidence_cut else example
            if kept is None or example.id in illegible:
                left_out[_TOO_LONG if kept is None else _ILLEGIBLE] += 1
            else:
                parts[part].append(kept)
                shortened += prompt.evidence_cut
        if not parts[part] and len(illegible) == len(examples):
            raise InputError(f"The model can't write the script of any {part} example's target. Choose another model.")
        if not parts[part]:
            raise InputError(
                f"An input limit of {limit} tokens cuts the evidence of every {part} example. Raise the limit."
            )
    notes = list(split.notes)
    if shortened:
        notes.append(
            f"To keep their evidence within the limit of {limit:,} tokens, {shortened:,} training and dev examples "
            "lose some of the text before it."
        )
    if left_out:
        notes.append(f"{left_out.total():,} examples are left out of training and dev ({counts(left_out)}).")
    return replace(split, train=parts["training"], dev=parts["dev"], notes=tuple(notes))
