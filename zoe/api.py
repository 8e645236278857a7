"""The library's functions. Pages and commands give the same results through the same code."""

import os
from collections.abc import Mapping, Sequence
from inspect import signature
from pathlib import Path
from typing import Any

from zoe.audits import AUDITS
from zoe.corpora.corpus import Corpus
from zoe.corpora.loading import load_corpus
from zoe.corpora.reading import Hints
from zoe.errors import InputError
from zoe.experiments.plan import plan_training
from zoe.finding import Finding
from zoe.methods import DEFAULT_METHODS
from zoe.registry import look_up
from zoe.runs import queue
from zoe.runs.comparison import compare_runs
from zoe.store.library import find_run
from zoe.store.run import Run
from zoe.store.spec import parse_settings


def load(
    corpus: str | os.PathLike[str],
    *,
    split: str | None = None,
    columns: Mapping[str, str] | None = None,
    assistant: str | None = None,
    separator: str | None = None,
) -> Corpus:
    """Open a corpus by its name, its path or `hf:ID[:CONFIG]`. `columns` maps roles to a table's column names."""
    return load_corpus(corpus, split=split, hints=Hints(dict(columns or {}), assistant, separator))


def audit(corpus: Corpus | str | os.PathLike[str], kind: str, **options: Any) -> Finding:
    """Run one audit, such as `audit("canard", "position", position="lead")`."""
    run_audit = look_up(AUDITS, kind, "audit").load()
    if unknown := options.keys() - signature(run_audit).parameters.keys():
        raise InputError(f"The {kind} audit has no option '{min(unknown)}'.")
    finding: Finding = run_audit(_opened(corpus), **options)
    return finding


def train(
    corpus: Corpus | str | os.PathLike[str],
    *,
    methods: Sequence[str] = DEFAULT_METHODS,
    name: str | None = None,
    detach: bool = False,
    **settings: Any,
) -> list[Run]:
    """Queue one run for each method on one split, and wait for them unless detached.

    The settings are `zoe train`'s options, with underscores. A run that doesn't finish raises RunError.
    """
    chosen = [methods] if isinstance(methods, str) else methods
    runs = queue.submit(plan_training(_opened(corpus), chosen, parse_settings(settings)), name=name)
    if not detach:
        queue.wait(runs)
        queue.require_done(runs)
    return runs


def compare(*runs: Run | str | Path) -> list[Finding]:
    """Compare finished runs, given as objects, ids or folders: each later run minus the first."""
    return compare_runs([find_run(run) for run in runs])


def _opened(corpus: Corpus | str | os.PathLike[str]) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else load_corpus(corpus)
