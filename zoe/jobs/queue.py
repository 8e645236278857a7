"""Submit, cancel, resume, rename, delete and wait for runs."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil

from zoe.core.errors import InputError, RunError
from zoe.experiments.servers import stored_address
from zoe.jobs import keys, worker
from zoe.models.served import access
from zoe.store import addresses, files
from zoe.store.kind import AnyPlan, PreparedRun
from zoe.store.library import by_submission, new_submission, runs_folder, statuses, statuses_of
from zoe.store.run import ACTIVE, RESUMABLE, Run
from zoe.store.spec import Spec


def submit(plan: AnyPlan, *, name: str | None = None) -> list[Run]:
    """Queue a plan's runs. If the same submission is still waiting or running, return its runs."""
    submission = new_submission()
    return enqueue(plan.runs(name=" ".join((name or "").split()) or plan.source.name, submission=submission))


def enqueue(prepared: Sequence[PreparedRun]) -> list[Run]:
    with worker.queue_lock():
        active = by_submission(run for run, status in statuses() if status.state in ACTIVE)
        wanted = [_identity(run.spec) for run in prepared]
        twins = next((runs for runs in active if [_identity(run.about) for run in runs] == wanted), None)
        runs = twins or _created(prepared)
    worker.wake()
    return runs


def _created(prepared: Sequence[PreparedRun]) -> list[Run]:
    runs, holders = [], {}
    for new in prepared:
        address = None if new.predictions else addresses.address_in(new.spec)
        if address not in holders:
            holders[address] = keys.hand_over(address, worker.log_file())
        launch = {**worker.launch_settings(), **holders[address]}
        runs.append(Run.create(runs_folder() / new.id, new.spec, new.records, launch, new.predictions))
        if address and access.is_typed(address):
            addresses.remember_typed(runs[-1])
    return runs


def _identity(spec: Spec) -> dict[str, object]:
    needs = [needed.removeprefix(spec.submission) for needed in spec.needs]
    return spec.model_dump(exclude={"submission", "created"}) | {"needs": needs}


def cancel(run: Run) -> None:
    """Stop a run and every process of its own. Its last checkpoint stays."""
    before = run.move_to("cancelled", only_from=ACTIVE) if run.state in ACTIVE else None
    if before is None:
        raise _nothing_to_cancel(run)
    # Only a held lock proves that the stored process id is still this run's.
    if before.pid and run.is_executing():
        with suppress(psutil.NoSuchProcess):
            leader = psutil.Process(before.pid)
            for process in [*leader.children(recursive=True), leader]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        run.execution_lock().acquire(timeout=30).lock.release()


def cancel_all(runs: Sequence[Run]) -> None:
    """Those that are active. The running one goes last, or the worker would start the next."""
    states = {run: status.state for run, status in statuses_of(runs).items() if status.state in ACTIVE}
    if not states:
        raise _nothing_to_cancel(runs[0])
    for run in sorted(states, key=lambda run: states[run] == "running"):
        with suppress(InputError):  # it has ended, or was deleted, meanwhile
            cancel(run)


def _nothing_to_cancel(run: Run) -> InputError:
    return InputError(f"Run {run.id} is {run.state}, so there is nothing to cancel.")


def resume(run: Run, *, concurrency: int | None = None) -> None:
    """Queue a stopped run again. It goes on from its last checkpoint."""
    state = run.state
    if state not in (*RESUMABLE, "queued"):
        raise InputError(f"Run {run.id} is {state}, so there is nothing to resume.")
    if run.folder.parent != runs_folder():
        raise InputError(f"The queue takes only runs in {runs_folder()}. Use `python -m zoe.execute {run.folder}`.")
    # The number of threads decides how sums round, so it stays. The GPU may be another one by now.
    threads = {name: value for name, value in run.note("launch").items() if name == "OMP_NUM_THREADS"}
    address = stored_address(run)
    if concurrency is not None:
        run.limit_calls(concurrency)
    with worker.queue_lock():
        run.write_note("launch", {**worker.launch_settings(), **threads, **keys.hand_over(address, worker.log_file())})
        run.move_to("queued", only_from=("running", *RESUMABLE) if state == "interrupted" else RESUMABLE)
    worker.wake()


def rename(run: Run, name: str) -> None:
    """The name is its submission's, so the runs that were launched with it take it too."""
    if not (name := " ".join(name.split())):
        raise InputError("A name can't be empty.")
    if run.folder.parent != runs_folder():
        raise InputError(f"Run {run.id} is not one of your runs in {runs_folder()}, so ZOE won't rename it.")
    for other in [other for other, _ in statuses() if other.about.submission == run.about.submission]:
        other.rename(name)


def delete(*runs: Run) -> None:
    """Remove the runs' folders, even damaged ones. If one of them has to stay, they all do."""
    for run in runs:
        if run.folder.parent != runs_folder():
            raise InputError(f"Run {run.id} is not one of your runs in {runs_folder()}, so ZOE won't delete it.")
    with worker.queue_lock():  # so that no run that needs one of these is submitted meanwhile
        present = [run for run in runs if run.folder.exists()]
        _require_unused(present)
        for run in present:
            with suppress(InputError):
                run.move_to("cancelled", only_from=("queued",))
        _require_unused(present)  # the worker may have taken one just before it was cancelled
        # Renamed first, so that a delete that is cut short leaves no damaged run in the list.
        hidden = [run.folder.with_name(f".{run.id}.deleted") for run in present]
        for run, folder in zip(present, hidden, strict=True):
            files.move(run.folder, folder)
            addresses.forget_typed(run)
    for folder in hidden:
        files.remove_folder(folder)


def _require_unused(runs: Sequence[Run]) -> None:
    staying = [other for other, status in statuses() if status.state in ACTIVE and other not in runs]
    for run in runs:
        if run.is_executing():
            raise InputError(f"Run {run.id} is running, so nothing was deleted. Cancel it first.")
        for other in staying:
            if run.id in other.about.needs:
                raise InputError(
                    f"Run {other.id} still needs the weights of run {run.id}, so nothing was deleted. "
                    "Cancel it first, or let it end."
                )


def wait(runs: Sequence[Run], on_tick: Callable[[], None] = lambda: None) -> None:
    """Return once none of the runs is queued or running."""
    woken = time.monotonic()
    while any(run.folder.exists() and run.state in ACTIVE for run in runs):
        on_tick()
        time.sleep(0.3)
        if time.monotonic() - woken > 10:  # in case the worker was killed
            worker.wake()
            woken = time.monotonic()
    on_tick()


def require_done(runs: Sequence[Run]) -> None:
    for run in runs:
        if not run.folder.exists():
            raise RunError(f"Run {run.id} was deleted.")
        if (status := run.status()).state != "done":
            outcome = "failed" if status.state == "failed" else f"was {status.state}"
            raise RunError(f"Run {run.id} {outcome}. {status.error or ''}".strip())
