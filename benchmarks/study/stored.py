"""A launch's scores for each example, without any text. Seeds from several machines can be judged together."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.record import RESULTS
from zoe.comparison.cases import cases_of
from zoe.comparison.scores import metric_label
from zoe.core.finding import Row
from zoe.experiments.servers import without_idle_server
from zoe.store.run import Run
from zoe.training.dev_score import dev_score_of

FOLDER = RESULTS / "study"


def path_of(part: str, seed: int) -> Path:
    return FOLDER / f"{part}-{seed}.jsonl"


def rows_of(runs: Sequence[Run]) -> list[Row]:
    """The test set, then each run. An example that stays out of verdicts has no score."""
    spec, cases = runs[0].spec, cases_of(runs[0])
    groups = {group: number for number, group in enumerate(dict.fromkeys(case.example.group for case in cases))}
    test_set = {
        "rule": [spec.position, spec.unit, spec.labels, spec.biased_place],
        "metric": metric_label(runs[0]),
        "test_digest": spec.test_digest,
        "notes": spec.notes,
        "groups": [groups[case.example.group] for case in cases],
        "positions": [case.position for case in cases],
    }
    return [test_set, *map(_row, runs)]


def _row(run: Run) -> Row:
    return {
        "method": run.spec.method,
        "settings": without_idle_server(run.spec.settings.model_dump(mode="json")),
        "environment": run.note("environment"),
        "cpu_seconds": run.note("study").get("cpu_seconds"),  # none for a run that was cut short and resumed
        "dev_score": dev_score_of(run),
        "alignment": run.note("alignment") or None,
        "choice": run.note("choice") or None,
        "scores": [None if case.left_out else round(case.score, 4) for case in cases_of(run)],
    }
