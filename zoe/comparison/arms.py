"""An arm is the runs that differ only in their seed. Comparisons are between arms."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from zoe.comparison.cases import Case, cases_of, has_moved_copies
from zoe.methods import method_entry, outdated_by
from zoe.methods.sweep import SweepCell, cell_label, part_of_the_method
from zoe.stats.bootstrap import Array
from zoe.store.run import Run

OF_THE_MACHINE = {"checkpoint_seconds", "device", "processes", "base_url", "concurrency"}
_OF_THE_TEST_SET = {"test_size", "test_mix", "metric"}
_OF_TRAINING = {"lora", "lora_rank", "train_on", "train_size", "dev_size", "epochs", "best_epoch", "lr", "batch_size"}


@dataclass(frozen=True)
class Arm:
    name: str
    runs: tuple[Run, ...]  # by seed
    on_copies: bool = False  # its cases are the moved copies of the test set

    @property
    def run(self) -> Run:
        return self.runs[0]

    @property
    def seeds(self) -> list[int]:
        return [run.spec.settings.seed for run in self.runs]

    @property
    def is_tuned(self) -> bool:
        """By ZOE. Nothing is known of how an uploaded model was made."""
        return method_entry(self.run.spec.method).has_weights

    @property
    def is_uploaded(self) -> bool:
        return self.run.kind.is_uploaded

    @property
    def is_yardstick(self) -> bool:
        return method_entry(self.run.spec.method).is_yardstick

    @cached_property
    def as_it_stands(self) -> "Arm":
        """On the test set itself."""
        return replace(self, on_copies=False) if self.on_copies else self

    @cached_property
    def cases(self) -> list[list[Case]]:
        return [cases_of(run, on_copies=self.on_copies) for run in self.runs]

    @cached_property
    def places(self) -> dict[str, int]:
        """Each example's place among a seed's cases, by its id."""
        return {case.example.id: place for place, case in enumerate(self.cases[0])}

    def scores_on(self, ids: Sequence[str]) -> Array:
        """Shape (seeds, examples)."""
        places = [self.places[example_id] for example_id in ids]
        return np.array([[cases[place].score for place in places] for cases in self.cases])


def confounds(arm: Arm, other: Arm, swept: Collection[str] = ()) -> list[str]:
    """In words, what differs between two arms besides their methods, their seeds and the swept settings."""
    if arm.is_uploaded or other.is_uploaded:
        return []
    cells = [SweepCell(side.run.spec.method, side.run.spec.settings) for side in (arm, other)]
    ignored = {"seed", *swept, *part_of_the_method(*cells), *OF_THE_MACHINE, *_OF_THE_TEST_SET}
    if all((cell.settings.epochs or 1) == 1 for cell in cells):
        ignored.add("best_epoch")
    both_tuned = arm.is_tuned and other.is_tuned
    ours, theirs = (
        side.run.spec.settings.model_dump(exclude=ignored if both_tuned else ignored | _OF_TRAINING)
        for side in (arm, other)
    )
    listed = [
        name if name == "prompt" else f"{name.replace('_', ' ')} ({ours[name]} against {theirs[name]})"
        for name in ours
        if ours[name] != theirs[name]
    ]
    if both_tuned and _data_of(arm.run) != _data_of(other.run):
        listed.append("the corpus that they were trained on")
    return listed


def _data_of(run: Run) -> tuple[object, ...]:
    source = run.spec.source
    return source.digest, *sorted(source.splits.items())


def arms_of(runs: Sequence[Run]) -> list[Arm]:
    """In the order of their first runs. Runs that would all be one arm stay apart, to be compared with each other.

    They are judged on moved copies of their test set if all have answered those.
    """
    on_copies = all(map(has_moved_copies, runs))
    together: dict[object, dict[int, Run]] = {}
    for run in runs:
        spec = run.spec
        settings = spec.settings.model_dump_json(exclude={"seed", *OF_THE_MACHINE})
        key: object = spec.method, _data_of(run), spec.test_digest, settings, outdated_by(run)
        if not method_entry(spec.method).has_weights or spec.settings.seed in together.get(key, ()):
            key = run
        together.setdefault(key, {})[spec.settings.seed] = run
    if len(together) == 1:
        return [Arm(name, (run,), on_copies) for run, name in labels(runs).items()]
    pooled = [tuple(by_seed[seed] for seed in sorted(by_seed)) for by_seed in together.values()]
    names = labels([seeds[0] for seeds in pooled], seeds=False)
    return [Arm(names[seeds[0]], seeds, on_copies) for seeds in pooled]


def labels(runs: Sequence[Run], *, seeds: bool = True) -> dict[Run, str]:
    """Each run's method, with what tells it from the others: its swept settings, or else its launch."""
    return told_apart(plain_labels(runs, seeds=seeds))


def plain_labels(runs: Sequence[Run], *, seeds: bool) -> dict[Run, str]:
    """Without seeds, only the seeds of one method get the same within a launch."""
    if not all(run.kind.is_compared for run in runs):
        return {run: run.view.label(run) for run in runs}
    cells = {run: SweepCell(run.spec.method, run.spec.settings) for run in runs}
    return {
        run: run.spec.name if run.kind.is_uploaded else cell_label(cell, list(cells.values()), seeds=seeds)
        for run, cell in cells.items()
    }


def arm_of_method(arms: Sequence[Arm], method: str) -> Arm | None:
    return next((arm for arm in arms if arm.run.spec.method == method), None)


def model_to_move(arms: Sequence[Arm], judged: Arm) -> Arm | None:
    """Whom moving the evidence should judge. Uploaded answers have no model to ask again."""
    with_models = [arm for arm in (judged, *arms) if not arm.is_uploaded]
    return min(with_models, key=lambda arm: (arm is not judged, not arm.is_tuned), default=None)


def started(run: Run) -> str:
    created = run.about.created.astimezone()
    year = "" if created.year == datetime.now().year else f" {created.year}"
    return f"{created.day} {created:%b}{year}, {created:%H:%M}"


def told_apart(names: Mapping[Run, str]) -> dict[Run, str]:
    """Equal names get their launch's name in brackets, and where that is equal too, its time or a number."""
    hints: dict[Run, list[str]] = {run: [] for run in names}
    for runs in _alike(names):
        if len(set(map(_launch_name, runs))) > 1:
            for run in runs:
                hints[run].append(_launch_name(run))
    for runs in _alike({run: (name, *hints[run]) for run, name in names.items()}):
        for run, hint in zip(runs, _times_or_numbers(runs), strict=True):
            hints[run].append(hint)
    return {run: f"{name} ({', '.join(hints[run])})" if hints[run] else name for run, name in names.items()}


def numbered(names: Mapping[Run, str]) -> dict[Run, str]:
    """For names that hold the time already."""
    numbers = {run: number for runs in _alike(names) for number, run in enumerate(runs, start=1)}
    return {run: f"{name} ({numbers[run]})" if run in numbers else name for run, name in names.items()}


def _launch_name(run: Run) -> str:
    return "uploaded" if run.kind.is_uploaded else run.about.name


def _alike(names: Mapping[Run, object]) -> list[list[Run]]:
    """The groups of runs that share a name, each oldest first."""
    groups: dict[object, list[Run]] = {}
    for run in sorted(names, key=lambda run: (run.about.created, run.id)):
        groups.setdefault(names[run], []).append(run)
    return [runs for runs in groups.values() if len(runs) > 1]


def _times_or_numbers(runs: Sequence[Run]) -> list[str]:
    times = list(map(started, runs))
    return times if len(set(times)) == len(runs) else [str(number) for number in range(1, len(runs) + 1)]
