"""A run's progress and time left, written where pages and commands can read them."""

import time
from collections.abc import Mapping

from zoe.store.run import Progress, Run


class Tracker:
    """Follows a run through its stages. Their estimated times are corrected by the pace so far."""

    def __init__(self, run: Run, estimates: Mapping[str, float]) -> None:
        self._run = run
        self._estimates = dict(estimates)
        earlier = run.progress()
        self._spent_earlier = earlier.seconds_spent if earlier else 0.0
        self._started = time.monotonic()
        self._first_report: tuple[float, float] | None = None

    def report(self, stage: str, done: int, total: int) -> None:
        stages = list(self._estimates)
        finished = sum(self._estimates[name] for name in stages[: stages.index(stage)])
        finished += self._estimates[stage] * done / total
        whole = sum(self._estimates.values())
        now = time.monotonic()
        self._first_report = self._first_report or (now, finished)
        # A few seconds of prior keep the first steps from swinging the estimate.
        pace = (now - self._first_report[0] + 5) / (finished - self._first_report[1] + 5)
        progress = Progress(
            stage=stage,
            done=done,
            total=total,
            fraction=min(finished / whole, 1.0),
            seconds_left=max(whole - finished, 0.0) * pace,
            seconds_spent=self._spent_earlier + now - self._started,
        )
        self._run.write_note("progress", progress.model_dump())
