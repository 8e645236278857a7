"""What the pages, the commands and the report say about runs. Each kind adds its part, as a `LaunchView`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from zoe.comparison.arms import arms_of, labels
from zoe.comparison.differences import are_comparable, comparable_arms, compare_arms, require_several
from zoe.comparison.scores import metric_label, score_arm, score_run
from zoe.comparison.tables import caveats_of, method_table
from zoe.comparison.view import blocks_of_arms, position_block, table_blocks
from zoe.core.errors import InputError
from zoe.core.finding import Finding
from zoe.core.wording import command_line, corpus_label, duration, size_on_disk
from zoe.models.device import Device
from zoe.render.blocks import Block, Chapter
from zoe.render.views import blocks_of, verdict_of
from zoe.store.kind import run_kinds
from zoe.store.library import own_runs
from zoe.store.run import Run
from zoe.tasks.position import rule_of_run

_MOST_VERDICTS = 5


@dataclass(frozen=True)
class Comparison:
    """Each later run minus the first, and what `zoe compare` makes of that."""

    findings: list[Finding]
    heading: str
    blocks: Callable[[], Sequence[Block]]
    notes: Sequence[str]
    table: Callable[[str], bytes]  # in the format of a file's ending


class LaunchView(ABC):
    """The defaults are those of a test: the runs that were launched together have one Finding."""

    @abstractmethod
    def finding(self, runs: Sequence[Run]) -> Finding: ...

    def label(self, run: Run) -> str:
        """What tells it from the others of its launch."""
        return run.about.method

    def subtitle(self, run: Run) -> str:
        return run.kind.label

    def facts(self, run: Run) -> dict[str, str]:
        return {}

    def used_settings(self, run: Run) -> dict[str, Any]:
        return _stored_settings(run)

    def judged_with(self, run: Run) -> list[Run]:
        """The runs whose Finding is this one's."""
        launch = [other for other in own_runs() if other.about.submission == run.about.submission]
        return [other for other in launch if other.state == "done"] if run in launch else [run]

    def are_comparable(self, first: Run, run: Run) -> bool:
        return False

    def comparison(self, runs: Sequence[Run]) -> Comparison:
        wanted = " or ".join(name for name, kind in run_kinds().items() if kind.is_on_compare_page)
        raise InputError(f"Run {runs[0].id} is of kind {runs[0].about.kind}, and this needs one of kind {wanted}.")

    def share_a_chapter(self, first: Run, run: Run) -> bool:
        return first.about.submission == run.about.submission or self.are_comparable(first, run)

    def chapter(self, runs: Sequence[Run]) -> Chapter:
        finding, subject = self.finding(runs), self.subtitle(runs[0])
        return chapter_of(runs, subject, [finding], blocks_of(finding, subject, runs))

    def export(self, run: Run, folder: Path) -> None:
        raise InputError(f"Run {run.id} is of kind {run.about.kind}, which has no model to export.")


class ComparedView(LaunchView):
    """Of runs that each have a score on a test set. A chapter holds all those that can be compared."""

    def finding(self, runs: Sequence[Run]) -> Finding:
        return score_run(runs[0])

    def label(self, run: Run) -> str:
        return labels([run])[run]

    def judged_with(self, run: Run) -> list[Run]:
        return [run]

    def are_comparable(self, first: Run, run: Run) -> bool:
        return run.kind.is_compared and are_comparable(first, run)

    def comparison(self, runs: Sequence[Run]) -> Comparison:
        arms = comparable_arms(runs)
        comparisons = compare_arms(arms)
        scores = cache(lambda: list(map(score_arm, arms)))

        def blocks() -> list[Block]:
            # One word could hide a loss overall. The notes say what was left out, once for all.
            verdicts = map(verdict_of, comparisons[:_MOST_VERDICTS])
            in_full = [replace(verdict, short_title=verdict.title, scope=()) for verdict in verdicts]
            return [position_block(arms, scores()), *table_blocks(arms, scores(), comparisons), *in_full]

        return Comparison(
            comparisons,
            f"{corpus_label(runs[0].spec.source)}: {metric_label(runs[0])}, with 95% intervals",
            blocks,
            caveats_of(comparisons),
            lambda suffix: method_table(arms, scores(), comparisons, suffix),
        )

    def share_a_chapter(self, first: Run, run: Run) -> bool:
        return self.are_comparable(first, run)

    def chapter(self, runs: Sequence[Run]) -> Chapter:
        arms = arms_of(runs)
        scores, comparisons = list(map(score_arm, arms)), compare_arms(arms) if len(arms) > 1 else []
        chapter = chapter_of(runs, "Models", comparisons or scores, blocks_of_arms(arms, scores, comparisons))
        if not comparisons:
            return chapter
        return replace(chapter, commands=[*chapter.commands, ("compare", *(run.id for run in runs))])

    def test_set_facts(self, run: Run) -> dict[str, str]:
        spec = run.spec
        listed = {"Test set": f"{spec.split_rule}, split seed {spec.settings.split_seed}"}
        if spec.biased_place or spec.patterns:
            listed["Biased examples"] = f"those with {rule_of_run(spec).biased_trait(owner='their')}"
        return listed


def chapter_of(runs: Sequence[Run], subject: str, findings: Sequence[Finding], blocks: Sequence[Block]) -> Chapter:
    return Chapter(
        title=f"{subject}: {title(runs[0])}",
        findings=findings,
        blocks=blocks,
        commands=list(dict.fromkeys(run.about.command for run in runs if run.about.command)),
        settings={run.id: run.view.used_settings(run) | run.note("environment") for run in runs},
    )


def summary(run: Run) -> dict[str, Any]:
    """A run as `--json` lists it."""
    spec, status = run.about, run.status()
    progress = run.progress() if status.state != "done" else None
    return {
        "id": run.id,
        "method": spec.method,
        "state": status.state,
        "name": spec.name,
        "kind": spec.kind,
        "created": spec.created.isoformat(),
        "example": spec.example,
        "source": asdict(spec.source),
        "settings": _stored_settings(run),
        "progress": progress.model_dump() if progress else None,
        "error": status.error,
        "folder": str(run.folder),
    }


def _stored_settings(run: Run) -> dict[str, Any]:
    return dict(run.about.model_dump(include={"settings"}).get("settings", {}))


def title(run: Run) -> str:
    """The run's name, with its corpus, which says if it is synthetic."""
    spec, corpus = run.about, corpus_label(run.about.source)
    return corpus if spec.name == spec.source.name else f"{spec.name} · {corpus}"


def activity(run: Run) -> str:
    """One line on where the run stands."""
    state, progress = run.state, run.progress()
    if state == "queued":
        return "Waiting in the queue"
    if progress is None:
        return "Loading the model" if state == "running" else ""
    stage = f"{progress.stage}: {progress.done:,} of {progress.total:,}"
    if state == "running":
        return f"{stage}, about {duration(progress.seconds_left or 0)} left"
    return f"Took {duration(progress.seconds_spent)}" if state == "done" else f"Stopped at {stage.lower()}"


def facts(run: Run) -> dict[str, str]:
    spec = run.about
    listed = {"Corpus": corpus_label(spec.source), **run.view.facts(run)}
    if environment := run.note("environment"):
        count, device = environment.get("processes", 1), Device(**environment["device"])
        listed["Device"] = f"{count} × {device}" if count > 1 else str(device)
    if spec.command:
        listed["Command"] = command_line(spec.command)
    return {**listed, "Disk": size_on_disk(run.size()), "Folder": str(run.folder)}


def finding_of(run: Run) -> Finding:
    return joint_finding(run.view.judged_with(run))


def joint_finding(runs: Sequence[Run]) -> Finding:
    return runs[0].view.finding(runs)


def comparison_of(runs: Sequence[Run]) -> Comparison:
    require_several(runs)
    comparison: Comparison = runs[0].view.comparison(runs)
    return comparison


def run_chapters(runs: Sequence[Run]) -> list[Chapter]:
    """One for each test set, and for each test of a model."""
    chapters: list[list[Run]] = []
    for run in dict.fromkeys(runs):
        run.require_done()
        for together in chapters:
            if together[0].view.share_a_chapter(together[0], run):
                together.append(run)
                break
        else:
            chapters.append([run])
    return [together[0].view.chapter(together) for together in chapters]
