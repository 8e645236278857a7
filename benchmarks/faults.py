"""Kill the worker at seeded moments, resume, and compare with unbroken runs: `python -m benchmarks.faults`."""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import psutil

import zoe
from benchmarks.record import RESULTS
from benchmarks.tiny_model import build_tiny_model
from zoe.core.finding import Row
from zoe.execute import execute
from zoe.jobs import queue, worker
from zoe.perturb.copies import DEV_COPIES
from zoe.store import files
from zoe.store.library import own_runs, unreadable_runs
from zoe.store.run import Run

METHODS = ("zoe+shuffle", "ft", "base")
# A checkpoint at every step, so that many kills fall into a write.
SETTINGS: dict[str, Any] = {"train_size": 48, "dev_size": 24, "epochs": 2, "checkpoint_seconds": 0, "threshold": 0}
_LATEST_KILL = 0.6  # seconds after a run reaches a new point


def survive(model: str, kills: int, seed: int) -> Row:
    """It works in `ZOE_HOME`, which must have no runs."""
    random, stages = Random(seed), Counter[str]()
    runs: list[Run] = []
    rounds, reached = count(), set[tuple[str, object, object]]()
    while stages.total() < kills:
        if _is_over(runs):
            wanted = {**SETTINGS, "model": model, "seed": next(rounds), "max_new_tokens": 16, "device": "cpu"}
            runs += zoe.train("demo-qa", methods=METHODS, detach=True, **wanted)
        at_start, delay = random.random() < 0.1, random.uniform(0, _LATEST_KILL)
        if not at_start:
            _wait_for_new_point(runs, reached)
        if stage := _kill_once(runs, at_start=at_start, delay=delay):
            stages[stage] += 1
        if stuck := [run.id for run in runs if run.state not in ("queued", "interrupted", "done")]:
            raise zoe.RunError(f"After a kill, {stuck[0]} is neither queued, interrupted nor done.")
        for run in runs:
            if run.state == "interrupted":
                queue.resume(run)
        worker.wake()
    queue.wait(runs)
    lost = len(set(runs) - set(own_runs())) + len(unreadable_runs())
    equal = sum(run.state == "done" and _result(run) == _unbroken(run) for run in runs)
    return {"seed": seed, "kills": dict(stages), "runs": len(runs), "lost": lost, "equal": equal}


def _wait_for_new_point(runs: list[Run], reached: set[tuple[str, object, object]]) -> None:
    """By the clock alone, most kills would fall into loading, or again and again into the slowest stage."""

    def points() -> set[tuple[str, object, object]]:
        return {(run.id, note["stage"], note["done"]) for run in runs if (note := run.note("progress"))}

    reached |= points()
    _wait(lambda: _is_over(runs) or not points() <= reached)


def _is_over(runs: list[Run]) -> bool:
    return all(run.state == "done" for run in runs)


def _kill_once(runs: list[Run], *, at_start: bool, delay: float) -> str | None:
    """The stage that it struck, or None if the runs had ended."""
    time.sleep(delay)
    started = psutil.Process().children(recursive=True)
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    _wait(lambda: not any(map(_is_alive, started)))
    if _is_over(runs):
        return None
    struck = next((run.progress() for run in runs if run.state == "interrupted"), None)
    return struck.stage if struck and not at_start else "Starting"


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 180
    while not condition():
        if time.monotonic() > deadline:
            raise zoe.RunError("The queue did not go on.")
        time.sleep(0.02)


def _result(run: Run) -> list[object]:
    weights = [file.read_bytes() for file in sorted(run.weights.glob("*.safetensors"))]
    return [*map(run.rows, ("predictions", "loss", "epochs", "responses")), weights]


def _unbroken(run: Run) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        records = {part: run.examples(part) for part in filter(run.has_records, ("train", "dev", "test", DEV_COPIES))}
        execute(again := Run.create(Path(scratch, "unbroken"), run.spec, records))
        return _result(again)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ZOE_HOME"] = scratch
        result = survive(str(build_tiny_model(Path(scratch, "model"))), parser.parse_args().kills, seed=0)
    files.write_json(RESULTS / "faults.json", result)
    print(result)
    return int(result["lost"] > 0 or result["equal"] < result["runs"])


if __name__ == "__main__":
    sys.exit(main())
