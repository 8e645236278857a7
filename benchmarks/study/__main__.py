"""The study of remedies: `python -m benchmarks.study [PART]... [--seed N]...`.

It takes many hours. It skips what `benchmarks/results/study/` has, goes on with a run that was cut short, and shares
the work with other processes that run it.
"""

import argparse
import sys
import time
from contextlib import suppress

from filelock import FileLock, Timeout

from benchmarks.study.parts import BEDS, PARTS, SHARED
from benchmarks.study.stored import path_of, rows_of
from zoe.execute import execute
from zoe.experiments.train.plan import plan_training
from zoe.jobs.queue import require_done
from zoe.methods.sweep import parse_sweep
from zoe.store import files
from zoe.store.library import runs_folder
from zoe.store.paths import home
from zoe.store.run import Run


def measure(name: str, seed: int) -> None:
    part, runs = PARTS[name], []
    bed = BEDS[part.bed]
    settings = SHARED | bed.settings | part.settings | {"seed": seed}
    plan = plan_training(bed.open(), part.methods, *parse_sweep(settings))
    for prepared in plan.runs(name=name, submission=f"{name}-{seed}"):
        folder, started = runs_folder() / prepared.id, time.process_time()
        is_new = not folder.exists()
        run = Run.create(folder, prepared.spec, prepared.records) if is_new else Run(folder)
        execute(run)
        print(f"{time.strftime('%H:%M')} {run.id} {run.state}", file=sys.stderr)
        runs.append(run)
        if is_new:
            run.write_note("study", {"cpu_seconds": round(time.process_time() - started)})
    require_done(runs)
    files.write_rows(path_of(name, seed), rows_of(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, action="append", help="only this one of a part's seeds")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    for name in arguments.parts or PARTS:
        for seed in (seed for seed in PARTS[name].seeds if seed in (arguments.seed or [seed])):
            with suppress(Timeout), FileLock(home() / f"{name}-{seed}.lock", timeout=0):
                if not path_of(name, seed).exists():
                    measure(name, seed)


if __name__ == "__main__":
    main()
