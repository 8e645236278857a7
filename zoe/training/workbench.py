"""What the loop and the methods work with: the run, its model, and generation that survives a restart."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from accelerate import Accelerator
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from zoe.models.device import Device
from zoe.models.generation import generator
from zoe.models.prompts import Encoder
from zoe.records import GroundedExample
from zoe.store import files
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks.task import Task
from zoe.training.batching import by_length
from zoe.training.progress import Tracker

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Workbench:
    run: Run
    settings: Settings
    task: Task
    device: Device
    accelerator: Accelerator
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    encoder: Encoder
    tracker: Tracker

    @property
    def micro_batch_tokens(self) -> int:
        return 4096 if self.device.kind == "cuda" and self.device.memory_gb >= 39 else 1024

    def generate(self, examples: Sequence[GroundedExample], *, stage: str) -> list[str]:
        """The model's answers. Each batch is saved, so a resumed run goes on with the next one."""
        saved = self.run.scratch / f"{stage.lower().replace(' ', '-')}.json"
        answers: dict[str, str] = files.read_json(saved) if saved.exists() else {}
        if len(answers) < len(examples):
            log.info("%s: %d of %d to go", stage, len(examples) - len(answers), len(examples))
            self.tracker.report(stage, len(answers), len(examples))
            prompts = [prompt.ids for prompt in self.encoder.prompts(examples)]
            limit, scratch = self.settings.max_new_tokens, self.run.scratch / "converted"
            with generator(self.model, self.tokenizer, max_new_tokens=limit, scratch=scratch) as generate:
                for batch in by_length([len(ids) for ids in prompts], 4 * self.micro_batch_tokens):
                    if all(examples[index].id in answers for index in batch):
                        continue
                    with self.accelerator.autocast():
                        generated = generate([prompts[index] for index in batch])
                    for index, ids in zip(batch, generated, strict=True):
                        answers[examples[index].id] = self.encoder.decode(ids)
                    files.write_json(saved, answers)
                    self.tracker.report(stage, len(answers), len(examples))
        return [answers[example.id] for example in examples]
