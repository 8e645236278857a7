"""auto's search: take the runs beside it, try the other candidates, and keep the chosen one's weights."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress

from zoe.core import processes
from zoe.core.errors import InputError
from zoe.core.records import GroundedExample
from zoe.methods import method_entry
from zoe.methods.auto import FINAL, cell_of_candidate, raced, stage_of
from zoe.methods.auto.choice import Outcome, choose, shows_no_shortcut
from zoe.methods.auto.trials import EARLY, Trial, Trials, scores_of
from zoe.methods.sweep import SweepCell, cell_label
from zoe.store import files
from zoe.store.run import Run
from zoe.training import stages
from zoe.training.dev_score import DevSet
from zoe.training.method import Method

_TABLES = {stages.TESTING: "predictions", stages.TESTING_MOVED: "moved-predictions"}

log = logging.getLogger(__name__)


class Auto(Method):
    def tune(self) -> None:
        run, trials = self.context.run, Trials(self.context)
        trials.wait()
        if not run.note("choice"):
            tried = list(self._tried(trials))
            chosen, choice = choose(DevSet(run), [outcome for outcome, _ in tried])
            log.info(choice["reason"])
            trials.wait()
            _take_over(run, next(source for outcome, source in tried if outcome is chosen))
            run.write_note("choice", choice)  # last, since a resumed run goes by it
            trials.wait()
        trials.load(run.weights)

    def predict(self, examples: Sequence[GroundedExample], *, stage: str) -> list[str]:
        """A chosen run from beside it has answered the test set already, with the same weights."""
        run = self.context.run
        chosen = [row["run"] for row in run.note("choice").get("candidates", ()) if row["fate"] == "chosen"]
        for other in runs_beside(run).values() if stage in _TABLES else ():
            if [other.id] == chosen and other.spec.test_digest == run.spec.test_digest:
                with suppress(InputError, KeyError):
                    answers = {row["id"]: row["prediction"] for row in other.rows(_TABLES[stage])}
                    return [answers[example.id] for example in examples]
        return super().predict(examples, stage=stage)

    def _tried(self, trials: Trials) -> Iterator[tuple[Outcome, Run]]:
        """FT first. Each with the run that has its weights."""
        run, dev = self.context.run, DevSet(self.context.run)
        beside = runs_beside(run)
        every_cell = [*map(cell_of_candidate, run.spec.candidates), *beside]

        def outcome(source: Run, scores_in: str = "dev") -> Outcome:
            cell, is_beside = SweepCell(source.spec.method, source.spec.settings), not isinstance(source, Trial)
            label, scores = cell_label(cell, every_cell), scores_of(source, scores_in)
            return Outcome(label, cell.method, scores, scores_in == "dev", source.id if is_beside else None)

        first, *others = run.spec.candidates
        plain = beside.get(cell_of_candidate(first))
        if plain is None:
            trials.finish(plain := Trial(run, first), stage_of(first))
        for source in dict.fromkeys([plain, *beside.values()]):
            yield outcome(source), source

        left = [other for other in others if cell_of_candidate(other) not in beside]
        if shows_no_shortcut(dev, outcome(plain)):
            left = [candidate for candidate in left if not method_entry(candidate.method).trains]
        early = {}
        for candidate in left:
            trial = Trial(run, candidate)
            log.info("Trying %s", candidate.label)
            if candidate in raced(left):
                early[trial] = dev.mean(trials.first_look(trial, stage_of(candidate)))
            else:
                trials.finish(trial, stage_of(candidate), plain.weights)
                yield outcome(trial), trial
        if early:
            leader, *weaker = sorted(early, key=lambda trial: -early[trial])
            for trial in weaker:
                trials.drop_checkpoints(trial)
                yield outcome(trial, EARLY), trial
            trials.finish(leader, FINAL)
            yield outcome(leader), leader


def runs_beside(run: Run) -> dict[SweepCell, Run]:
    """Those that it was launched with, as far as they are finished and whole."""
    found = {}
    for name in run.about.needs:
        other = Run(run.folder.parent / name)
        with suppress(InputError):
            if other.state == "done" and other.weights.is_dir() and "scores" in other.note("dev"):
                found[SweepCell(other.spec.method, other.spec.settings)] = other
    return found


def _take_over(run: Run, chosen: Run) -> None:
    """A copy, so that the run stays whole when the other is deleted."""
    if processes.is_first():
        with files.folder_written_aside(run.weights) as aside:
            shutil.copytree(chosen.weights, aside, dirs_exist_ok=True)
    for table in ("loss", "epochs"):
        run.write_rows(table, chosen.rows(table))
    run.write_note("dev", chosen.note("dev"))
