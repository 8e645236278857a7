"""The library's functions. Pages and commands give the same results through the same code."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, overload

from zoe.audits import AUDITS, advice, repairs
from zoe.audits.advice import Advice
from zoe.audits.collection.review import Review, review
from zoe.audits.followed import followed_audit
from zoe.audits.overview import EVERY_AUDIT, audit_all
from zoe.core.errors import InputError
from zoe.core.finding import Finding, Row
from zoe.core.registry import look_up
from zoe.corpora.corpus import Corpus
from zoe.corpora.files.table import FileHints
from zoe.corpora.loading import is_named, load_beside, load_corpus
from zoe.corpora.origin import Reference
from zoe.corpora.predictions import read_predictions
from zoe.corpora.reading import Hints
from zoe.experiments.describe import comparison_of, joint_finding
from zoe.experiments.move.plan import MovePlan, plan_move, plan_prompts
from zoe.experiments.outside import ModelFunction
from zoe.experiments.perturbation import ClassifierSettings
from zoe.experiments.perturbation.plan import DEFAULT_MODELS, PerturbPlan, plan_perturbation
from zoe.experiments.perturbation.variants import Changes
from zoe.experiments.reorder.debiased import debiased_rows, result_of
from zoe.experiments.reorder.order_test import ReorderTest
from zoe.experiments.reorder.plan import ReorderPlan, plan_reorder, plan_reordered_prompts
from zoe.experiments.reorder.rotation import Rotation
from zoe.experiments.reorder.swap import Swap
from zoe.experiments.score import score_predictions
from zoe.experiments.subjects import require_one_source
from zoe.experiments.train.plan import Plan, plan_training
from zoe.jobs import queue
from zoe.methods import DEFAULT_METHODS
from zoe.methods.sweep import parse_sweep
from zoe.perturb.repair import Repaired, Repairer
from zoe.perturb.rewrite import usual_part
from zoe.store.inputs import guarding_inputs
from zoe.store.library import find_run, find_runs, matching_runs
from zoe.store.run import Run
from zoe.store.spec import parse_as
from zoe.store.tables import write_output
from zoe.text.guideline import Guideline

Openable = Corpus | Reference
FilePath = str | os.PathLike[str]


def load(
    corpus: Reference,
    *,
    split: str | None = None,
    columns: Mapping[str, str] | None = None,
    assistant: str | Sequence[str] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    header_row: int | None = None,
) -> Corpus:
    """Open a corpus by its name, its path or `hf:ID[:CONFIG]`, or take dictionaries, a pandas frame or a `Dataset`.

    `columns` maps roles to a table's column names.
    """
    assistants = tuple(_several(assistant or ()))
    hints = Hints(
        dict(columns or {}), assistants, separator, encoding=encoding, no_header=no_header, header_row=header_row
    )
    return load_corpus(corpus, split=split, hints=hints)


@overload
def audit(corpus: Openable, kind: Literal["all"], **options: Any) -> list[Finding]: ...


@overload
def audit(corpus: Openable | Guideline, kind: str, **options: Any) -> Finding: ...


def audit(corpus: Any, kind: str, **options: Any) -> Finding | list[Finding]:
    """Run one audit, such as `audit("ccpe", "lexical", word="like")`.

    The kind `all` gives every audit's finding, strongest first. The kind `guideline` takes a guideline's file.
    `by` names a column, for the figure of each of its values. `against` is an earlier corpus, for the change since.
    """
    entry = look_up({**AUDITS, "all": EVERY_AUDIT}, kind, "audit")
    if not entry.reads_corpus:
        if options.pop("by", None) is not None:
            raise InputError(f"`by` splits a corpus by a column, and the {kind} audit reads a draft, which has none.")
        checked: Finding = entry.load()(corpus, **entry.keywords(kind, options))
        return checked
    by, against = options.pop("by", None), options.pop("against", None)
    options, opened = entry.keywords(kind, options), _opened(corpus)
    if by is not None and not (isinstance(by, str) and by.strip()):
        raise InputError(f"`by` takes the name of one column, not {by!r}.")
    earlier = against if against is None or isinstance(against, Corpus) else load_beside(against, opened)
    if kind == "all":
        return audit_all(opened, by=by, against=earlier, **options)
    return followed_audit(opened, kind, by=by, against=earlier, **options)


def advise(findings: Sequence[Finding]) -> Advice:
    """What to do about a corpus, given its findings from `audit(corpus, "all")`."""
    return advice.advise(findings)


def collection(
    corpus: Openable,
    audit: str | None = None,
    *,
    batches: str | None = None,
    people: str | None = None,
    batch: str | None = None,
    **options: Any,
) -> Review:
    """Review a batch, by default the last: against the one before it, by person, and with the records to redo.

    `batches` and `people` name columns, where ZOE doesn't find them. The options are the audit's.
    """
    return review(_opened(corpus), audit, batches=batches, people=people, batch=batch, **options)


def rewrite(
    corpus: Openable,
    word: str,
    phrases: Sequence[str] | None = None,
    *,
    rate: float = 1.0,
    seed: int = 0,
    pos: str | None = None,
    remove: bool = False,
) -> Repaired:
    """A copy of the corpus with the word varied, or removed. It has `rows`, and `write(path)`."""
    if remove and phrases:
        raise InputError(f"A repair either replaces '{word}' with phrases or removes it. Ask for one of the two.")
    repairer = Repairer(_opened(corpus), word, pos or usual_part(remove=remove))
    return repairer.remove(rate=rate, seed=seed) if remove else repairer.repair(phrases, rate=rate, seed=seed)


def repair(
    corpus: Openable, *, seed: int = 0, match_length: bool = False, cap: float | None = None
) -> repairs.AnyRepair:
    """A copy of the corpus with its evidence, options or responses balanced over the slots.

    Only `match_length=True`, for preferences, and `cap=SHARE`, for instructions, drop records.

    It has `rows` and `write(path)`, and the audit `before` and `after`.
    """
    return repairs.repair(_opened(corpus), seed=seed, match_length=match_length, cap=cap)


def perturb_test(
    corpus: Openable,
    *,
    models: Sequence[str] = DEFAULT_MODELS,
    word: str | None = None,
    phrases: Sequence[str] | None = None,
    train_phrases: Sequence[str] | None = None,
    pos: str | None = None,
    remove: bool = False,
    controls: Sequence[str] | None = None,
    perturbations: Mapping[str, Callable[[str], str]] | None = None,
    out_of_sample: Openable | None = None,
    labels: Mapping[str, str] | None = None,
    fine_tune: bool = False,
    name: str | None = None,
    **settings: Any,
) -> Finding:
    """Train classifiers through the queue, and score them on changed copies of the test set.

    `perturbations` names functions from a text to a text. With those and no word, no word is replaced.
    The settings are `zoe perturb test`'s other options, with underscores.
    """
    opened = _opened(corpus)
    if "model" in settings:
        raise InputError("There is no setting 'model'. Give `models`, a list.")
    changes = Changes(
        word=word,
        part_of_speech=pos,
        remove=remove,
        phrases=phrases,
        train_phrases=train_phrases,
        controls=controls,
        functions=perturbations or {},
    )
    plan = plan_perturbation(
        opened,
        changes,
        parse_as(ClassifierSettings, settings),
        models=list(map(os.fspath, _several(models))),
        out_of_sample=out_of_sample,
        label_map=labels,
        fine_tune=fine_tune,
    )
    return joint_finding(_finished(_submit(plan, name)))


@overload
def perturb_move(
    corpus: Openable, *, prompts: FilePath, position: str = "lead", name: None = None, **settings: Any
) -> Path: ...


@overload
def perturb_move(
    corpus: Openable,
    models: Sequence[Run | str | ModelFunction] = (),
    *,
    predictions: FilePath | Sequence[FilePath] = (),
    position: str = "lead",
    name: str | None = None,
    **settings: Any,
) -> Finding: ...


@guarding_inputs()
def perturb_move(
    corpus: Openable,
    models: Sequence[Run | str | ModelFunction] = (),
    *,
    prompts: FilePath | None = None,
    predictions: FilePath | Sequence[FilePath] = (),
    position: str = "lead",
    name: str | None = None,
    **settings: Any,
) -> Finding | Path:
    """Score models with each example's evidence at each position in turn. Each later one is compared with the first.

    A model is a name, a finished run, or a function from a list of messages to text, which is called in this process.
    For a model elsewhere, `prompts` is a file to write, whose path is returned, and `predictions` are the files of its
    answers.
    """
    named, files = list(_several(models)), list(_several(predictions))
    require_one_source(named, prompts, files)
    opened = _opened(corpus)
    if prompts is not None:
        return plan_prompts(opened, settings, position).prompts.write(prompts, opened.sources)
    plan = plan_move(opened, [*named, *map(read_predictions, files)], settings, position)
    return joint_finding(_finished(_submit(plan, name)))


@overload
def perturb_rotate(corpus: Openable, *, prompts: FilePath, name: None = None, **settings: Any) -> Path: ...


@overload
def perturb_rotate(
    corpus: Openable,
    models: Sequence[Run | str | ModelFunction] = (),
    *,
    predictions: FilePath | Sequence[FilePath] = (),
    name: str | None = None,
    **settings: Any,
) -> Finding: ...


def perturb_rotate(corpus: Openable, models: Any = (), **options: Any) -> Finding | Path:
    """Ask each multiple-choice question with its options in each rotation. Its arguments are `perturb_move`'s."""
    return _reordered(Rotation(), corpus, models, **options)


@overload
def perturb_swap(corpus: Openable, *, prompts: FilePath, name: None = None, **settings: Any) -> Path: ...


@overload
def perturb_swap(
    corpus: Openable,
    models: Sequence[Run | str | ModelFunction] = (),
    *,
    predictions: FilePath | Sequence[FilePath] = (),
    name: str | None = None,
    **settings: Any,
) -> Finding: ...


def perturb_swap(corpus: Openable, models: Any = (), **options: Any) -> Finding | Path:
    """Ask a judge each pair of responses in both orders. Its arguments are `perturb_move`'s."""
    return _reordered(Swap(), corpus, models, **options)


@guarding_inputs()
def _reordered(
    test: ReorderTest,
    corpus: Openable,
    models: Sequence[Run | str | ModelFunction],
    *,
    prompts: FilePath | None = None,
    predictions: FilePath | Sequence[FilePath] = (),
    name: str | None = None,
    **settings: Any,
) -> Finding | Path:
    named, files = list(_several(models)), list(_several(predictions))
    require_one_source(named, prompts, files)
    opened = _opened(corpus)
    if prompts is not None:
        return plan_reordered_prompts(test, opened, settings).prompts.write(prompts, opened.sources)
    plan = plan_reorder(test, opened, [*named, *map(read_predictions, files)], settings)
    return joint_finding(_finished(_submit(plan, name)))


def debiased(test: Finding | Run | str, remedy: str | None = None) -> list[Row]:
    """The predictions of a rotation's or a swap's last model, by the advised remedy, `pride`, `averaged` or `plain`."""
    if isinstance(test, Finding) and "runs" not in test.settings:
        raise InputError(f"A finding of kind {test.kind} has no predictions.")
    reference = test.settings["runs"][-1] if isinstance(test, Finding) else test
    return debiased_rows(result_of(reference if isinstance(reference, Run) else find_run(reference)), remedy)


def train(
    corpus: Openable,
    *,
    methods: Sequence[str] = DEFAULT_METHODS,
    name: str | None = None,
    detach: bool = False,
    **settings: Any,
) -> list[Run]:
    """Queue one run for each method on one split, and wait for them unless detached.

    The settings are `zoe train`'s options, with underscores; `prompt` is the text itself. A list for `alpha`,
    `train_size`, `seed`, `alignment` or `responses_from` makes a grid. A run that doesn't finish raises RunError.
    """
    runs = _submit(plan_training(_opened(corpus), _several(methods), *parse_sweep(settings)), name)
    return runs if detach else _finished(runs)


def score(
    against: Openable | Run,
    predictions: str | os.PathLike[str],
    *,
    name: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    header_row: int | None = None,
    **settings: Any,
) -> Run:
    """Score a model's outputs, a file or a folder, against a run's test set or a corpus. It takes `task` and `metric`.

    The encoding and the header are those of the predictions.
    """
    if unknown := settings.keys() - {"task", "metric"}:
        raise InputError(f"There is no setting '{min(unknown)}'.")
    named = run_named(os.fspath(against)) if isinstance(against, str | os.PathLike) else None
    test_set = against if isinstance(against, Run) else named or _opened(against)
    given = read_predictions(predictions, FileHints(encoding=encoding, no_header=no_header, header_row=header_row))
    return score_predictions(test_set, given, name=name, **settings)


def run_named(name: str) -> Run | None:
    """Where a name may be a run's or a corpus's, a corpus comes before a part of a run's id."""
    matches = matching_runs(name)
    if any(run.id == name or run.folder == Path(name).expanduser().resolve() for run in matches):
        return find_run(name)
    is_corpus = is_named(name) or os.path.exists(name)
    return find_run(name) if matches and not is_corpus else None


def compare(*runs: Run | str | Path) -> list[Finding]:
    """Compare finished runs, given as objects, ids or folders: each later run minus the first.

    Runs that differ only in their seed count as one. Runs that moved the evidence are compared on the examples that
    they share.
    """
    return comparison_of(find_runs(runs)).findings


def show(findings: Finding | Sequence[Finding]) -> None:
    """In a notebook, display a finding's verdict and charts."""
    from zoe.render.notebook import show_finding

    for finding in [findings] if isinstance(findings, Finding) else findings:
        show_finding(finding)


@guarding_inputs()
def write_report(
    path: str | os.PathLike[str],
    corpus: Openable | None = None,
    runs: Sequence[Run | str | Path] = (),
    *,
    guideline: str | os.PathLike[str] | None = None,
) -> None:
    """Write one HTML file on a corpus's audits, on finished runs, or on both."""
    from zoe.experiments.describe import run_chapters
    from zoe.report.file import audit_chapter, collection_chapters, report_bytes

    if corpus is None and not runs:
        raise InputError("A report needs a corpus, or runs, or both.")
    if (target := Path(path).expanduser()).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so its name ends in .html, unlike {target.name}.")
    chapters = run_chapters(find_runs(_several(runs)))
    if corpus is not None:
        opened = _opened(corpus)
        findings = audit(opened, "all", guideline=guideline)
        audits = [audit_chapter(opened, finding, {"guideline": guideline}) for finding in findings]
        chapters[:0] = [*audits, *collection_chapters(opened, findings)]
    write_output(target, report_bytes(chapters), inputs=corpus.files if isinstance(corpus, Corpus) else ())


def _opened(corpus: Openable) -> Corpus:
    return corpus if isinstance(corpus, Corpus) else load_corpus(corpus)


def _several(given: Any) -> Any:
    """One name stands for a list of one, not for its letters."""
    return [given] if isinstance(given, str | os.PathLike | Run) or callable(given) else given


def _submit(plan: Plan | PerturbPlan | MovePlan | ReorderPlan, name: str | None) -> list[Run]:
    for note in plan.device_notes:
        warnings.warn(note, stacklevel=3)
    return queue.submit(plan, name=name)


def _finished(runs: list[Run]) -> list[Run]:
    queue.wait(runs)
    queue.require_done(runs)
    return runs
