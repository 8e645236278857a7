"""What the loop and the methods work with: the run, its model, and generation that survives a restart."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, gather_object
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from zoe import processes
from zoe.models.device import Device
from zoe.models.files import weights_state
from zoe.models.generation import generator
from zoe.models.prompts import Encoder
from zoe.records import GroundedExample
from zoe.store import cache, files
from zoe.store.run import Run
from zoe.store.spec import Settings
from zoe.tasks.task import Task
from zoe.training.batching import by_length
from zoe.training.memory import MemoryPlan
from zoe.training.progress import Tracker

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Workbench:
    run: Run
    settings: Settings
    task: Task
    device: Device
    memory: MemoryPlan
    accelerator: Accelerator
    model_name: str
    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    encoder: Encoder
    tracker: Tracker

    def generate(self, examples: Sequence[GroundedExample], *, stage: str, untuned: bool = False) -> list[str]:
        """The model's answers. Those of a model that is `untuned`, as it was loaded, serve later runs too."""
        prompts = [prompt.ids for prompt in self.encoder.prompts(examples)]
        saved = self.run.scratch / f"{stage.lower().replace(' ', '-')}.json"
        key = self._key(prompts) if untuned else None
        answers: dict[str, str] = files.read_json(saved) if saved.exists() else {}
        if key and (earlier := cache.read("answers", key)):
            log.info("%s: taken from an earlier run", stage)
            answers = dict(zip((example.id for example in examples), earlier, strict=True))
        (answers,) = broadcast_object_list([answers])
        self.tracker.report(stage, len(answers), len(examples))
        if len(answers) < len(examples):
            log.info("%s: %d of %d to go", stage, len(examples) - len(answers), len(examples))
            self._complete(answers, [example.id for example in examples], prompts, stage, saved)
            if key and processes.is_first():
                cache.write("answers", key, [answers[example.id] for example in examples])
        return [answers[example.id] for example in examples]

    def _complete(
        self, answers: dict[str, str], ids: Sequence[str], prompts: Sequence[list[int]], stage: str, saved: Path
    ) -> None:
        """Processes take batches in turn. Each round is saved, so a resumed run goes on with the next one."""
        on_gpu = self.device.kind == "cuda"
        batches = by_length(list(map(len, prompts)), 4 * self.memory.micro_batch_tokens if on_gpu else 4096)
        batches = [batch for batch in batches if any(ids[index] not in answers for index in batch)]
        batches += [[]] * (-len(batches) % processes.count())
        with generator(
            self.model,
            self.tokenizer,
            max_new_tokens=self.settings.max_new_tokens,
            end_tokens=self.encoder.end_tokens,
            scratch=self.run.scratch / f"converted-{processes.rank()}",
        ) as (generate, workers):

            def answer(batch: list[int]) -> list[tuple[str, str]]:
                # On a CPU, scores always come from fp32.
                with torch.autocast(self.device.kind, torch.bfloat16, on_gpu and self.device.precision == "bf16"):
                    generated = generate([prompts[index] for index in batch]) if batch else []
                return [(ids[index], self.encoder.decode(own)) for index, own in zip(batch, generated, strict=True)]

            with ThreadPoolExecutor(workers) as pool:
                each = pool.map if workers > 1 else map  # a thread would not know the run's GPU
                for answered in each(answer, batches[processes.rank() :: processes.count()]):
                    answers.update(gather_object(answered))
                    if processes.is_first():
                        files.write_json(saved, answers)
                    self.tracker.report(stage, len(answers), len(ids))

    def _key(self, prompts: Sequence[list[int]]) -> str:
        """Batches and devices round differently, so only the same prompts on the same device count."""
        device = (self.device.name, self.device.threads, self.device.precision, torch.__version__)
        return cache.key_of(weights_state(self.model_name), device, self.settings.max_new_tokens, prompts)
