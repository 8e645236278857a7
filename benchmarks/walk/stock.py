"""What a person has after a day with ZOE: kept corpora, finished runs, a downloaded model, and files to upload."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import zoe
from benchmarks.walk.samples import write_uploads
from zoe.corpora.kept import imports
from zoe.execute import execute
from zoe.models.device import SUGGESTED_MODELS
from zoe.store.library import own_runs
from zoe.store.paths import bundled

SMALL: dict[str, Any] = {"train_size": 16, "dev_size": 4, "max_new_tokens": 4, "device": "cpu"}
_KEPT = {"my-chats": "chats.csv", "my-pairs": "pairs.csv", "my-questions": "questions.json"}


@dataclass(frozen=True)
class Stock:
    folder: Path
    model: str

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def hub_cache(self) -> Path:
        return self.folder / "hub"

    def fill(self, home: Path) -> None:
        """Copy in whatever `home` lacks, such as the runs and corpora that the walker has deleted."""
        for original in self.home.glob("*/[!.]*"):
            target = home / original.relative_to(self.home)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                aside = target.with_name(f".{target.name}.copied")
                (shutil.copytree if original.is_dir() else shutil.copy)(original, aside)
                aside.rename(target)


def build_stock(folder: Path, model: str) -> Stock:
    stock = Stock(folder, model)
    with patch.dict(os.environ, ZOE_HOME=str(stock.home)), patch("zoe.jobs.worker.wake", _execute_here):
        trained = zoe.train("demo-qa", methods=["base", "ft", "zoe"], model=model, test_size=40, epochs=1, **SMALL)
        zoe.perturb_move("demo-qa", trained[1:], test_size=8, max_new_tokens=4, device="cpu")
        zoe.perturb_test("demo-dialogues")
        zoe.perturb_swap("demo-pairs", [lambda messages: "A"], test_size=60)
        write_uploads(stock.uploads, trained[0])
        for name, file in _KEPT.items():
            guideline = bundled("data") / "demo-dialogues" / "guideline.md" if name == "my-chats" else None
            imports.keep(name, zoe.load(stock.uploads / file), guideline)
    for name in SUGGESTED_MODELS:
        _cache_as(name, model, stock.hub_cache)
    return stock


def _execute_here() -> None:
    """In place of the worker, which would load torch again for each run."""
    for run in own_runs():
        execute(run, only_if_queued=True)


def _cache_as(name: str, model: str, cache: Path) -> None:
    """The tiny model stands in for those that Train offers, so that its form works offline."""
    repository, revision = cache / f"models--{name.replace('/', '--')}", "0" * 40
    shutil.copytree(model, repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(revision)
