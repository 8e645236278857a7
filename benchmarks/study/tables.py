"""The study's tables, from its stored scores: `python -m benchmarks.study.tables`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.study.parts import BEDS, PARTS
from benchmarks.study.stored import path_of
from zoe.comparison.judging import Claim, Judgement, judge
from zoe.comparison.pairing import Paired, Subsets
from zoe.core.finding import Figure, Row
from zoe.methods import method_entry
from zoe.stats.bootstrap import Array
from zoe.store import files
from zoe.store.tables import markdown_table
from zoe.tasks.position import position_rule

SEEDS_FOR_A_VERDICT = 3
_WORK_OF_AUTO = ("ft", "shuffle", "averaged", "zoe-tagged", "auto")  # alone, it would try the others itself
BySeed = dict[int, Row]


@dataclass(frozen=True)
class Results:
    """Of one test bed, on the examples that every run can be judged on."""

    subsets: Subsets
    judged: list[int]
    runs: dict[tuple[str, int], BySeed]  # by label and training size

    @classmethod
    def of(cls, bed: str) -> "Results | None":
        paths = [path_of(name, seed) for name, part in PARTS.items() if part.bed == bed for seed in part.seeds]
        launches = [_launch(path) for path in paths if path.exists()]
        if not launches:
            return None
        test_set, rows = launches[0][0], [row for launch in launches for row in launch[1:]]
        assert {launch[0]["test_digest"] for launch in launches} == {test_set["test_digest"]}
        judged = [at for at in range(len(test_set["groups"])) if all(row["scores"][at] is not None for row in rows)]
        name, unit, labels, place = test_set["rule"]
        groups, positions = (np.array(test_set[key])[judged] for key in ("groups", "positions"))
        runs: dict[tuple[str, int], BySeed] = {}
        for row in rows:
            runs.setdefault((row["label"], row["settings"]["train_size"]), {})[row["settings"]["seed"]] = row
        return cls(Subsets(position_rule(name, unit, tuple(labels), place), groups, positions), judged, runs)

    @property
    def size(self) -> int:
        return max(size for _, size in self.runs)

    def scores(self, runs: BySeed, seeds: Sequence[int]) -> Array:
        return np.array([[runs[seed]["scores"][at] for at in self.judged] for seed in seeds])

    def against_ft(self, size: int, only: int | None = None) -> dict[str, Judgement]:
        """Each method on the seeds that it shares with FT, or on `only` that one."""
        plain, pairs = self.runs["FT", size], {}
        for (label, trained_on), runs in self.runs.items():
            seeds = [seed for seed in runs if seed in plain and only in (None, seed)]
            if trained_on == size and label not in ("FT", "BASE") and seeds:
                pairs[label] = Paired(self.subsets, [self.scores(runs, seeds) - self.scores(plain, seeds)], {})
        return dict(zip(pairs, judge(list(pairs.values())), strict=True))

    def table(self, size: int) -> list[Row]:
        judgements, rows = self.against_ft(size), []
        for (label, trained_on), runs in self.runs.items():
            if trained_on == size:
                means = self.subsets.means(self.scores(runs, list(runs)), (0, 1))
                row = {"Run": label, "Seeds": str(len(runs)) if label != "BASE" else ""}
                row |= {name.replace("_", "-").capitalize(): Figure(mean.value).score() for name, mean in means.items()}
                rows.append(row | _differences(judgements.get(label), len(runs)))
        return rows

    def auto_row(self) -> Row:
        judgements, by_seed = self.against_ft(self.size), self.runs["auto", self.size]
        cost, gain = (judgements[label].overall for label in ("natural", "auto"))
        has_a_cost = cost.verdict == "better" and cost.figure.value
        return {
            "Seeds": str(len(by_seed)),
            "natural − FT": _marked(cost, len(by_seed)),
            "auto chose": ", ".join(dict.fromkeys(row["choice"]["label"] for row in by_seed.values())),
            "auto − FT": _marked(gain, len(by_seed)),
            "Won back": f"{(gain.figure.value or 0) / (cost.figure.value or 1):.0%}" if has_a_cost else "",
            "Time": f"{max(row['ft_runs'] for row in by_seed.values()):.1f}",
        }


def _launch(path: Path) -> list[Row]:
    test_set, *rows = files.read_rows(path)
    for row in rows:
        row["label"] = method_entry(row["method"]).label
        if row["method"] == "auto":
            seconds = {other["method"]: other["cpu_seconds"] for other in rows}
            spent = [seconds.get(method, 0) for method in _WORK_OF_AUTO]
            row["ft_runs"] = math.nan if None in spent else sum(spent) / seconds["ft"]  # a resumed launch has no times
    return [test_set, *rows]


def _differences(judgement: Judgement | None, seeds: int) -> Row:
    return {
        "Overall − FT": _marked(judgement.overall, seeds) if judgement else "",
        "Non-biased − FT": _marked(judgement.non_biased, seeds) if judgement else "",
    }


def _marked(claim: Claim, seeds: int) -> str:
    """A verdict of better or worse is in bold."""
    mark = "**" if claim.verdict in ("better", "worse") and seeds >= SEEDS_FOR_A_VERDICT else ""
    return f"{mark}{claim.figure.difference()}{mark}"


def _print(rows: Sequence[Row]) -> None:
    print(markdown_table(rows, "").replace("\\*", "*"))


def main() -> None:
    measured = {bed: results for bed in BEDS if (results := Results.of(bed))}
    for bed, results in measured.items():
        for size in sorted({size for _, size in results.runs}, reverse=True):
            biased = results.subsets.masks["biased"]
            print(f"{bed}, {size} training examples, {len(biased)} test examples, {biased.sum()} of them biased\n")
            _print(results.table(size))
    _print([{"Test bed": bed, **results.auto_row()} for bed, results in measured.items()])
    missing = [path_of(name, seed) for name, part in PARTS.items() for seed in part.seeds]
    print("Not yet measured:", ", ".join(path.stem for path in missing if not path.exists()) or "nothing")


if __name__ == "__main__":
    main()
