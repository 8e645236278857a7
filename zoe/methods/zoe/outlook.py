"""Whether ZOE has anything to work with, which is known before training starts."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean

from zoe.methods.zoe.alignment import Judged, overlap
from zoe.methods.zoe.inference import Response
from zoe.stats.exact import LEVEL, binomial_tail
from zoe.text.locate import locate

_FEW_KEPT = 0.1  # of the examples
_A_REPEAT = 0.9  # in ROUGE-L
_MOSTLY = 0.9
_FEWEST_TO_TELL = 30


def warnings_about(judged: Sequence[Judged], unit: str) -> list[str]:
    kept = [one.response for one in judged if one.dropped_by is None]
    served, examples = ({one.example.id for one in own} for own in (kept, [one.response for one in judged]))
    warnings = []
    if len(served) < _FEW_KEPT * len(examples):
        warnings.append(
            f"Only {len(served):,} of {len(examples):,} examples keep a response, so ZOE will be close to FT. "
            "Try another prompt, a lower threshold or a larger model."
        )
    repeats = sum(one.text == one.example.target if one.example.labels else overlap(one) >= _A_REPEAT for one in kept)
    if kept and repeats >= _MOSTLY * len(kept):
        warnings.append(
            f"{repeats:,} of the {len(kept):,} kept responses only repeat their targets, so ZOE will be close to FT."
        )
    trials = _trials([one.response for one in judged])
    if len(trials) >= _FEWEST_TO_TELL:
        hits, chance = sum(hit for hit, _ in trials), fmean(chance for _, chance in trials)
        if binomial_tail(hits, len(trials), chance) >= LEVEL:
            warnings.append(
                f"The untuned model is at chance: it finds the right {'label' if unit == 'pair' else unit} for "
                f"{hits / len(trials):.0%} of the training examples, against {chance:.0%}. "
                "ZOE has nothing to learn from it. Try a larger model, or take its responses from one."
            )
    return warnings


def _trials(responses: Sequence[Response]) -> list[tuple[bool, float]]:
    """For each example, whether the model was right, and the chance of that. No question is the right one."""
    if responses[0].asked_for:
        return []
    if not responses[0].example.labels:
        return [
            (
                locate(one.text, one.example.unit_texts) in one.example.evidence_units,
                len(one.example.evidence_units) / len(one.example.units),
            )
            for one in responses
            if len(one.example.units) > len(one.example.evidence_units)
        ]
    by_example = groupby(responses, key=lambda one: one.example.id)
    likeliest = [max(own, key=lambda one: one.probability or 0.0) for _, own in by_example]
    targets = [one.example.target for one in likeliest]
    shares = {label: targets.count(label) / len(targets) for label in responses[0].example.labels}
    return [(one.text == one.example.target, shares[one.text]) for one in likeliest]
