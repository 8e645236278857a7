"""`zoe runs`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from zoe.cli.gate import OPEN_GATE, Gate
from zoe.cli.options import JsonOption, RunArgument
from zoe.comparison.arms import arms_of, labels
from zoe.comparison.choices import choice_blocks
from zoe.comparison.scores import outlook, score_arm
from zoe.comparison.tables import score_table
from zoe.core.wording import counts
from zoe.experiments import describe
from zoe.experiments.describe import finding_of
from zoe.experiments.servers import notes_on_key, stored_address
from zoe.experiments.train.export import export_prompts
from zoe.experiments.train.responses import fates, reading_of_responses, response_positions, responses_of
from zoe.jobs import queue, worker
from zoe.render.blocks import Notes, Table
from zoe.render.terminal import (
    print_blocks,
    print_facts,
    print_finding,
    print_json,
    print_notes,
    print_table,
    say,
    warn,
)
from zoe.store.library import (
    baseline_first,
    by_submission,
    example_runs,
    find_run,
    find_runs,
    own_runs,
    unreadable_runs,
)
from zoe.store.run import Run
from zoe.tasks.position import rule_of_run

_MOST_BARS = 12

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
        {"Run": run.id, "Name": run.about.name, "Method": run.view.label(run), "State": state, **describe.facts(run)}
    )
    if finding:
        say()
        print_finding(finding, as_json=False)
        print_blocks(choice_blocks(run))


@cli.command()
def cancel(reference: RunArgument, as_json: JsonOption = False) -> None:
    """Stop a queued or running run, or all of a submission's. The last checkpoint stays."""
    runs = find_runs([reference])
    queue.cancel_all(runs)
    _print_runs(runs, as_json)


@cli.command()
def resume(
    reference: RunArgument,
    detach: Annotated[bool, typer.Option("--detach", help="Queue the run and return.")] = False,
    concurrency: Annotated[int | None, typer.Option(help="Another limit on the calls to a server at once.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Go on with a cancelled, failed or interrupted run from its last checkpoint."""
    run = find_run(reference)
    queue.resume(run, concurrency=concurrency)
    print_notes(notes_on_key(stored_address(run)))
    follow([run], detach=detach, as_json=as_json)


@cli.command()
def rename(reference: RunArgument, name: str) -> None:
    """Name a run, and those that were launched with it."""
    queue.rename(find_runs([reference])[0], name)


@cli.command()
def delete(reference: RunArgument) -> None:
    """Remove a run's folder, with its weights."""
    run = find_run(reference)
    queue.delete(run)
    say(f"Deleted {run.id}.")


@cli.command()
def export(
    reference: RunArgument,
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    prompts: Annotated[bool, typer.Option("--prompts", help="The test set's prompts, for `zoe score`.")] = False,
) -> None:
    """Write a run's model as a folder that plain Transformers loads, with a model card."""
    run = find_run(reference)
    if prompts:
        say(f"Wrote {export_prompts(run, folder)}. Next: zoe score {run.id} --predictions FILE")
    else:
        run.view.export(run, folder)
        say(f"Wrote the model and its card to {folder}.")


@cli.command()
def responses(reference: RunArgument, as_json: JsonOption = False) -> None:
    """A ZOE run's unsupervised responses: kept or dropped, by which rule, and where they come from."""
    run = find_run(reference)
    found = responses_of(run)
    positions = response_positions(run, found)
    if as_json:
        stored = zip(run.rows("responses"), found, strict=True)
        rows = [row | {"position": response.position} for row, response in stored]
        print_json({**run.note("alignment"), "positions": positions, "responses": rows})
        return
    say(f"{reading_of_responses(run, positions)}\n{counts(fates(found)).capitalize()}.\n")
    heading = rule_of_run(run.spec).heading
    print_table(
        [
            {heading: row["label"], "Targets": row["targets"], "Kept": row["kept"], "Dropped": row["dropped"]}
            for row in positions
        ]
    )
    say("\nAdd --json for each response's text.")
    print_notes(outlook(run))


def follow(runs: Sequence[Run], *, detach: bool, as_json: bool, gate: Gate = OPEN_GATE) -> None:
    """Show progress until the runs end, then their states and scores."""
    kind = runs[0].kind
    if not detach and any(run.folder.exists() and run.state != "done" for run in runs):
        wait_with_progress(runs)
    if detach or kind.is_compared:
        _print_runs([run for run in runs if run.folder.exists()], as_json)
    if detach:
        return
    queue.require_done(runs)
    if kind.is_compared:
        _print_scores(runs, as_json)
    else:
        finding = finding_of(runs[0])
        print_finding(finding, as_json)
        gate.enforce([finding])


def _print_scores(runs: Sequence[Run], as_json: bool) -> None:
    print_notes(note for run in runs for note in run.note("recovery").get("warnings", ()))
    if as_json:
        return
    arms = arms_of(runs)
    scores = list(map(score_arm, arms))
    warnings = [warning for finding in scores for warning in finding.warnings]
    print_blocks([Table("", score_table(arms, scores)), Notes(warnings)])
    if len(runs) > 1:
        named = [run.id for run in baseline_first(runs)] if len(runs) <= 3 else [runs[0].about.submission]
        say(f"\nNext: zoe compare {' '.join(named)}")


def wait_with_progress(runs: Sequence[Run]) -> None:
    try:
        _show_progress(runs)
    except KeyboardInterrupt:
        warn("The runs go on in the background. See `zoe runs list`, or stop some with `zoe runs cancel RUN`.")
        raise typer.Exit(3) from None


def _show_progress(runs: Sequence[Run]) -> None:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(20), TaskProgressColumn(), TextColumn("{task.fields[doing]}")
    last_stage: dict[Run, str] = {}
    with Progress(*columns, console=console) as bars:
        names = _names(runs)
        tasks = {run: bars.add_task(escape(names[run]), total=1, doing="") for run in runs}

        def update() -> None:
            for run, task in tasks.items():
                if not run.folder.exists():
                    continue
                progress, doing = run.progress(), describe.activity(run)
                visible = len(runs) <= _MOST_BARS or run.state == "running"
                completed = 1 if run.state == "done" else progress.fraction if progress else 0  # it may skip stages
                bars.update(task, completed=completed, doing=doing, visible=visible)
                print_notes(f"{names[run]}: {warning}" for warning in outlook(run))
                stage = doing.partition(":")[0]
                # A log file can't redraw a bar.
                if not console.is_terminal and visible and last_stage.get(run) != stage:
                    warn(f"{names[run]}: {doing or run.state}")
                    last_stage[run] = stage

        queue.wait(runs, update)


def _names(runs: Sequence[Run]) -> dict[Run, str]:
    return {run: name for together in by_submission(runs) for run, name in labels(together).items()}


def _print_runs(runs: Sequence[Run], as_json: bool) -> None:
    if as_json:
        print_json([describe.summary(run) for run in runs])
        return
    names = _names(runs)
    print_table(
        [
            {
                "Run": run.id,
                "Method": names[run],
                "Name": describe.title(run),
                "State": run.state,
                "": run.status().error or describe.activity(run),
            }
            for run in runs
        ]
    )
