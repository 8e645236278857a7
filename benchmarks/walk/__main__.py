"""Wander through the app at random, and record what breaks: `python -m benchmarks.walk`."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

from benchmarks.record import RESULTS
from benchmarks.tiny_model import build_tiny_model
from benchmarks.walk.diary import Diary
from benchmarks.walk.scene import scene
from benchmarks.walk.stock import build_stock
from benchmarks.walk.tab import chromium, new_window
from benchmarks.walk.walker import Walker
from zoe.store import files


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.walk", description=__doc__)
    parser.add_argument("--moves", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("-o", "--output", type=Path, default=RESULTS / "walk.json")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the app and the run would outlive the walk

    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        stock = build_stock(Path(scratch, "stock"), str(build_tiny_model(Path(scratch, "model"))))
        with scene(stock, Path(scratch)) as app, new_window(browser) as window:
            diary = Diary(Path(tempfile.mkdtemp(prefix="zoe-walk-")))
            print(f"The moves, and a screenshot of each fault, go to {diary.folder}", flush=True)
            Walker(app, window, diary, arguments.seed).walk(arguments.moves)
            result = {"seed": arguments.seed, **diary.summary()}
    files.write_json(arguments.output, result)
    for name, value in (result | {"faults": len(diary.faults)}).items():
        print(f"{name}: {value}")
    return int(bool(diary.faults))


if __name__ == "__main__":
    sys.exit(main())
