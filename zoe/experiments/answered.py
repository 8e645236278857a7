"""Which prompts an untuned model has answered before. A run takes those answers from the cache, in no time."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoe.methods.zoe.prompting import BLOCK
from zoe.models.device import Device
from zoe.models.files import weights_state
from zoe.models.prompts import Prompt
from zoe.store import cache
from zoe.store.spec import Settings
from zoe.training import stages


@dataclass
class Answered:
    """By the digests of blocks of prompts, since the cache gives back only whole batches."""

    key: str
    blocks: set[str]

    @classmethod
    def by(cls, model: str, settings: Settings, device: Device) -> "Answered":
        machine = (device.name, device.threads, device.precision)
        key = cache.key_of(weights_state(model), machine, settings.task, settings.max_new_tokens)
        return cls(key, set(cache.read("answered", key) or ()))

    def add(self, stage: str, prompts: Sequence[Prompt]) -> float:
        """Count these as answered from now on, and return the share of them that is new."""
        size, new = BLOCK if stage == stages.RESPONSES else len(prompts), 0
        for start in range(0, len(prompts), size):
            block = prompts[start : start + size]
            digest = cache.digest_of((stage, [prompt.ids for prompt in block]))
            if digest not in self.blocks:
                self.blocks.add(digest)
                new += len(block)
        return new / len(prompts)

    def save(self) -> None:
        cache.write("answered", self.key, sorted(self.blocks))
