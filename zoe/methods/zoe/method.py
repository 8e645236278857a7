"""ZOE's three modules, as hooks of the training loop."""

import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import torch
from transformers import PreTrainedModel

from zoe.core.records import GroundedExample
from zoe.methods.zoe import ZoeSettings, alignment, inference
from zoe.methods.zoe.alignment import Judged, warnings_about
from zoe.models.local.likelihood import AnswerSet, Likelihood, mean_of_tokens
from zoe.training.context import RunContext
from zoe.training.method import Method, TrainingItem
from zoe.training.recipe import Loss

log = logging.getLogger(__name__)


class Zoe(Method):
    tag: int | None = None

    def __init__(self, context: RunContext) -> None:
        super().__init__(context)
        self._settings = ZoeSettings.of(context.settings)
        self.aligned_responses: dict[str, list[list[int]]] = defaultdict(list)
        self._weights: dict[str, float] = {}

    def prepare(self, examples: Sequence[GroundedExample]) -> None:
        other = self._settings.responses_from
        judged, threshold = _judged_responses(self.context.with_model(other) if other else self.context, examples)
        for verdict in judged:
            if verdict.dropped_by is None:
                response = verdict.response
                ids = self.context.prompt_tokenizer.target_for(response.example, response.text)
                self.aligned_responses[response.example.id].append(ids)
                self._weights[response.example.id] = verdict.weight
        self._record(judged, threshold)

    def loss(self, model: PreTrainedModel, items: Sequence[TrainingItem]) -> Loss:
        return zoe_loss(model, items, self.aligned_responses, self._settings.alpha or 0.0, self._weights, self.tag)

    def _record(self, judged: Sequence[Judged], threshold: float | None) -> None:
        run, dropped = self.context.run, Counter(verdict.dropped_by for verdict in judged if verdict.dropped_by)
        kept, warnings = len(judged) - dropped.total(), warnings_about(judged, run.spec.unit)
        log.info("Kept %d of %d responses", kept, len(judged))
        for warning in warnings:
            log.warning(warning)
        run.write_rows(
            "responses",
            [
                {
                    "id": verdict.response.example.id,
                    "response": verdict.response.text,
                    "overlap": alignment.overlap(verdict.response),
                    "asked_for": verdict.response.asked_for,
                    "probability": verdict.response.probability,
                    "kept": verdict.dropped_by is None,
                    "dropped_by": verdict.dropped_by,
                }
                for verdict in judged
            ],
        )
        run.write_note("alignment", {"threshold": threshold, "kept": kept, "dropped": dropped, "warnings": warnings})


class TaggedZoe(Zoe):
    """Our own. Each response follows a token that no target starts with, so its style stays out of the answers."""

    def prepare(self, examples: Sequence[GroundedExample]) -> None:
        super().prepare(examples)
        prompt_tokenizer = self.context.prompt_tokenizer
        self.tag = prompt_tokenizer.unused_opener(map(prompt_tokenizer.target_for, examples))


def _judged_responses(context: RunContext, examples: Sequence[GroundedExample]) -> tuple[list[Judged], float | None]:
    """With the threshold, where one was used."""
    settings, prompting = ZoeSettings.of(context.settings), context.task.prompting
    if prompting in ("in-context", "likeliest letter"):
        choices = (inference.in_context if prompting == "in-context" else inference.every_choice)(context, examples)
        return alignment.align_labels(choices, mask=settings.alignment), None
    responses = (inference.diverse if prompting == "diverse" else inference.instruction_only)(context, examples)
    if not settings.alignment:
        return alignment.unaligned(responses), None
    if prompting != "diverse":
        return alignment.align(responses, settings.threshold)
    sound = [response for response in responses if not alignment.fault_in_wording(response)]
    scored = dict(zip(sound, inference.with_least_probabilities(context, sound) if sound else (), strict=True))
    return alignment.align_questions([scored.get(response, response) for response in responses], settings.threshold)


def zoe_loss(
    model: PreTrainedModel,
    items: Sequence[TrainingItem],
    aligned_responses: Mapping[str, Sequence[list[int]]],
    alpha: float,
    weights: Mapping[str, float] | None = None,
    tag: int | None = None,
) -> Loss:
    """The paper's Equation 5: (1 − α) · target + α · aligned.

    Equations 6 and 7 sum over tokens, so both terms are divided by the target's length. With a `tag`, which is given
    before each response, a response takes its own mean.
    An example without aligned responses has only the first term; several share the second equally.
    `weights` scale an example's second term, as a label's probability does in Equation 8.
    """
    likelihood = Likelihood(model, [item.prompt for item in items])
    targets = [item.target for item in items]
    responses = [aligned_responses.get(item.example.id, ()) for item in items]
    rows = [row for row, of_item in enumerate(responses) for _ in of_item]
    if not rows:
        target = likelihood.nll(targets)
        return Loss((1 - alpha) * target, {"target": target})
    answers = [ids for of_item in responses for ids in of_item]
    of_targets, of_responses = likelihood.token_nll_of_sets(
        [AnswerSet(targets), AnswerSet(answers, rows, given=() if tag is None else [tag])]
    )
    target = mean_of_tokens(of_targets, targets)  # (items,)
    losses = mean_of_tokens(of_responses, [targets[row] for row in rows] if tag is None else answers)  # (responses,)
    counts = torch.tensor([len(of_item) for of_item in responses], device=target.device)
    totals = torch.zeros_like(target).index_add(0, torch.tensor(rows, device=target.device), losses)
    factors = torch.tensor([(weights or {}).get(item.example.id, 1.0) for item in items], device=target.device)
    aligned = factors * totals / counts.clamp(min=1)  # (items,)
    return Loss((1 - alpha) * target + alpha * aligned, {"target": target, "aligned": aligned[sorted(set(rows))]})
