"""Work through one stage's batches: in turn, or side by side where the answerer allows it."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from zoe.core import processes
from zoe.models.answerer import Answerer, NoAnswer
from zoe.store.run import Run
from zoe.training.journal import Journal, MissingAnswer, keep_notes
from zoe.training.stages import Reporter

Work = Callable[[list[Any]], Sequence[Any]]  # from a batch of inputs to their results, which JSON can hold

_SECONDS_BETWEEN_REPORTS = 0.25

log = logging.getLogger(__name__)


class AskedStage:
    """Each batch's results are stored as they come, so a resumed run asks only for the rest."""

    def __init__(
        self, run: Run, answerer: Answerer, tracker: Reporter, stage: str, work: Work, inputs: Sequence[Any]
    ) -> None:
        self._run, self._answerer, self._tracker = run, answerer, tracker
        self._stage, self._work, self._inputs = stage, work, inputs
        self._journal = Journal(run, stage)
        self._results: dict[int, Any] = {}
        self._notes: list[str] = []
        self._storing = threading.Lock()

    def results(self, batches: Sequence[list[int]], known: Mapping[int, Any]) -> list[Any]:
        """In the order of the inputs. `known` has some whole batches."""
        total = len(self._inputs)
        self._results = _gathered([self._journal.read(batches) | dict(known)])[0]  # all go by what the first found
        self._report()
        if left := [batch for batch in batches if batch[0] not in self._results]:
            log.info("%s: %d of %d to go", self._stage, total - len(self._results), total)
            is_side_by_side = self._answerer.side_by_side > 1 and processes.count() == 1
            with self._answerer.session():
                (self._side_by_side if is_side_by_side else self._in_turn)(left)
        return [self._results[index] for index in range(total)]

    def _in_turn(self, batches: list[list[int]]) -> None:
        """Processes take batches in turn."""
        padded = batches + [[]] * (-len(batches) % processes.count())
        for batch in padded[processes.rank() :: processes.count()]:
            self._store(dict(_gathered(self._ask(batch) if batch else [])))
            self._report()

    def _side_by_side(self, batches: list[list[int]]) -> None:
        """A thread stores its results before it asks again. After an error, those in flight still end."""
        waiting = deque(batches)

        def keep_asking() -> None:
            try:
                while batch := _next_of(waiting):
                    self._store(dict(self._ask(batch)))
            finally:
                waiting.clear()

        count = min(self._answerer.side_by_side, len(batches))
        with ThreadPoolExecutor(count) as pool:
            try:
                askers = [pool.submit(keep_asking) for _ in range(count)]
                while wait(askers, _SECONDS_BETWEEN_REPORTS).not_done:
                    self._report()
            finally:
                waiting.clear()
        self._report()
        for asker in askers:
            asker.result()

    def _ask(self, batch: list[int]) -> list[tuple[int, Any]]:
        try:
            return list(zip(batch, self._work([self._inputs[index] for index in batch]), strict=True))
        except NoAnswer as failure:
            return [(index, MissingAnswer(failure.reason)) for index in batch]

    def _store(self, results: Mapping[int, Any]) -> None:
        with self._storing:
            # Notes go first, or a kill could leave an answer without its note.
            if (notes := list(self._answerer.notes())) != self._notes:
                keep_notes(self._run, f"answerer {os.getpid()}-{id(self._answerer):x}", notes)
                self._notes = notes
            self._journal.append(results)
            self._results.update(results)

    def _report(self) -> None:
        self._tracker.report(self._stage, len(self._results), len(self._inputs))


def _next_of(waiting: deque[list[int]]) -> list[int] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _gathered(values: list[Any]) -> list[Any]:
    """Those of all processes, in their order."""
    if processes.count() == 1:
        return values
    from accelerate.utils import gather_object

    return list(gather_object(values))
