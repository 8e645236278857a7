"""Two real models on ARC and ten subjects of MMLU, with the options rotated, and what each remedy does.

Run it as `ZOE_DATA_DIR=CORPORA .venv/bin/python -m benchmarks.orders`. It runs what `benchmarks/results/orders.json`
lacks, and prints the tables of `docs/results.md`.
"""

import argparse
import os
from pathlib import Path
from typing import Any

import zoe
from benchmarks.record import RESULTS
from zoe.core.finding import Figure, Row
from zoe.experiments.describe import joint_finding
from zoe.experiments.reorder import ReorderSpec
from zoe.experiments.reorder.remedies import LABELS
from zoe.experiments.reorder.tables import verdict_word
from zoe.store import files
from zoe.store.library import find_run
from zoe.store.run import Run
from zoe.store.tables import markdown_table

MODELS = ("google/flan-t5-base", "HuggingFaceTB/SmolLM2-360M-Instruct")
CORPORA: dict[str, dict[str, Any]] = {"arc/ARC-Challenge-Dev.jsonl": {}, "mmlu": {"test_size": 800}}
STORED = RESULTS / "orders.json"


def keep(run: Run) -> None:
    """Without any text of the corpus."""
    spec, finding = run.spec_of(ReorderSpec), joint_finding([run]).to_dict()
    del finding["tables"]["changed"]
    kept = {"finding": finding, "environment": run.note("environment")}
    files.write_json(STORED, _stored() | {_key(str(spec.settings.model), spec.source.name): kept})


def remedy_rows(finding: Row) -> list[Row]:
    return [
        {
            "Model": row["model"],
            "Questions": finding["source"]["name"],
            "Remedy": LABELS[row["remedy"]],
            "Calls": row["calls"],
            "Accuracy": Figure.of(row).percent(),
            "Change": "" if row["remedy"] == "plain" else Figure.of(row["difference"]).points(),
            "Spread": Figure.of(row["spread"]).size_in_points(),
            "Dependence": verdict_word(row["verdict"], row["withheld"]),
        }
        for row in finding["tables"]["remedies"]
    ]


def position_row(finding: Row) -> Row:
    rows = finding["tables"]["by_position"][:4]
    return {
        "Model": rows[0]["model"],
        "Questions": finding["source"]["name"],
        **{row["label"]: f"{row['value']:.1%} (picked {row['picked']:.0%})" for row in rows},
        "Same in every rotation": f"{finding['figures']['consistent_share']['value']:.1%}",
    }


def _stored() -> dict[str, Any]:
    return files.read_json(STORED) if STORED.exists() else {}


def _key(model: str, corpus: str) -> str:
    return f"{model} on {Path(corpus).name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help="finished runs to keep, in place of running what is missing")
    runs = parser.parse_args().runs
    for reference in runs:
        keep(find_run(reference))
    for model in () if runs else MODELS:
        for corpus, settings in CORPORA.items():
            if _key(model, corpus) not in _stored():
                path = Path(os.environ["ZOE_DATA_DIR"], corpus)
                keep(find_run(zoe.perturb_rotate(path, [model], precision="fp32", **settings).settings["runs"][0]))
    findings = [kept["finding"] for kept in _stored().values()]
    print(markdown_table(list(map(position_row, findings)), "Accuracy with the right answer at each position"))
    print(markdown_table([row for finding in findings for row in remedy_rows(finding)], "Remedies"))


if __name__ == "__main__":
    main()
