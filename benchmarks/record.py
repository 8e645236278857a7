"""Keep finished runs' scores in `benchmarks/results/NAME.json`, without any text of the corpus.

Run it as `.venv/bin/python benchmarks/record.py NAME RUN RUN...`. Of training runs, the first is the baseline.
"""

import argparse
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from zoe.finding import Row
from zoe.runs.comparison import compare_runs
from zoe.runs.describe import summary
from zoe.runs.findings import joint_finding
from zoe.runs.scores import score_run
from zoe.store import files
from zoe.store.library import find_run
from zoe.store.run import Run


def scores_of(run: Run) -> Row:
    finding = score_run(run).to_dict()
    return {
        "id": run.id,
        "spec": run.spec.model_dump(mode="json"),
        "environment": run.note("environment"),
        "alignment": run.note("alignment") or None,
        "epochs": run.rows("epochs"),
        "figures": finding["figures"],
        "by_pooled_position": finding["tables"]["by_pooled_position"],
        "answer_positions": finding["tables"]["answer_positions"],
    }


def training_scores(runs: Sequence[Run]) -> Row:
    comparisons = [
        {
            "run": finding.settings["run"],
            "baseline": finding.settings["baseline"],
            "verdict": finding.verdict,
            "figures": {name: asdict(figure) for name, figure in finding.figures.items()},
        }
        for finding in compare_runs(runs)
    ]
    return {"runs": [scores_of(run) for run in runs], "comparisons": comparisons}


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
    scores = training_scores if runs[0].about.kind == "train" else perturbation_scores
    files.write_json(Path(__file__).parent / "results" / f"{arguments.name}.json", scores(runs))


if __name__ == "__main__":
    main()
