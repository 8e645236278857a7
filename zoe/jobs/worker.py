"""The detached worker: it executes queued runs one at a time, and exits when there are none.

With a ticket as its argument it holds a key, and executes only the runs that the key was given for: see `keys`.
"""

import os
import shutil
import socket
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from zoe.core.errors import InputError
from zoe.jobs import detached, keys
from zoe.jobs.forker import Forker, modules_of
from zoe.store.library import statuses
from zoe.store.paths import home
from zoe.store.run import Run

# A worker serves everyone who submits while it lives, so each run carries its own. No token is among them.
_LAUNCH_VARIABLES = ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "HF_HOME", "HF_HUB_CACHE", "ZOE_NO_CPU_FAST_PATH")
_KEY_GONE = "The process that held its key ended before the run's turn. Resume it, and it gets the key again."


def launch_settings() -> dict[str, str | None]:
    return {name: os.environ.get(name) for name in _LAUNCH_VARIABLES}


def wake() -> None:
    """Start a worker if runs are waiting and none is at work."""
    if not _next_run():
        return
    try:
        _lock().acquire(timeout=0.2).lock.release()
    except Timeout:
        return
    worker = detached.start(["zoe.jobs.worker"], log_file(), {})
    threading.Thread(target=worker.wait, daemon=True).start()  # or it would linger as a zombie


def work() -> None:
    for finished, status in statuses():
        if status.state == "done":  # its process may have died before it had tidied up
            shutil.rmtree(finished.scratch, ignore_errors=True)
    _take_turn(None, {})


def hold_key(ticket: str) -> None:
    key_variables = keys.take_from_environment()
    with queue_lock():  # its runs are queued once this is free
        pass
    woken = time.monotonic()
    while any(_ticket_of(run) == ticket for run in _queued()):
        if _next_run(ticket):
            _take_turn(ticket, key_variables)
            woken = 0
        else:
            time.sleep(0.3)
        if time.monotonic() - woken > 10:  # the usual worker leaves at a run that is not its own
            wake()
            woken = time.monotonic()
    wake()


def queue_lock() -> FileLock:
    return FileLock(home() / "queue.lock")


def log_file() -> Path:
    return home() / "worker.log"


def _take_turn(ticket: str | None, key_variables: Mapping[str, str]) -> None:
    # Look again after letting go of the lock: whoever queued a run just before relied on this worker.
    while _next_run(ticket):
        try:
            with _lock().acquire(timeout=2):
                _empty_the_queue(ticket, key_variables)
        except Timeout:
            return


def _lock() -> FileLock:
    return FileLock(home() / "worker.lock")


def _queued() -> list[Run]:
    queued = [(status.since, run.id, run) for run, status in statuses() if status.state == "queued"]
    return [run for *_, run in sorted(queued)]


def _next_run(ticket: str | None = None) -> Run | None:
    """The first in the queue, if it is this worker's."""
    return next((run for run in _queued()[:1] if _ticket_of(run) == ticket), None)


def _ticket_of(run: Run) -> str | None:
    """None for the usual worker, which also gets the runs of a holder that has died."""
    holder = keys.holder_of(run)
    return holder.ticket if holder and holder.is_alive else None


def _empty_the_queue(ticket: str | None, key_variables: Mapping[str, str]) -> None:
    forker, serves = None, None
    try:
        while run := _next_run(ticket):
            modules, variables = modules_of(run), {**_launch_of(run), **keys.withheld_from(run), **key_variables}
            # A later launch imports afresh, since packages may have been upgraded meanwhile.
            wanted = (run.about.submission, modules, variables)
            if any(status.state == "running" for _, status in statuses()):  # it outlived the last worker
                time.sleep(1)
            elif (holder := keys.holder_of(run)) and not holder.is_alive:
                with suppress(InputError, FileNotFoundError):  # it was deleted meanwhile
                    run.move_to("interrupted", only_from=("queued",), error=_KEY_GONE)
            elif wanted != serves:  # the queue may change during the imports, so it is read again after them
                if forker:
                    forker.close()
                forker, serves = Forker(modules, variables, log_file()) if modules else None, wanted
            else:
                _execute(run, forker, variables)
    finally:
        if forker:
            forker.close()


def _execute(run: Run, forker: Forker | None, variables: detached.Variables) -> None:
    try:
        queued_since = run.status().since
        if forker and forker.is_alive:
            code = forker.execute(run)
        else:  # if an import ended the forker, it now ends the run, which can say so
            command = [*_launcher(run), "zoe.execute", str(run.folder), "--only-if-queued"]
            code = detached.start(command, run.log_file, variables).wait()
        if code is None:  # the run goes on by itself, or is still queued
            return
        if code < 0 and run.status().state == "interrupted":
            cause = f"Its process was ended by signal {-code}. If nobody did that, the machine ran out of memory."
            run.move_to("interrupted", only_from=("running",), error=cause)
        elif run.status().since == queued_since:
            last_line = run.log().strip().rpartition("\n")[2]
            run.move_to("failed", only_from=("queued",), error=f"It could not start (exit code {code}). {last_line}")
    except (InputError, FileNotFoundError):
        if run.folder.exists():  # otherwise it was deleted meanwhile
            raise


def _launcher(run: Run) -> list[str]:
    count = run.kind.processes(run.about)
    if count == 1:
        return []
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        meeting = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    return ["torch.distributed.run", f"--nproc-per-node={count}", *meeting, "--module"]


def _launch_of(run: Run) -> dict[str, str | None]:
    with suppress(InputError):
        return {name: value for name, value in run.note("launch").items() if name in _LAUNCH_VARIABLES}
    return {}


if __name__ == "__main__":
    if sys.argv[1:]:
        hold_key(sys.argv[1])
    else:
        work()
