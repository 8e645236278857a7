"""Training, generation and a whole comparison, with flan-t5-small on `canard`."""

from pathlib import Path
from typing import Any

import zoe
from benchmarks.speed.measure import apart, ratio, timed
from zoe.core.finding import Row
from zoe.experiments.train.plan import Plan, plan_training
from zoe.models.local.prompts import PromptTokenizer
from zoe.store import files
from zoe.store.run import Run
from zoe.store.spec import parse_settings

MODEL, BATCH = "google/flan-t5-small", 8
_FIXED: dict[str, Any] = {"model": MODEL, "device": "cpu", "precision": "fp32", "epochs": 1, "threshold": 0.2}
_FIXED["best_epoch"] = "paper"  # the other side answers dev as it is
_GENERATED_IN_A_ROUND = 48


def training(scratch: Path, rounds: int) -> list[Row]:
    plan, data = _prepared(scratch, train_size=BATCH * (rounds + 1))
    for row, response in zip(data["train"], apart("ours:responses", data["run"]).result, strict=True):
        row["response"] = response
    lengths = [len(row["input_ids"]) for row in data["train"]]
    # Sorted within a step, so that the Trainer's micro-batches have little padding too. The first step warms up.
    data["steps"] = [
        sorted(range(start, start + BATCH), key=lengths.__getitem__) for start in range(0, len(lengths), BATCH)
    ]
    files.write_json(file := scratch / "data.json", data)

    usual = {method: apart("usual:training", file, method, 1, None) for method in ("ft", "zoe")}
    ours = {method: apart("ours:training", file, method, "fp32") for method in usual}
    best = min((apart("usual:training", file, "ft", pieces, "eager").result for pieces in (8, 4)), key=sum)
    rows = [
        ratio("FT: the Trainer's time over ours", usual["ft"].result, ours["ft"].result, "≥ 2"),
        ratio("FT: the Trainer at its best settings", best, ours["ft"].result, "> 1"),
        ratio("ZOE: the Trainer's time over ours", usual["zoe"].result, ours["zoe"].result, "≥ 3"),
        ratio("Our ZOE's time over our FT's", ours["zoe"].result, ours["ft"].result, "≤ 1.2"),
    ]
    limits = apart("ours:matrix_limits").result
    if "bf16" in limits:
        rows += [
            ratio(
                f"{name.upper()} in bf16", usual[name].result, apart("ours:training", file, name, "bf16").result, target
            )
            for name, target in (("ft", "≥ 3.5"), ("zoe", "≥ 5"))
        ]
        rows.append(ratio("The limit in bf16 over that in fp32", [limits["bf16"]], [limits["fp32"]], "", "GFLOP/s"))
    peaks = [[side[method].peak_gb for method in usual] for side in (ours, usual)]
    profile = apart("ours:step_profile", file).result
    reached = [profile["gflop"] / ours["ft"].result[0]]
    return [
        *rows,
        ratio("Peak memory in FT and ZOE: ours over the Trainer's", peaks[0], peaks[1], "≤ 0.7", "GB"),
        ratio("The form's memory estimate over our peak", [plan.memory.gb] * 2, peaks[0], "", "GB"),
        ratio("Our FT over the matrix-multiply limit", reached, [limits["fp32"]], "", "GFLOP/s") | {"profile": profile},
    ]


def generation(scratch: Path, rounds: int) -> list[Row]:
    _, data = _prepared(scratch, train_size=BATCH, test_size=_GENERATED_IN_A_ROUND * rounds)
    data["rounds"] = [list(range(start, len(data["test"]), rounds)) for start in range(rounds)]
    files.write_json(file := scratch / "data.json", data)
    (usual, expected), (ours, given) = (
        zip(*apart(f"{side}:generation", file).result, strict=True) for side in ("usual", "ours")
    )
    same = [sum(one == other for one, other in zip(*pair, strict=True)) for pair in zip(expected, given, strict=True)]
    return [
        ratio("Greedy generation: `generate`'s time over ours", usual, ours, "≥ 3"),
        ratio("Outputs that are the same", same, list(map(len, expected)), "1", "answers"),
    ]


def comparison(scratch: Path, rounds: int) -> list[Row]:
    """Once, at a size that grows with the rounds."""
    sizes: dict[str, Any] = {"train_size": BATCH * rounds, "dev_size": BATCH, "test_size": BATCH * rounds}
    files.write_json(file := scratch / "data.json", _prepared(scratch, **sizes)[1])
    usual = apart("usual:comparison", file).seconds
    running, runs = timed(lambda: zoe.train("canard", methods=["base", "ft", "zoe"], **_FIXED, **sizes))
    ours = running + timed(zoe.compare, *runs)[0]
    working = sum(run.note("progress")["seconds_spent"] for run in runs)
    return [
        ratio("BASE, FT and ZOE, from launch to comparison", [usual], [ours], "≥ 3") | sizes,
        ratio("The share of our time that goes to starting the runs", [ours - working], [ours], ""),
    ]


def _prepared(scratch: Path, **sizes: Any) -> tuple[Plan, dict[str, Any]]:
    """A run's folder for our side, and the same token ids for the other."""
    plan = plan_training(
        zoe.load("canard"), ["zoe"], parse_settings(_FIXED | {"dev_size": BATCH, "test_size": BATCH} | sizes)
    )
    run = Run.create(
        scratch / "run", plan.spec("zoe", name="speed", submission="speed"), plan.split.parts() | plan.copies
    )
    prompt_tokenizer = PromptTokenizer.of(MODEL, plan.settings)
    return plan, {
        "model": MODEL,
        "run": str(run.folder),
        "limit": plan.settings.max_new_tokens,
        "threshold": plan.settings.threshold,
        **{
            part: [
                {"input_ids": prompt.ids, "labels": prompt_tokenizer.target(example.target), "target": example.target}
                for example, prompt in zip(examples, prompt_tokenizer.prompts(examples), strict=True)
            ]
            for part, examples in plan.split.parts().items()
        },
    }
