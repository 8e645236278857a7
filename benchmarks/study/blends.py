"""Does a blend of two runs' weights beat `shuffle`? `python -m benchmarks.study.blends PART`.

A blend would cost auto no training. It is scored on the dev copies, with the part's runs that are in `ZOE_HOME`.
"""

import argparse
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.record import RESULTS
from benchmarks.study.parts import PARTS
from zoe.core.finding import Row
from zoe.execute import execute
from zoe.methods.auto.trials import scores_of
from zoe.methods.averaged import write_average
from zoe.store import files
from zoe.store.library import find_run
from zoe.store.run import Run
from zoe.training.dev_score import DevSet

SHARES_OF_SHUFFLE = {"base": 0.75, "ft": 0.5, "zoe": 0.75}  # by the other end of the blend


def blended(shuffle: Run, other: Run, share: float, scratch: Path) -> Row:
    settings, dev = shuffle.spec.settings, DevSet(shuffle)
    start = str(other.weights) if other.weights.is_dir() else settings.model
    write_average(
        shuffle.weights, settings.model_copy(update={"model": start, "tuned_share": share}), scratch / "blend"
    )
    changes = {"method": "base", "settings": settings.model_copy(update={"model": str(scratch / "blend")})}
    asked = [replace(copy, split="test") for copy in dev.examples]
    records = {"train": shuffle.examples("train"), "dev": shuffle.examples("dev"), "test": asked}
    execute(run := Run.create(scratch / "run", shuffle.spec.model_copy(update=changes), records))
    run.require_done()
    scores = dev.scores_of([row["prediction"] for row in run.rows("predictions")])
    return {"dev_score": dev.mean(scores), "minus_shuffle": asdict(dev.difference(scores, scores_of(shuffle)))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[name for name, part in PARTS.items() if "shuffle" in part.methods])
    part, rows = parser.parse_args().part, []
    for seed in PARTS[part].seeds:
        for method, share in SHARES_OF_SHUFFLE.items():
            shuffle, other = (find_run(f"{part}-{seed}-{name}") for name in ("shuffle", method))
            with tempfile.TemporaryDirectory() as scratch:
                about = {"seed": seed, "blended_with": method, "share_of_shuffle": share}
                rows.append(about | blended(shuffle, other, share, Path(scratch)))
    files.write_json(RESULTS / f"blends-{part}.json", rows)


if __name__ == "__main__":
    main()
