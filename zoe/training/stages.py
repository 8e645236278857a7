"""A run's stages: their names as the person sees them, its progress, and the pace that corrects later estimates."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log
from statistics import median
from typing import Protocol

import psutil

from zoe.models.device import Device
from zoe.store import cache
from zoe.store.run import Progress, Run

RESPONSES = "Collecting responses"
CHECKING = "Checking the responses"
VALIDATING = "Validating"
TESTING = "Answering the test set"
TESTING_MOVED = "Answering its moved copies"
LABELLING = "Labelling the test sets"
MOVING = "Answering at each position"
CHOOSING = "Answering in each order"
_TRAINING = "Training"

_RUNS_REMEMBERED = 5
_LEAST_SECONDS = 10  # shorter work is mostly overhead


def training(epoch: int) -> str:
    return f"{_TRAINING} epoch {epoch + 1}"


def training_of(candidate: str) -> str:
    return f"{_TRAINING} {candidate}"


def is_training(stage: str) -> bool:
    return stage.startswith(_TRAINING)


def validation(epoch: int) -> str:
    return f"{VALIDATING} epoch {epoch + 1}"


@dataclass
class Timing:
    """Of the part of a stage that this process worked through."""

    seconds: float = 0
    estimate: float = 0


class Reporter(Protocol):
    def report(self, stage: str, done: int, total: int) -> None: ...


class Tracker:
    """Follows a run through its stages. Their estimated times are corrected by the pace so far."""

    def __init__(self, run: Run, estimates: Mapping[str, float]) -> None:
        self._run = run
        self.estimates = dict(estimates)
        earlier = run.progress()
        self._spent_earlier = earlier.seconds_spent if earlier else 0.0
        self._started = time.monotonic()
        self._others_at_start = _others_cpu_seconds()
        self._last_report: tuple[str, float, float] | None = None
        self.timings: dict[str, Timing] = defaultdict(Timing)

    def report(self, stage: str, done: int, total: int) -> None:
        stages = list(self.estimates)
        finished = sum(self.estimates[name] for name in stages[: stages.index(stage)])
        finished += self.estimates[stage] * done / total
        whole = sum(self.estimates.values())
        now = time.monotonic()
        # A stage's first report counts what came from a checkpoint or the cache, which says nothing of the pace.
        if self._last_report and self._last_report[0] == stage:
            _, then, finished_then = self._last_report
            self.timings[stage].seconds += now - then
            self.timings[stage].estimate += finished - finished_then
        self._last_report = (stage, now, finished)
        # A few seconds of prior keep the first steps from swinging the estimate.
        timed = self.timings.values()
        pace = (5 + sum(timing.seconds for timing in timed)) / (5 + sum(timing.estimate for timing in timed))
        progress = Progress(
            stage=stage,
            done=done,
            total=total,
            fraction=min(finished / whole, 1.0) if whole else done / total,
            seconds_left=max(whole - finished, 0.0) * pace,
            seconds_spent=self._spent_earlier + now - self._started,
        )
        self._run.write_note("progress", progress.model_dump())

    def spare_cores(self) -> float:
        """How many cores other programs have left free, on average, since the run started."""
        taken = (_others_cpu_seconds() - self._others_at_start) / max(time.monotonic() - self._started, 1)
        return float((psutil.cpu_count() or 1) - taken)


def _others_cpu_seconds() -> float:
    machine = psutil.cpu_times()
    return float(machine.user + machine.system - time.process_time())


def expected_seconds(estimates: Mapping[str, float], device: Device, model: object) -> float:
    """The total of a run's stages. `model` is whatever decides the model's speed, such as its shape."""
    total = 0.0
    for trains in (True, False):
        ratios = cache.read("pace", _key(device, model, trains)) or []
        pace = exp(median(map(log, [1, *ratios])))  # the estimate has a vote too, so one odd run can't decide
        alike = [seconds for stage, seconds in estimates.items() if is_training(stage) == trains]
        total += pace * sum(alike)
    return total


def record_pace(tracker: Tracker, device: Device, model: object) -> None:
    """A run that had to share its cores says nothing about the next."""
    if tracker.spare_cores() < (device.threads if device.kind == "cpu" else 1) * 0.75:
        return
    for trains in (True, False):
        timed = [timing for stage, timing in tracker.timings.items() if is_training(stage) == trains]
        seconds, estimate = sum(timing.seconds for timing in timed), sum(timing.estimate for timing in timed)
        if estimate and max(seconds, estimate) >= _LEAST_SECONDS:
            key = _key(device, model, trains)
            cache.write("pace", key, [*(cache.read("pace", key) or []), seconds / estimate][-_RUNS_REMEMBERED:])


def _key(device: Device, model: object, trains: bool) -> str:
    return cache.key_of(device.name, device.threads, device.precision, model, trains)
