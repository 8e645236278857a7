"""An arm is the runs that differ only in their seed. Comparisons are between arms."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zoe.experiments.sweep import Cell, cell_label
from zoe.methods import OUTSIDE, method_entry
from zoe.runs.cases import Case, cases_of
from zoe.stats.bootstrap import Array
from zoe.store.perturb_spec import MoveSpec, PerturbTestSpec
from zoe.store.run import Run

OF_THE_MACHINE = {"checkpoint_seconds", "device", "processes"}


@dataclass(frozen=True)
class Arm:
    name: str
    runs: tuple[Run, ...]  # by seed

    @property
    def run(self) -> Run:
        return self.runs[0]

    @property
    def seeds(self) -> list[int]:
        return [run.spec.settings.seed for run in self.runs]

    @cached_property
    def cases(self) -> list[list[Case]]:
        return list(map(cases_of, self.runs))

    @property
    def scores(self) -> Array:
        """Shape (seeds, examples)."""
        return np.array([[case.score for case in own] for own in self.cases])

    def minus(self, other: "Arm") -> list[Array]:
        """As independent parts. Runs with one seed see the same order and dropout, so they pair up."""
        return [self.scores - other.scores] if self.seeds == other.seeds else [self.scores, -other.scores]


def arms_of(runs: Sequence[Run]) -> list[Arm]:
    """In the order of their first runs. Runs that would all be one arm stay apart, to be compared with each other."""
    together: dict[object, dict[int, Run]] = {}
    for run in runs:
        spec = run.spec
        key: object = spec.method, spec.source.digest, spec.settings.model_dump_json(exclude={"seed", *OF_THE_MACHINE})
        if not method_entry(spec.method).has_weights or spec.settings.seed in together.get(key, ()):
            key = run
        together.setdefault(key, {})[spec.settings.seed] = run
    if len(together) == 1:
        return [Arm(name, (run,)) for run, name in labels(runs).items()]
    pooled = [tuple(own[seed] for seed in sorted(own)) for own in together.values()]
    names = labels([own[0] for own in pooled], seeds=False)
    return [Arm(names[own[0]], own) for own in pooled]


def labels(runs: Sequence[Run], *, seeds: bool = True) -> dict[Run, str]:
    """Each run's method, with what tells it from the others: its swept settings, or else its id."""
    if any(run.about.kind not in ("train", "score") for run in runs):
        return {run: method_label(run) for run in runs}
    cells = {run: Cell(run.spec.method, run.spec.settings) for run in runs}
    names = {
        run: run.spec.name if cell.method == OUTSIDE else cell_label(cell, list(cells.values()), seeds=seeds)
        for run, cell in cells.items()
    }
    shared = Counter(names.values())
    return {run: name + f" ({run.id})" * (shared[name] > 1) for run, name in names.items()}


def method_label(run: Run) -> str:
    if isinstance(spec := run.about, PerturbTestSpec):
        return f"{spec.model_name}, {spec.trained_on}"
    return spec.model_name if isinstance(spec, MoveSpec) else labels([run])[run]


def arm_of_method(arms: Sequence[Arm], method: str) -> Arm | None:
    return next((arm for arm in arms if arm.run.spec.method == method), None)
