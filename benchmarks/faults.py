"""Kill the worker at seeded moments, resume, and compare with unbroken runs: `python -m benchmarks.faults`."""

import argparse
import json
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
from unittest.mock import patch
from zlib import crc32

import psutil

import zoe
from benchmarks.chat_server import ChatCall, ChatServer
from benchmarks.record import RESULTS
from benchmarks.tiny_model import build_tiny_model
from zoe.core.finding import Row
from zoe.corpora.loading import load_corpus
from zoe.execute import execute
from zoe.experiments.move.plan import plan_move
from zoe.jobs import queue, worker
from zoe.perturb.copies import DEV_COPIES
from zoe.store import files
from zoe.store.library import own_runs, unreadable_runs
from zoe.store.run import Run

METHODS = ("zoe+shuffle", "ft", "base")
# A checkpoint at every step, so that many kills fall into a write.
SETTINGS: dict[str, Any] = {"train_size": 48, "dev_size": 24, "epochs": 2, "checkpoint_seconds": 0, "threshold": 0}
_LATEST_KILL = 0.6  # seconds after a run reaches a new point
CALLS_AT_ONCE = 8
_KEY = "sk-of-the-fault-benchmark"
_MOST_CALLS_A_LIFE = 120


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


def survive_served(kills: int, seed: int, *, examples: int = 100) -> Row:
    """Tests of a served model that needs a key. The server's record shows which calls were made twice."""
    random, repeated, runs, never_asked, equal = Random(seed), list[int](), 0, 0, 0
    with ChatServer(_reply, delay=0.02, key=_KEY) as server, patch.dict(os.environ, OPENAI_API_KEY=_KEY):
        given = {"base_url": server.url, "concurrency": CALLS_AT_ONCE, "test_size": examples}
        plan = plan_move(load_corpus("demo-retrieval"), ["openai:planted"], given)
        queue.wait(undisturbed := queue.submit(plan))
        queue.require_done(undisturbed)
        needed = _take_record(server)
        while len(repeated) < kills:
            (run,) = queue.submit(plan)
            lives: list[set[str]] = []
            while run.state != "done":
                if len(repeated) + len(lives) < kills:
                    _kill_served(run, server, random.randint(0, _MOST_CALLS_A_LIFE), random.uniform(0, server.delay))
                else:
                    queue.wait([run])
                    queue.require_done([run])
                lives.append(_take_record(server))
                if run.state != "done":
                    queue.resume(run)
            repeated += [len(asked & set().union(*lives[life + 1 :])) for life, asked in enumerate(lives[:-1])]
            never_asked += len(needed.difference(*lives))
            equal += run.rows("predictions") == undisturbed[0].rows("predictions")
            runs += 1
        return {
            "seed": seed,
            "kills": len(repeated),
            "runs": runs,
            "equal": equal,
            "calls_a_run": len(needed),
            "at_once": CALLS_AT_ONCE,
            "most_in_flight": server.peak,
            "never_asked": never_asked,
            "repeated": sum(repeated),
            "most_repeated_after_a_kill": max(repeated),
        }


def _reply(call: ChatCall) -> str:
    """Each prompt has its own answer, so a mix-up shows. A few get none."""
    number = crc32(json.dumps(call.body["messages"]).encode())
    return f"Answer {number}" if number % 50 else ""


def _kill_served(run: Run, server: ChatServer, calls: int, delay: float) -> None:
    _wait(lambda: len(server.calls) >= calls or run.state == "done")
    time.sleep(delay)
    _kill_children()
    time.sleep(0.1)  # a call that was sent may not have been read yet
    _wait(lambda: not server.in_flight)


def _take_record(server: ChatServer) -> set[str]:
    asked = {json.dumps(call.body["messages"]) for call in server.calls}
    server.calls.clear()
    return asked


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
    _kill_children()
    if _is_over(runs):
        return None
    struck = next((run.progress() for run in runs if run.state == "interrupted"), None)
    return struck.stage if struck and not at_start else "Starting"


def _kill_children() -> None:
    started = psutil.Process().children(recursive=True)
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    _wait(lambda: not any(map(_is_alive, started)))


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


def _training(scratch: Path, kills: int) -> tuple[Row, bool]:
    result = survive(str(build_tiny_model(scratch / "model")), kills, seed=0)
    return result, result["lost"] == 0


def _served(scratch: Path, kills: int) -> tuple[Row, bool]:
    result = survive_served(kills, seed=0)
    return result, result["never_asked"] == 0 and result["most_repeated_after_a_kill"] <= CALLS_AT_ONCE


PARTS = {"training": (_training, "faults.json"), "served": (_served, "faults-served.json")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--kills", type=int, default=50)
    arguments, has_failed = parser.parse_args(), False
    for measure, file in [PARTS[arguments.only]] if arguments.only else PARTS.values():
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ZOE_HOME"] = scratch
            result, lost_nothing = measure(Path(scratch), arguments.kills)
        files.write_json(RESULTS / file, result)
        print(result)
        has_failed |= not lost_nothing or result["equal"] < result["runs"]
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
