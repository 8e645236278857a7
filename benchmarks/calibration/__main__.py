"""How often ZOE raises a false alarm on clean data, or gives an all-clear despite a planted 15 points.

Run it as `.venv/bin/python -m benchmarks.calibration`. It writes `benchmarks/results/calibration.json`.
"""

import argparse
import random
import sys
from importlib import import_module
from pathlib import Path
from statistics import mean

from benchmarks.calibration.trial import Trial
from zoe.core.finding import Row
from zoe.render.terminal import print_table
from zoe.stats.seeds import derive_seed
from zoe.store import files

# Each module has its TRIALS, by name.
FAMILIES = (
    *("position", "words", "choices", "pairs", "openers"),
    *("comparisons", "perturbations", "moves", "orders", "collection", "groups", "pilots"),
)
MOST_ERRORS = 0.05
RESULTS = Path(__file__).parents[1] / "results" / "calibration.json"


def measure(name: str, trial: Trial, size: int, corpora: int) -> Row:
    outcomes = [trial.run(random.Random(derive_seed("calibration", name, size, seed)), size) for seed in range(corpora)]
    covered = [holds for outcome in outcomes for holds in outcome.covered]
    row: Row = {
        "trial": name,
        "planted": trial.planted,
        "size": size,
        "corpora": corpora,
        "alarms": sum(outcome.alarm for outcome in outcomes) / corpora,
        "all_clears": sum(outcome.all_clear for outcome in outcomes) / corpora,
        "coverage": float(mean(covered)) if covered else None,
    }
    if trial.least_found:
        row["least_found"] = trial.least_found
    if outcomes[0].trips is not None:
        row["trips"] = sum(bool(outcome.trips) for outcome in outcomes) / corpora
        row["alarms_or_trips"] = sum(bool(outcome.alarm or outcome.trips) for outcome in outcomes) / corpora
    return row


def misses(row: Row) -> bool:
    if row["alarms"] < row.get("least_found", 0):
        return True
    return bool(row["all_clears" if row["planted"] else "alarms"] > MOST_ERRORS)


def shown(row: Row) -> Row:
    return {
        "Trial": row["trial"],
        "Truth": "planted" if row["planted"] else "clean",
        "Size": row["size"],
        "Alarms": f"{row['alarms']:.1%}",
        "Gate trips": f"{row['trips']:.1%}" if "trips" in row else "",
        "Either": f"{row['alarms_or_trips']:.1%}" if "trips" in row else "",
        "All-clears": f"{row['all_clears']:.1%}",
        "Coverage": "" if row["coverage"] is None else f"{row['coverage']:.1%}",
        "Target": "missed" if misses(row) else "met",
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"some of: {', '.join(FAMILIES)}")
    parser.add_argument("--corpora", type=int, default=1000, help="with fewer, nothing is written")
    parser.add_argument("--only", default="", help="the trials with this in their name; nothing is written")
    arguments = parser.parse_args()
    measured = []
    for family in arguments.families or FAMILIES:
        rows = []
        for name, trial in import_module(f"benchmarks.calibration.{family}").TRIALS.items():
            if arguments.only in name:
                print(f"Calibrating {name}", file=sys.stderr)
                rows += [measure(name, trial, size, min(arguments.corpora, trial.most_corpora)) for size in trial.sizes]
        if arguments.corpora >= 1000 and not arguments.only:
            files.write_json(RESULTS, files.read_json(RESULTS) | {family: rows})
        measured += rows
    print_table(list(map(shown, measured)))
    return int(any(map(misses, measured)))


if __name__ == "__main__":
    sys.exit(main())
