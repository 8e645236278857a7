"""How often each audit declares a bias in clean data, covers the truth, and finds a planted effect.

Run it as `.venv/bin/python -m benchmarks.calibration`. It writes `benchmarks/results/calibration.json`.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import zoe
from benchmarks import synthetic
from zoe.cli.output import print_table
from zoe.finding import Row
from zoe.stats.seeds import derive_seed
from zoe.store import files

MOST_FALSE_ALARMS, LEAST_COVERAGE, LEAST_POWER = 0.07, 0.92, 0.9

# By name: the audit, and what makes its corpora.
TRIALS: dict[str, tuple[str, Callable[[random.Random, bool], synthetic.Case]]] = {
    "position": ("position", synthetic.position),
    "lexical": ("lexical", synthetic.lexical),
    "lexical-search": ("lexical", partial(synthetic.lexical, named=False)),
    "order": ("order", synthetic.order),
    "artifacts": ("artifacts", synthetic.artifacts),
    "priming": ("priming", synthetic.priming),
    "guideline": ("guideline", synthetic.guideline),
}


def measure(name: str, corpora: int, *, planted: bool) -> Row:
    """Any verdict but `none` declares a bias. Each share is of the corpora that got a verdict, or an interval."""
    kind, make = TRIALS[name]
    counted: Counter[str] = Counter()
    for seed in range(corpora):
        case = make(random.Random(derive_seed("calibration", name, planted, seed)), planted)
        finding = zoe.audit(case.corpus, kind, **case.options)
        lists_words = bool(finding.tables.get("overused_words")) and not planted
        counted.update(
            verdicts=finding.verdict is not None, declared=finding.verdict not in (None, "none") or lists_words
        )
        for figure_name, truth in case.truth(finding).items():
            if (figure := finding.figures[figure_name]).low is not None and figure.high is not None:
                counted.update(intervals=1, covered=figure.low - 1e-9 <= truth <= figure.high + 1e-9)
    return {
        "corpora": corpora,
        "with_verdict": int(counted["verdicts"]),
        "declared": counted["declared"] / (corpora if planted else counted["verdicts"]),
        "intervals": counted["intervals"],
        "coverage": counted["covered"] / counted["intervals"] if counted["intervals"] else None,
    }


def misses(result: Row) -> list[str]:
    clean, planted = result["clean"], result["planted"]
    coverage = planted["coverage"] if clean["coverage"] is None else clean["coverage"]
    met = {
        "false alarms": clean["declared"] <= MOST_FALSE_ALARMS,
        "coverage": coverage is None or coverage >= LEAST_COVERAGE,
        "power": planted["declared"] >= LEAST_POWER,
    }
    return [target for target, is_met in met.items() if not is_met]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(TRIALS)}")
    parser.add_argument("--clean", type=int, default=1000)
    parser.add_argument("--planted", type=int, default=300)
    arguments = parser.parse_args()
    target = Path(__file__).parent / "results" / "calibration.json"
    results = files.read_json(target) if target.exists() else {}
    for name in arguments.names or TRIALS:
        print(f"Calibrating {name}", file=sys.stderr)
        results[name] = {
            side: measure(name, getattr(arguments, side), planted=side == "planted") for side in ("clean", "planted")
        }
        files.write_json(target, results)
    columns = {"False alarms": ("clean", "declared"), "Coverage": ("clean", "coverage")}
    columns |= {"Found": ("planted", "declared"), "Coverage, planted": ("planted", "coverage")}
    print_table(
        [
            {
                "Audit": name,
                **{
                    title: "" if (share := result[side][key]) is None else f"{share:.1%}"
                    for title, (side, key) in columns.items()
                },
                "Misses": ", ".join(misses(result)),
            }
            for name, result in results.items()
        ]
    )
    return int(any(map(misses, results.values())))


if __name__ == "__main__":
    sys.exit(main())
