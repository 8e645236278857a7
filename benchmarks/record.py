"""Keep finished perturbation runs' scores in `benchmarks/results/NAME.json`, without any text of the corpus.

Run it as `.venv/bin/python benchmarks/record.py NAME RUN RUN...`.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from zoe.core.finding import Row
from zoe.experiments.describe import joint_finding, summary
from zoe.store import files
from zoe.store.library import find_run
from zoe.store.run import Run

RESULTS = Path(__file__).parent / "results"


def perturbation_scores(runs: Sequence[Run]) -> Row:
    finding = joint_finding(runs).to_dict()
    finding["tables"].pop("confusion", None)
    for row in finding["tables"]["drops"]:
        row.pop("examples", None)
    about = [
        {"settings": summary(run)["settings"], "environment": run.note("environment"), "epochs": run.rows("epochs")}
        for run in runs
    ]
    return {"finding": finding, "runs": about}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("runs", nargs="+")
    arguments = parser.parse_args()
    runs = [find_run(reference) for reference in arguments.runs]
    files.write_json(RESULTS / f"{arguments.name}.json", perturbation_scores(runs))


if __name__ == "__main__":
    main()
