"""Alignment: drop the responses that would teach the model something false, and say if too little is left."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from zoe.methods.zoe import PAPERS_KEPT_SHARE
from zoe.methods.zoe.inference import Response
from zoe.stats.proportions import LEVEL, binomial_tail
from zoe.text.locate import locate
from zoe.text.metrics import rouge_l
from zoe.text.words import words
from zoe.training.journal import MissingAnswer

THRESHOLDS = (0.2, 0.15, 0.1)  # strictest first, so that it wins a tie

EMPTY = "empty"
UNANSWERED = "no answer"
UNRELIABLE = "unreliable"
NON_COMPLIANT = "non-compliant"
DULL = "dull"
INCOHERENT = "incoherent"
TARGET_LABEL = "the target label"
LESS_LIKELY = "less likely"

_TEXT = "(passage|article|text|story|paragraph|document)"
_STOCK_QUESTION = re.compile(
    rf"\b(title|topic|subject|purpose|source|author|main idea|main point|last question|next question) (of|for|in) "
    rf"(the|this) {_TEXT}|\b(best|good) title\b|\b(the|this) {_TEXT} (mainly |mostly )?about$"
    rf"|\bwrote (the|this) {_TEXT}|^what (else|happened next|is the (next )?question)$|\bother interesting aspects\b"
    r"|\bfirst word\b"  # an echo of the prompt
)

_FEW_KEPT = 0.1  # of the examples
_A_REPEAT = 0.9  # in ROUGE-L
_MOSTLY = 0.9
_FEWEST_TO_TELL = 30


@dataclass(frozen=True)
class Judged:
    response: Response
    dropped_by: str | None
    weight: float = 1.0


def overlap(response: Response) -> float:
    return rouge_l(response.text, response.example.target)


def align(responses: Sequence[Response], threshold: float | None) -> tuple[list[Judged], float]:
    """Judge each response by its ROUGE-L against the target, and return the threshold used."""
    faults = list(map(_why_blank, responses))
    return _with_threshold(responses, faults, list(map(overlap, responses)), threshold, UNRELIABLE)


def fault_in_wording(question: Response) -> str | None:
    if not (said := words(question.text)):
        return _why_blank(question) or EMPTY
    if question.asked_for not in said:
        return NON_COMPLIANT
    return DULL if _STOCK_QUESTION.search(" ".join(said)) else None


def align_questions(questions: Sequence[Response], threshold: float | None) -> tuple[list[Judged], float]:
    """Those without a fault in their wording need their least token's probability."""
    least = [question.probability or 0.0 for question in questions]
    return _with_threshold(questions, list(map(fault_in_wording, questions)), least, threshold, INCOHERENT)


def align_labels(labels: Sequence[Response], *, mask: bool = True) -> list[Judged]:
    """Equations 2 and 9: of each example's labels, the likeliest but the target, with its probability as the weight."""
    judged = []
    for _, group in groupby(labels, key=lambda label: label.example.id):
        of_example = list(group)
        free = [label for label in of_example if not (mask and label.text == label.example.target)]
        best = max(free, key=lambda label: label.probability or 0.0)
        for label in of_example:
            fault = LESS_LIKELY if label in free else TARGET_LABEL
            judged.append(Judged(label, None if label is best else fault, label.probability or 0.0))
    return judged


def unaligned(responses: Sequence[Response]) -> list[Judged]:
    return [Judged(response, _why_blank(response)) for response in responses]


def _why_blank(response: Response) -> str | None:
    if isinstance(response.text, MissingAnswer):
        return UNANSWERED
    return None if response.text else EMPTY


def _with_threshold(
    responses: Sequence[Response], faults: Sequence[str | None], values: Sequence[float], least: float | None, rule: str
) -> tuple[list[Judged], float]:
    """Without a threshold, take the one that keeps nearest to the paper's share of these training responses."""
    if least is None:
        sound = [value for value, fault in zip(values, faults, strict=True) if fault is None]
        wanted = PAPERS_KEPT_SHARE * len(responses)
        least = min(THRESHOLDS, key=lambda threshold: abs(sum(value >= threshold for value in sound) - wanted))
    judged = [
        Judged(response, fault or (rule if value < least else None))
        for response, fault, value in zip(responses, faults, values, strict=True)
    ]
    return judged, least


def warnings_about(judged: Sequence[Judged], unit: str) -> list[str]:
    """Whether ZOE has anything to work with, which is known before training starts."""
    responses = [verdict.response for verdict in judged]
    kept = [verdict.response for verdict in judged if verdict.dropped_by is None]
    served, examples = {response.example.id for response in kept}, {response.example.id for response in responses}
    warnings = []
    if len(served) < _FEW_KEPT * len(examples):
        warnings.append(
            f"Only {len(served):,} of {len(examples):,} examples keep a response, so ZOE will be close to FT. "
            "Try another prompt, a lower threshold or a larger model."
        )
    repeats = sum(map(_repeats_its_target, kept))
    if kept and repeats >= _MOSTLY * len(kept):
        warnings.append(
            f"{repeats:,} of the {len(kept):,} kept responses only repeat their targets, so ZOE will be close to FT."
        )
    trials = _trials(responses)
    if len(trials) >= _FEWEST_TO_TELL:
        hits, chance = sum(hit for hit, _ in trials), fmean(chance for _, chance in trials)
        if binomial_tail(hits, len(trials), chance) >= LEVEL:
            warnings.append(
                f"The untuned model is at chance: it finds the right {'label' if unit == 'pair' else unit} for "
                f"{hits / len(trials):.0%} of the training examples, against {chance:.0%}. "
                "ZOE has nothing to learn from it. Try a larger model, or take its responses from one."
            )
    return warnings


def _repeats_its_target(response: Response) -> bool:
    return response.text == response.example.target if response.example.choices else overlap(response) >= _A_REPEAT


def _trials(responses: Sequence[Response]) -> list[tuple[bool, float]]:
    """For each example, whether the model was right, and the chance of that. No question is the right one."""
    if responses[0].asked_for:
        return []
    if not responses[0].example.choices:
        trials = []
        for response in responses:
            gold, units = response.example.evidence_units, response.example.unit_texts
            if len(units) > len(gold) and not isinstance(response.text, MissingAnswer):
                trials.append((locate(response.text, units) in gold, len(gold) / len(units)))
        return trials
    by_example = groupby(responses, key=lambda response: response.example.id)
    likeliest = [max(labels, key=lambda response: response.probability or 0.0) for _, labels in by_example]
    targets = [response.example.target for response in likeliest]
    counts = Counter(targets)
    return [(response.text == response.example.target, counts[response.text] / len(targets)) for response in likeliest]
