"""Low-bias inference: the untuned model, which has not learnt the corpus's positions, answers the training inputs."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.records import GroundedExample
from zoe.training import stages
from zoe.training.workbench import Workbench


@dataclass(frozen=True)
class Response:
    example: GroundedExample
    text: str


def collect_responses(bench: Workbench, examples: Sequence[GroundedExample]) -> list[Response]:
    """Instruction-only prompting: one response to each example's own prompt."""
    texts = bench.generate(examples, stage=stages.RESPONSES, untuned=True)
    return [Response(example, text) for example, text in zip(examples, texts, strict=True)]
