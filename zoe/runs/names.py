"""Tell runs of one name apart by what a person remembers of them, which is not their id."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from zoe.store.run import Run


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
    return "uploaded" if run.about.kind == "score" else run.about.name


def _alike(names: Mapping[Run, object]) -> list[list[Run]]:
    """The groups of runs that share a name, each oldest first."""
    groups: dict[object, list[Run]] = {}
    for run in sorted(names, key=lambda run: (run.about.created, run.id)):
        groups.setdefault(names[run], []).append(run)
    return [runs for runs in groups.values() if len(runs) > 1]


def _times_or_numbers(runs: Sequence[Run]) -> list[str]:
    times = list(map(started, runs))
    return times if len(set(times)) == len(runs) else [str(number) for number in range(1, len(runs) + 1)]
