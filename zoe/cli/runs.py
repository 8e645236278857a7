"""`zoe runs`."""

from collections.abc import Sequence
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from zoe.cli.findings import print_finding
from zoe.cli.options import JsonOption, RunArgument
from zoe.cli.output import print_facts, print_json, print_notes, print_table, say, warn
from zoe.runs import describe, queue, worker
from zoe.runs.comparison import baseline_first
from zoe.runs.findings import finding_of
from zoe.runs.scores import method_label, score_run
from zoe.runs.tables import score_table
from zoe.store.library import example_runs, find_run, own_runs, unreadable_runs
from zoe.store.run import Run

cli = typer.Typer(no_args_is_help=True, help="List, inspect, stop and resume runs.")


@cli.command("list")
def list_runs(
    examples: Annotated[bool, typer.Option("--examples", help="Also list the example runs.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Your runs, oldest first."""
    worker.wake()
    runs = [*(example_runs() if examples else []), *own_runs()]
    if runs or as_json:
        _print_runs(runs, as_json)
    else:
        say("You have no runs yet. Start some with `zoe train demo-qa`, or see `zoe runs list --examples`.")
    print_notes(unreadable_runs())


@cli.command()
def show(reference: RunArgument, as_json: JsonOption = False) -> None:
    """A run's settings and state, and its scores once it is done."""
    run = find_run(reference)
    status = run.status()
    finding = finding_of(run) if status.state == "done" else None
    if as_json:
        print_json({**describe.summary(run), "finding": finding.to_dict() if finding else None})
        return
    state = ". ".join(filter(None, [status.state, describe.activity(run), status.error]))
    print_facts(
        {"Run": run.id, "Name": run.about.name, "Method": method_label(run), "State": state, **describe.facts(run)}
    )
    if finding and finding.kind != "run":
        say()
        print_finding(finding, as_json=False)
    elif finding:
        say(f"\n{finding.summary}\n")
        figures = finding.figures.items()
        print_table([{"Figure": name, "Value (95% interval)": value.score(), "n": value.n} for name, value in figures])
        print_notes(finding.warnings)


@cli.command()
def cancel(reference: RunArgument, as_json: JsonOption = False) -> None:
    """Stop a queued or running run. Its last checkpoint stays."""
    run = find_run(reference)
    queue.cancel(run)
    _print_runs([run], as_json)


@cli.command()
def resume(
    reference: RunArgument,
    detach: Annotated[bool, typer.Option("--detach", help="Queue the run and return.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Go on with a cancelled, failed or interrupted run from its last checkpoint."""
    run = find_run(reference)
    queue.resume(run)
    follow([run], detach=detach, as_json=as_json)


@cli.command()
def delete(reference: RunArgument) -> None:
    """Remove a run's folder, with its weights."""
    run = find_run(reference)
    queue.delete(run)
    say(f"Deleted {run.id}.")


def follow(runs: Sequence[Run], *, detach: bool, as_json: bool) -> None:
    """Show progress until the runs end, then their states and scores."""
    is_perturbation = runs[0].about.kind != "train"
    if not detach:
        try:
            _show_progress(runs)
        except KeyboardInterrupt:
            warn("The runs go on in the background. See `zoe runs list`, or stop one with `zoe runs cancel RUN`.")
            raise typer.Exit(3) from None
    if not detach and is_perturbation:
        queue.require_done(runs)
        print_finding(finding_of(runs[0]), as_json)
        return
    _print_runs([run for run in runs if run.folder.exists()], as_json)
    if detach:
        return
    queue.require_done(runs)
    if not as_json:
        say()
        print_table(score_table(runs, [score_run(run) for run in runs]))
        if len(runs) > 1:
            say(f"\nNext: zoe compare {' '.join(run.id for run in baseline_first(runs))}")


def _show_progress(runs: Sequence[Run]) -> None:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(20), TaskProgressColumn(), TextColumn("{task.fields[doing]}")
    last_stage: dict[Run, str] = {}
    with Progress(*columns, console=console) as bars:
        tasks = {run: bars.add_task(method_label(run), total=1, doing="") for run in runs}

        def update() -> None:
            for run, task in tasks.items():
                if not run.folder.exists():
                    continue
                progress, doing = run.progress(), describe.activity(run)
                bars.update(task, completed=progress.fraction if progress else 0, doing=doing)
                stage = doing.partition(":")[0]
                if not console.is_terminal and last_stage.get(run) != stage:  # a log file can't redraw a bar
                    warn(f"{method_label(run)}: {doing or run.state}")
                    last_stage[run] = stage

        queue.wait(runs, update)


def _print_runs(runs: Sequence[Run], as_json: bool) -> None:
    if as_json:
        print_json([describe.summary(run) for run in runs])
        return
    print_table(
        [
            {
                "Run": run.id,
                "Method": method_label(run),
                "Name": describe.title(run),
                "State": run.state,
                "": run.status().error or describe.activity(run),
            }
            for run in runs
        ]
    )
