"""lm-eval on ZOE's messages. It applies the chat template and tokenises by itself."""

from collections.abc import Sequence
from math import exp
from pathlib import Path
from typing import Any

import torch
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from benchmarks.speed.measure import timed
from zoe.core.finding import Row
from zoe.store import files


def choose(model: str, prompts_file: str, threads: int, batch_sizes: Sequence[int]) -> Row:
    """At the fastest of the batch sizes. They are tried on as many prompts as the largest holds."""
    torch.set_num_threads(threads)
    harness, prompts = HFLM(model, device="cpu", dtype="float32"), files.read_json(Path(prompts_file))
    _probabilities(harness, prompts[:1], 1)  # so that no trial pays for reading the weights from disk
    sample = prompts[: max(batch_sizes)]
    tried = {size: timed(_probabilities, harness, sample, size)[0] for size in batch_sizes if len(batch_sizes) > 1}
    best = min(tried, key=tried.__getitem__, default=batch_sizes[0])
    seconds, probabilities = timed(_probabilities, harness, prompts, best)
    return {"seconds": seconds, "probabilities": probabilities, "batch_size": best, "tried": tried}


def _probabilities(harness: Any, prompts: Sequence[Row], batch_size: int) -> list[list[float]]:
    """The requests of a `multiple_choice` task under `--apply_chat_template`."""
    harness.batch_size_per_gpu = batch_size
    requests = []
    for prompt in prompts:
        context = harness.apply_chat_template(prompt["messages"])
        requests += [Instance("loglikelihood", {}, (context, label), 0) for label in prompt["labels"]]
    found = iter(harness.loglikelihood(requests, disable_tqdm=True))
    return [[exp(next(found)[0]) for _ in prompt["labels"]] for prompt in prompts]
