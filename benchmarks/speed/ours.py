"""The same work through ZOE's own loop and generation."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import prod
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch.profiler import ProfilerActivity, profile

from benchmarks.speed.measure import timed
from zoe.core.records import GroundedExample
from zoe.experiments.move import MoveSpec
from zoe.experiments.move.execute import moved_examples
from zoe.experiments.train.estimates import moving_stages
from zoe.experiments.train.execute import open_context, set_up
from zoe.methods.zoe.method import Zoe
from zoe.store import files
from zoe.store.run import Run
from zoe.training import loop, stages
from zoe.training.batching import Gradients
from zoe.training.context import RunContext
from zoe.training.generative import GenerativeRecipe
from zoe.training.method import Method

BATCH = 8


class _Finished(Exception):
    """Stops the loop after its last step, before it validates and saves."""


def training(data_file: str, name: str) -> list[float]:
    """The seconds of each step but the first."""
    data, ends = files.read_json(Path(data_file)), []

    def after_step(step: int) -> None:
        ends.append(time.perf_counter())
        if step == len(_steps(data)):
            raise _Finished

    recipe = _recipe(data, name)
    with (
        patch.object(loop, "steps_of_epoch", return_value=_steps(data)),
        patch.object(recipe.method, "after_step", after_step),
    ):
        try:
            loop.train(recipe)
        except _Finished:
            return [end - start for start, end in pairwise(ends)]
    raise AssertionError("The loop ended early.")


def step_profile(data_file: str) -> dict[str, Any]:
    """Where the time of one step's forward and backward passes goes, and its matrix products' operations."""
    data = files.read_json(Path(data_file))
    recipe = _recipe(data, "ft")
    items, gradients = recipe.items(0), Gradients(recipe)
    recipe.model.train()
    for step in _steps(data)[:2]:
        with profile(activities=[ProfilerActivity.CPU], with_flops=True, record_shapes=True) as profiled:
            gradients.accumulate([items[index] for index in step], 0)
    events = profiled.key_averages()
    seconds = Counter({event.key: event.self_cpu_time_total / 1e6 for event in events})
    uncounted = 0  # by the profiler: products that are added in place, and oneDNN's
    for event in profiled.events():
        if event.name == "aten::addmm_":
            uncounted += 2 * prod(event.input_shapes[0]) * event.input_shapes[1][1]
        elif event.name == "mkldnn::_linear_pointwise":
            uncounted += 2 * prod(event.input_shapes[0]) * event.input_shapes[1][0]
    return {
        "profile": dict(seconds.most_common(12)),
        "gflop": (sum(event.flops for event in events) + uncounted) / 1e9,
    }


def generation(data_file: str) -> list[tuple[float, list[str]]]:
    data = files.read_json(Path(data_file))
    context = set_up(Run(Path(data["run"])))
    return _in_rounds(context, context.run.examples("test"), data["rounds"], stages.TESTING)


def moving(data_file: str) -> list[tuple[float, list[str]]]:
    data = files.read_json(Path(data_file))
    run = Run(Path(data["run"]))
    moved, settings = [example for _, example in moved_examples(run)], run.spec_of(MoveSpec).settings
    context = open_context(run, settings, data["model"], {"test": moved}, moving_stages, learnt=0)
    return _in_rounds(context, moved, data["rounds"], stages.MOVING)


def _in_rounds(
    context: RunContext, examples: Sequence[GroundedExample], rounds: Sequence[list[int]], stage: str
) -> list[tuple[float, list[str]]]:
    results = []
    for indices in [[0], *rounds]:  # the first warms up
        results.append(timed(partial(context.answers, stage=stage), [examples[index] for index in indices]))
        next(context.run.scratch.glob("*.jsonl")).unlink()
    return results[1:]


def matrix_limit() -> float:
    """GFLOP a second on a large product in fp32, by the faster of MKL and oneDNN."""
    matrix = torch.randn(2048, 2048)
    ways: list[tuple[Any, torch.Tensor]] = [(torch.mm, matrix), (torch.nn.functional.linear, matrix.to_mkldnn())]
    return 2 * 2048**3 / min(timed(multiply, factor, factor)[0] for multiply, factor in ways * 10) / 1e9


def _steps(data: dict[str, Any]) -> list[list[int]]:
    return [list(range(start, start + BATCH)) for start in range(0, len(data["train"]), BATCH)]


def _recipe(data: dict[str, Any], name: str) -> GenerativeRecipe:
    context = set_up(run := Run(Path(data["run"])))
    method = Zoe(context) if name == "zoe" else Method(context)
    if isinstance(method, Zoe):
        pairs = zip(run.examples("train"), data["train"], strict=True)
        method.aligned_responses = {example.id: [row["response"]] for example, row in pairs if row["response"]}
    return GenerativeRecipe.of(context, method)


def responses(folder: str) -> tuple[float, list[list[int] | None]]:
    """The seconds that they take, and the untuned model's kept response to each training example."""
    method = Zoe(set_up(run := Run(Path(folder))))
    seconds, _ = timed(method.prepare, run.examples("train"))
    return seconds, [next(iter(method.aligned_responses[example.id]), None) for example in run.examples("train")]
