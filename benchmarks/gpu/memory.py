"""The peak memory of whole runs whose prompts and answers are at their limits, beside what their plans say."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from benchmarks.gpu.scene import GB, card_of, free_memory, random_model, synthetic_run
from zoe.core.finding import Row
from zoe.execute import execute
from zoe.models.local.memory import plan_memory
from zoe.training.stages import Tracker


@dataclass(frozen=True)
class Case:
    shape: str
    method: str
    card_gb: float
    settings: dict[str, Any] = field(default_factory=dict)


_LORA = {"lora": True}
CASES = [
    Case("flan-t5-large", "base", 8),
    Case("flan-t5-large", "ft", 24),
    Case("flan-t5-large", "zoe", 24),
    Case("flan-t5-large", "ft", 8, _LORA),
    Case("Qwen2.5-0.5B", "ft", 24),
    Case("Qwen2.5-0.5B", "zoe", 24),
    Case("Qwen2.5-0.5B", "ft", 24, _LORA),
    Case("Qwen2.5-0.5B", "zoe", 24, _LORA),
    Case("Qwen2.5-7B", "base", 24),
    Case("Qwen2.5-7B", "ft", 24, _LORA),
    Case("Qwen2.5-7B", "zoe", 24, _LORA),
]
_USUAL = {"max_input_tokens": 1024, "max_new_tokens": 128, "train_size": 16, "dev_size": 1, "test_size": 32}


def context_gb() -> float:
    """What CUDA and its libraries hold outside PyTorch's allocator. It counts any other program on the GPU too."""
    free, total = torch.cuda.mem_get_info()
    return (total - free - torch.cuda.memory_reserved()) / GB


def measure(case: Case, models: Path) -> Row:
    settings = _USUAL | case.settings
    limit = settings["max_input_tokens"]
    prompts = range(limit - 48, limit)  # some padding, since its mask takes memory
    run = synthetic_run(
        random_model(models, case.shape), case.method, prompts, [settings["max_new_tokens"] - 1], **settings
    )
    peaks: dict[str, float] = {}
    plans, report = [], Tracker.report

    def planning(*arguments: Any, **options: Any) -> Any:
        plans.append(plan_memory(*arguments, **options))
        return plans[-1]

    def reporting(tracker: Tracker, stage: str, done: int, total: int) -> None:
        note_peak()
        peaks.setdefault(stage, 0)
        report(tracker, stage, done, total)

    def note_peak() -> None:
        stage = next(reversed(peaks), "Loading")
        peaks[stage] = max(peaks.get(stage, 0), round(torch.cuda.max_memory_allocated() / GB, 2))
        torch.cuda.reset_peak_memory_stats()

    free_memory()
    context = context_gb()
    with (
        card_of(case.card_gb, context),
        patch("zoe.models.local.model.plan_memory", planning),
        patch.object(Tracker, "report", reporting),
        patch("zoe.training.checkpoint.save"),  # these take minutes, and none of the GPU's memory
        patch("zoe.training.checkpoint.save_best_weights"),
    ):
        execute(run)
    note_peak()
    assert run.state == "done", run.log()
    return asdict(case) | {
        "settings": settings,
        "plan": asdict(plans[0]),
        "tensors_gb": peaks,
        "peak_gb": round(max(peaks.values()) + context, 2),
        "ran_out": "Out of memory" in run.log() or run.log().count("Recomputing") > plans[0].recomputes,
        "responses": run.note("alignment").get("kept"),
    }


def table_row(row: Row) -> Row:
    return {
        "Shape": row["shape"],
        "Run": row["method"].upper() + (" with LoRA" if row["settings"].get("lora") else ""),
        "GPU": f"{row['card_gb']} GB",
        "Checkpointing": "yes" if row["plan"]["recomputes"] else "",
        "Planned": f"{row['plan']['gb']:.1f} GB",
        "Measured": f"{row['peak_gb']:.1f} GB" + (", and ran out" if row["ran_out"] else ""),
    }
