"""ZOE's three modules, as hooks of the training loop."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

from transformers import PreTrainedModel

from zoe.methods.zoe.alignment import Judged, align
from zoe.methods.zoe.inference import collect_responses
from zoe.methods.zoe.objective import zoe_loss
from zoe.records import GroundedExample
from zoe.training.course import Loss
from zoe.training.method import Item, Method

log = logging.getLogger(__name__)


class Zoe(Method):
    aligned_responses: dict[str, list[list[int]]]

    def prepare(self, examples: Sequence[GroundedExample]) -> None:
        judged, threshold = align(collect_responses(self.bench, examples), self.bench.settings.threshold)
        self.aligned_responses = defaultdict(list)
        for verdict in judged:
            if verdict.dropped_by is None:
                response = verdict.response
                self.aligned_responses[response.example.id].append(self.bench.encoder.target(response.text))
        self._record(judged, threshold)

    def loss(self, model: PreTrainedModel, items: Sequence[Item]) -> Loss:
        return zoe_loss(model, items, self.aligned_responses, self.bench.settings.alpha or 0.0)

    def _record(self, judged: Sequence[Judged], threshold: float) -> None:
        dropped = Counter(verdict.dropped_by for verdict in judged if verdict.dropped_by)
        kept = len(judged) - dropped.total()
        log.info("Kept %d of %d responses at a threshold of %g", kept, len(judged), threshold)
        self.bench.run.write_note("alignment", {"threshold": threshold, "kept": kept, "dropped": dict(dropped)})
        self.bench.run.write_rows(
            "responses",
            [
                {
                    "id": verdict.response.example.id,
                    "response": verdict.response.text,
                    "overlap": verdict.overlap,
                    "kept": verdict.dropped_by is None,
                    "dropped_by": verdict.dropped_by,
                }
                for verdict in judged
            ],
        )
