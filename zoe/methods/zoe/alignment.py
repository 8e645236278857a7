"""Alignment: drop the responses that would teach the model something false."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.methods.zoe.inference import Response
from zoe.text.metrics import rouge_l

THRESHOLDS = (0.2, 0.15, 0.1)  # strictest first, so that it wins a tie
PAPERS_KEPT_SHARE = 0.4
UNRELIABLE = "unreliable"
EMPTY = "empty"


@dataclass(frozen=True)
class Judged:
    response: Response
    overlap: float
    dropped_by: str | None


def align(responses: Sequence[Response], threshold: float | None) -> tuple[list[Judged], float]:
    """Judge each response by its ROUGE-L against the target, and return the threshold used.

    Without a threshold, take the one that keeps nearest to the paper's share of these training responses.
    """
    overlaps = [rouge_l(response.text, response.example.target) for response in responses]
    if threshold is None:
        wanted = PAPERS_KEPT_SHARE * len(overlaps)
        threshold = min(THRESHOLDS, key=lambda least: abs(sum(overlap >= least for overlap in overlaps) - wanted))
    judged = [
        Judged(response, overlap, EMPTY if not response.text else UNRELIABLE if overlap < threshold else None)
        for response, overlap in zip(responses, overlaps, strict=True)
    ]
    return judged, threshold
