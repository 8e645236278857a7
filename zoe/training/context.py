"""What the loop and the methods work with: the run, its model, and inference that survives a restart. No torch here."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from zoe.core import processes
from zoe.core.errors import RunError
from zoe.core.records import GroundedExample
from zoe.models.answerer import Answerer, ChoicePrompt, Reply
from zoe.models.kinds import Workload, find_model
from zoe.models.local.prompts import PromptTokenizer
from zoe.models.prompts import Prompt, PromptBuilder
from zoe.store import cache
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks import get_task
from zoe.tasks.answers import labels_named_by
from zoe.tasks.task import Task
from zoe.training.asking import AskedStage, Work
from zoe.training.journal import Journal, MissingAnswer, keep_notes, why_missing
from zoe.training.stages import TESTING_MOVED, Reporter

if TYPE_CHECKING:
    from accelerate import Accelerator
    from transformers import PreTrainedModel

    from zoe.models.local.answerer import LocalAnswerer

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """The results of a model that is `untuned`, as it was loaded, serve later runs too.

    No batch crosses a `block` of so many prompts, so a list that another one starts with shares its results.
    """

    run: Run
    workload: Workload
    answerer: Answerer
    builder: PromptBuilder
    tracker: Reporter
    accelerator: "Accelerator | None"  # where the run's model is local

    @property
    def settings(self) -> Settings:
        return self.workload.settings

    @property
    def task(self) -> Task:
        return get_task(self.settings.task)

    @property
    def local(self) -> "LocalAnswerer":
        """For what takes more than answers: training, and methods that look inside the model."""
        from zoe.models.local.answerer import LocalAnswerer

        if not isinstance(self.answerer, LocalAnswerer):
            raise RunError(f"This method needs a model's weights, and {self.workload.model.name} only answers.")
        return self.answerer

    @property
    def model(self) -> "PreTrainedModel":
        return self.local.model

    @property
    def prompt_tokenizer(self) -> PromptTokenizer:
        return self.local.prompt_tokenizer

    def with_model(self, name: str) -> "RunContext":
        model = find_model(name)
        workload = replace(self.workload, model=model)
        return replace(
            self, workload=workload, answerer=model.open(workload), builder=model.prompt_builder(self.settings)
        )

    def answers(self, examples: Sequence[GroundedExample], *, stage: str, untuned: bool = False) -> list[str]:
        """The generated text or, where the target is a label or a letter, the likeliest of those."""
        prompts = self.builder.prompts(examples)
        if not (examples[0].choices and self.workload.model.gives_probabilities):
            written = self.generate(prompts, stage=stage, untuned=untuned)
            keep_notes(self.run, f"{stage}, labels", _on_unread_labels(stage, written, examples))
            return written
        found = self.choice_shares(examples, prompts, stage=stage, untuned=untuned)
        return [example.choices[shares.index(max(shares))] for example, shares in zip(examples, found, strict=True)]

    def choice_shares(
        self,
        examples: Sequence[GroundedExample],
        prompts: Sequence[Prompt],
        *,
        stage: str,
        untuned: bool = False,
        block: int | None = None,
    ) -> list[list[float]]:
        """The probabilities of each example's own choices. A question with fewer options has the first letters."""
        answers = self.builder.label_answers(max(examples, key=lambda example: len(example.choices)))
        found = self.label_probabilities(prompts, answers, stage=stage, untuned=untuned, block=block)
        for index, example in enumerate(examples):
            if len(shares := found[index][: len(example.choices)]) < len(answers):
                found[index] = [share / (sum(shares) or 1) for share in shares]
        return found

    def generate(
        self, prompts: Sequence[Prompt], *, stage: str, untuned: bool = False, block: int | None = None
    ) -> list[str]:
        """A prompt that got no answer has a `MissingAnswer`."""

        def work(batch: list[Prompt]) -> list[str]:
            return self.answerer.generate([prompt.messages for prompt in batch])

        batches = self.answerer.batches([prompt.length for prompt in prompts], block)
        answers = self._results(stage, work, prompts, batches, kept_as="text" if untuned else None)
        self._account_for_missing(answers, stage)
        return answers

    def label_probabilities(
        self,
        prompts: Sequence[Prompt],
        labels: Sequence[str],
        *,
        stage: str,
        untuned: bool = False,
        block: int | None = None,
    ) -> list[list[float]]:
        def work(batch: list[Prompt]) -> list[list[float]]:
            return self.answerer.choice_probabilities([prompt.messages for prompt in batch], labels)

        batches = self.answerer.batches([prompt.length for prompt in prompts], block, len(labels))
        return self._results(stage, work, prompts, batches, kept_as=labels if untuned else None)

    def replies(self, prompts: Sequence[ChoicePrompt], *, stage: str) -> list[Reply]:
        def work(batch: list[ChoicePrompt]) -> list[dict[str, Any]]:
            return list(map(asdict, self.answerer.choose(batch)))

        stored = self._results(stage, work, prompts, self.answerer.choice_batches(prompts), kept_as=None)
        return [Reply(failure=found.reason) if isinstance(found, MissingAnswer) else Reply(**found) for found in stored]

    def one_by_one(
        self, work: Callable[[Any], Any], inputs: Sequence[Any], *, stage: str, untuned: bool = False
    ) -> list[Any]:
        """`work` runs within the answerer's session, so without dropout or gradients."""
        batches = [[index] for index in range(len(inputs))]
        return self._results(stage, lambda batch: [work(batch[0])], inputs, batches, kept_as=stage if untuned else None)

    def in_groups(self, work: Work, inputs: Sequence[Any], size: int, *, stage: str) -> list[Any]:
        """As `one_by_one`, but `work` takes up to `size` neighbours, and gives a result for each."""
        batches = [list(range(start, min(start + size, len(inputs)))) for start in range(0, len(inputs), size)]
        return self._results(stage, work, inputs, batches, kept_as=None)

    def _results(
        self, stage: str, work: Work, inputs: Sequence[Any], batches: Sequence[list[int]], kept_as: object | None
    ) -> list[Any]:
        """Batches round differently, so only the same batch is taken from the cache."""
        model_key = None if kept_as is None else self.workload.model.answers_key(self.workload.device)
        if model_key is None:
            return self._in_batches(stage, work, inputs, batches, {})
        key = cache.key_of(model_key, self.workload.memory.weights_in_bf16, self.settings.max_new_tokens, kept_as)
        named = [(cache.digest_of([inputs[index] for index in batch]), batch) for batch in batches]
        kept, known = cache.read("answers", key) or {}, dict[int, Any]()
        for name, batch in named:
            if name in kept:
                known.update(zip(batch, kept[name], strict=True))
        if known:
            log.info("%s: %d taken from an earlier run", stage, len(known))
        results = self._in_batches(stage, work, inputs, batches, known)
        if len(known) < len(results) and processes.is_first():
            answered = [(name, batch) for name, batch in named if not isinstance(results[batch[0]], MissingAnswer)]
            cache.write("answers", key, kept | {name: [results[index] for index in batch] for name, batch in answered})
        return results

    def _in_batches(
        self, stage: str, work: Work, inputs: Sequence[Any], batches: Sequence[list[int]], known: Mapping[int, Any]
    ) -> list[Any]:
        return AskedStage(self.run, self.answerer, self.tracker, stage, work, inputs).results(batches, known)

    def _account_for_missing(self, answers: Sequence[str], stage: str) -> None:
        if not (causes := why_missing(answers)):
            keep_notes(self.run, stage, [])  # an earlier attempt may have left one
            return
        missing = sum(isinstance(answer, MissingAnswer) for answer in answers)
        if missing == len(answers) and stage != TESTING_MOVED:  # the test set's answers stand without its copies'
            Journal(self.run, stage).forget_missing(answers)
            raise RunError(f"{self.workload.model.label} left every answer missing: {causes}.")
        note = f"{stage}: {missing:,} of {len(answers):,} answers are missing, and are left out: {causes}."
        keep_notes(self.run, stage, [note])


def _on_unread_labels(stage: str, replies: Sequence[str], examples: Sequence[GroundedExample]) -> list[str]:
    pairs = zip(replies, examples, strict=True)
    unread = [
        reply for reply, example in pairs if reply and example.labels and not labels_named_by(reply, example.labels)
    ]
    if not unread:
        return []
    return [
        f"{stage}: {len(unread):,} of {len(replies):,} replies name no label, and count as wrong: “{unread[0][:60]}”."
    ]
