"""The papers' experiments as presets: the runs that each needs, and the scores that were published."""

import tomllib
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from zoe.experiments.splits import PAPERS_TRAIN_SIZE
from zoe.methods import METHODS
from zoe.store.paths import bundled
from zoe.store.spec import Frozen

ABLATIONS, ALPHA_SWEEP, SIZE_SWEEP, GUIDELINE = "ablations", "alpha-sweep", "size-sweep", "guideline"
PAPERS_MODEL = "google/flan-t5-large"
OTHER_MODELS = ("google/flan-t5-base", "google/flan-t5-xl")
ALPHAS = (0.1, 0.2, 0.3, 0.4, 0.5)
TRAIN_SIZES = (50, 100, 200, 500, 1000)  # the paper's text gives only the two ends
GUIDELINE_MODELS = ("bilstm", "bert")
# The text's figures, in points of F1: the largest drop, and the most that thesaurus training gains.
GUIDELINE_PUBLISHED = {"bilstm": (None, 3.0), "bert": (5.3, 4.5)}

Scores = tuple[float, float]  # biased and non-biased, in percent


class Pair(Frozen):
    task: str
    corpus: str
    dev_size: int
    test_mix: tuple[int, int]
    methods: dict[str, Scores]
    ablations: tuple[Scores, Scores, Scores]

    @property
    def settings(self) -> dict[str, Any]:
        sizes = {"train_size": PAPERS_TRAIN_SIZE, "dev_size": self.dev_size, "test_mix": self.test_mix}
        metric = "accuracy" if self.task == "nli" else "rouge_l_paper"
        return {"task": self.task, "metric": metric, "train_on": "biased", "best_epoch": "paper", **sizes}


class Line(NamedTuple):
    """One run in one of the paper's tables."""

    label: str
    method: str
    changes: dict[str, Any]
    published: Scores | None


@cache
def pairs() -> dict[str, Pair]:
    entries = tomllib.loads((bundled("data") / "presets" / "zoe-paper.toml").read_text(encoding="utf-8"))
    return {name: Pair(**fields) for name, fields in entries.items()}


def presets() -> dict[str, str]:
    return {
        **{name: f"Tables 1 to 3: {pair.task} on {pair.corpus}" for name, pair in pairs().items()},
        ABLATIONS: "Tables 4 and 8 to 10: ZOE without alignment, and with other models' responses",
        ALPHA_SWEEP: "Figures 3 and 5: α from 0.1 to 0.5",
        SIZE_SWEEP: "Figures 4 and 6: 50 to 1,000 training examples",
        GUIDELINE: "The guideline paper's Table 1: replacing 'like' in CCPE-M",
    }


def lines_of(preset: str, pair: Pair) -> list[Line]:
    plain = {name: Line(METHODS[name].label, name, {}, scores) for name, scores in pair.methods.items()}
    if preset == ABLATIONS:
        unaligned, *from_others = pair.ablations
        others = [
            Line(f"ZOE, from {model.rpartition('/')[2]}", "zoe", {"responses_from": model}, scores)
            for model, scores in zip(OTHER_MODELS, from_others, strict=True)
        ]
        return [plain["ft"], plain["zoe"], Line("ZOE, no alignment", "zoe", {"alignment": False}, unaligned), *others]
    if preset == ALPHA_SWEEP:
        return [plain["ft"], *(Line(f"ZOE, α {alpha}", "zoe", {"alpha": alpha}, None) for alpha in ALPHAS)]
    if preset == SIZE_SWEEP:
        lines = []
        for size, line in product(TRAIN_SIZES, (plain["ft"], plain["zoe"])):
            published = line.published if size == PAPERS_TRAIN_SIZE else None
            lines.append(Line(f"{line.label}, {size} examples", line.method, {"train_size": size}, published))
        return lines
    return list(plain.values())
