"""By which rule should auto leave FT? `python -m benchmarks.study.dev_rules`.

The study's MuTual runs in `ZOE_HOME` answer dialogues that none of its sets holds, with the right reply in each place.
Dev sets are drawn from those answers. The untuned model is the control: it is no better than FT.
"""

from dataclasses import replace
from random import Random

import numpy as np

import zoe
from benchmarks.record import RESULTS
from zoe.core.finding import Row
from zoe.execute import execute
from zoe.perturb.copies import moved_copies
from zoe.stats import bootstrap
from zoe.stats.bootstrap import Array
from zoe.stats.verdicts import NEGLIGIBLE_BELOW, above_zero
from zoe.store import files
from zoe.store.library import find_run
from zoe.store.run import Run
from zoe.tasks import main_metric

PLAIN, CANDIDATES = "mutual-0-ft", ("mutual-0-shuffle", "mutual-1-shuffle", "mutual-2-shuffle", "mutual-0-base")
DIALOGUES, PLACES, DEV_SIZE, DRAWS = 240, 4, 96, 1000


def fresh_scores(name: str) -> Array:
    """Shape (dialogues, places)."""
    studied = find_run(name)
    records = {part: studied.examples(part) for part in ("train", "dev", "test")}
    used = {example.group for examples in records.values() for example in examples}
    unused = (example for example in zoe.load("mutual").examples() if example.group not in used)
    fresh = list({example.group: example for example in unused if example.split == "train"}.values())
    copies = moved_copies(Random(0).sample(fresh, DIALOGUES), wanted=DIALOGUES * PLACES, seed=0)
    settings, folder = studied.spec.settings, studied.folder.with_name(f"fresh-{name}")
    if not folder.exists():
        model = str(studied.weights) if studied.weights.is_dir() else settings.model
        changes = {"method": "base", "settings": settings.model_copy(update={"model": model})}
        asked = [replace(copy, split="test") for copy in copies]
        Run.create(folder, studied.spec.model_copy(update=changes), records | {"test": asked})
    execute(run := Run(folder))
    metric, rows = main_metric(settings)[1], run.rows("predictions")
    scores = [metric.score(row["prediction"], copy) for row, copy in zip(rows, copies, strict=True)]
    return np.reshape(scores, (DIALOGUES, PLACES))


def rates(gains: Array) -> Row:
    """How often each rule takes the candidate, and how often its interval holds the true gain."""
    random, places, groups = np.random.default_rng(0), np.arange(DEV_SIZE) % PLACES, np.arange(DEV_SIZE)
    draws = []
    for _ in range(DRAWS):
        dev = gains[random.integers(0, DIALOGUES, DEV_SIZE)]
        once = dev[groups, places]
        figures = {
            "places vary": bootstrap.mean(once, groups),
            "places fixed": bootstrap.stratified_mean(once, np.ones(DEV_SIZE), groups, [places == 0, places > 0]),
            "four copies": bootstrap.mean(dev.mean(axis=1), groups),
        }
        draws.append(
            {f"{rule}: taken": above_zero(figure) for rule, figure in figures.items()}
            | {
                f"{rule}: covered": (found.low or 0) <= gains.mean() <= (found.high or 0)
                for rule, found in figures.items()
            }
            | {"any gain of 3 points: taken": once.mean() >= NEGLIGIBLE_BELOW}
        )
    return {"true_gain": round(gains.mean(), 3)} | {key: np.mean([draw[key] for draw in draws]) for key in draws[0]}


def main() -> None:
    plain = fresh_scores(PLAIN)
    files.write_json(RESULTS / "dev-rules.json", {name: rates(fresh_scores(name) - plain) for name in CANDIDATES})


if __name__ == "__main__":
    main()
