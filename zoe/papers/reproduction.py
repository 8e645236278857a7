"""Plan the papers' experiments, find the runs that exist already, and queue the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from zoe.comparison.arms import OF_THE_MACHINE
from zoe.core.errors import InputError
from zoe.core.registry import look_up
from zoe.core.wording import flags
from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import why_unlabelled
from zoe.corpora.loading import load_corpus
from zoe.experiments.perturbation import ClassifierSettings
from zoe.experiments.perturbation.plan import PerturbPlan, plan_perturbation
from zoe.experiments.perturbation.variants import Changes
from zoe.experiments.train.plan import Plan, plan_cells
from zoe.jobs import queue
from zoe.methods import method_entry, outdated_by
from zoe.methods.sweep import SweepCell
from zoe.papers import presets as papers
from zoe.papers.presets import Line
from zoe.store.kind import AnyPlan, PreparedRun
from zoe.store.library import statuses
from zoe.store.run import RESUMABLE, Run
from zoe.store.spec import Spec, parse_as, parse_settings

_OF_EVERY_PAIR = (papers.ABLATIONS, papers.ALPHA_SWEEP, papers.SIZE_SWEEP)
_CHECKPOINTS = 6  # two of them for a moment, each with Adam's two moments
_UTTERANCES = "user-utterances.csv"


@dataclass(frozen=True)
class Needs:
    runs: int = 0
    seconds: float = 0
    disk_gb: float = 0


@dataclass(frozen=True)
class Reproduction:
    presets: list[str]
    plans: dict[str, Plan] = field(default_factory=dict)  # for each pair
    lines: dict[tuple[str, str], list[tuple[Line, SweepCell]]] = field(default_factory=dict)  # for each preset and pair
    guideline: PerturbPlan | None = None
    obstacles: dict[str, str] = field(default_factory=dict)  # for each pair, or the guideline's table, that can't run

    def specs(self, pair: str) -> dict[SweepCell, Spec]:
        return {cell: self.plans[pair].spec(*cell, name=pair, submission="") for cell in self.plans[pair].cells}

    def guideline_specs(self) -> list[Spec]:
        return [run.spec for run in self.guideline.runs(name=papers.GUIDELINE, submission="")] if self.guideline else []

    def needs(self) -> Needs:
        """Of the runs that are not done."""
        done = {key for key, run in existing_runs().items() if run.state == "done"}
        left = [
            (plan.seconds[cell], plan.weights_gb if method_entry(cell.method).has_weights else 0)
            for pair, plan in self.plans.items()
            for cell, spec in self.specs(pair).items()
            if identity(spec) not in done
        ]
        if self.guideline:
            rows = zip(self.guideline.rows(), self.guideline_specs(), strict=True)
            left += [
                (self.guideline.seconds_of(model), 4 * model.parameters / 2**30)
                for (model, _), spec in rows
                if identity(spec) not in done
            ]
        seconds, sizes = zip((0, 0), *left, strict=True)
        return Needs(len(left), sum(seconds), sum(sizes) + _CHECKPOINTS * max(sizes))

    def queue_missing(self) -> list[Run]:
        """Stopped runs are resumed. It returns the runs that are not done."""
        existing, waiting = existing_runs(), []
        plans: dict[str, AnyPlan] = {**self.plans, **({papers.GUIDELINE: self.guideline} if self.guideline else {})}
        for name, plan in plans.items():
            specs = self.specs(name).values() if name in self.plans else self.guideline_specs()
            found = [existing[key] for key in map(identity, specs) if key in existing]
            for run in found:
                if run.state in RESUMABLE:
                    queue.resume(run)
            waiting += [run for run in found if run.state != "done"]
            if len(found) < len(specs):
                waiting += queue.enqueue(_missing(plan.runs(name=name, submission=queue.new_submission()), existing))
        return waiting


def plan_reproduction(presets: Sequence[str], given: Mapping[str, Any], only: Sequence[str] = ()) -> Reproduction:
    """`given` overrides the paper's settings. `only` limits the ablations and the sweeps to some pairs."""
    presets = list(dict.fromkeys(presets)) or list(papers.presets())
    for name in presets:
        look_up(papers.presets(), name, "preset")
    for name in only:
        look_up(papers.pairs(), name, "pair")
    parse_settings(dict(given))
    result = Reproduction(presets)
    for name, pair in papers.pairs().items():
        wanted = parse_settings(pair.settings | dict(given))
        of_pair = {
            (preset, name): [
                (line, SweepCell(line.method, wanted.model_copy(update=line.changes)))
                for line in papers.lines_of(preset, pair)
            ]
            for preset in presets
            if preset == name or (preset in _OF_EVERY_PAIR and name in (only or [name]))
        }
        result.lines.update(of_pair)
        try:
            if cells := [cell for lines in of_pair.values() for _, cell in lines]:
                plan = plan_cells(load_corpus(pair.corpus), wanted, cells, lenient=True)
                options = flags({**given, "model": plan.settings.model, "only": name})
                result.plans[name] = replace(plan, command=("reproduce", *(preset for preset, _ in of_pair), *options))
        except InputError as error:
            result.obstacles[name] = str(error)
    if papers.GUIDELINE in presets:
        settings = parse_as(ClassifierSettings, {name: given[name] for name in given.keys() & {"device", "precision"}})
        try:
            grid = plan_perturbation(_labelled_ccpe(), Changes(word="like"), settings, models=papers.GUIDELINE_MODELS)
            return replace(result, guideline=grid)
        except InputError as error:
            result.obstacles[papers.GUIDELINE] = str(error)
    return result


def identity(spec: Spec) -> str:
    """Equal for two runs that do the same work."""
    kept = spec.model_dump(
        include={"kind", "method", "test_digest", "trained_on", "train_with", "variants", "settings"}
    )
    kept["settings"] = {name: value for name, value in kept["settings"].items() if name not in OF_THE_MACHINE}
    return repr([spec.source.digest, kept])


def existing_runs() -> dict[str, Run]:
    """Of equal runs, one that is done. One that was done before its method changed did other work."""
    done_last = sorted(statuses(), key=lambda listed: listed[1].state == "done")
    return {identity(run.about): run for run, status in done_last if not (status.state == "done" and outdated_by(run))}


def _missing(prepared: Sequence[PreparedRun], existing: Mapping[str, Run]) -> list[PreparedRun]:
    """A run that needs another's weights takes those of the one that exists."""
    ids = {run.id: existing[identity(run.spec)].id for run in prepared if identity(run.spec) in existing}
    missing = []
    for run in prepared:
        if run.id not in ids:
            needs = tuple(ids.get(needed, needed) for needed in run.spec.needs)
            missing.append(replace(run, spec=run.spec.model_copy(update={"needs": needs})))
    return missing


def _labelled_ccpe() -> Corpus:
    """A copy without spans may have the users' utterances, with labels, beside it."""
    corpus = load_corpus("ccpe")
    folder = corpus.entry.local_folder() if corpus.entry else None
    if folder and (folder / _UTTERANCES).is_file() and why_unlabelled(corpus):
        return load_corpus(folder / _UTTERANCES)
    return corpus
