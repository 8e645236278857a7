"""Which prompt to take as a default: `python -m benchmarks.prompts`.

It works without the study's test documents, and scores on others that it holds out. The scores go to
`benchmarks/results/prompts.json`.
"""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import zoe
from benchmarks.record import RESULTS
from zoe.comparison.scores import score_run
from zoe.core.finding import Row
from zoe.corpora.corpus import Corpus
from zoe.corpora.labelled_view import labelled_texts
from zoe.execute import execute
from zoe.experiments.splits import hold_out
from zoe.experiments.train.plan import plan_training
from zoe.store import cache, files
from zoe.store.library import new_submission, runs_folder
from zoe.store.run import Run
from zoe.store.spec import Settings, parse_settings

SHARED = {"model": "google/flan-t5-small", "epochs": 1, "train_on": "biased", "train_size": 200, "dev_size": 8}


@dataclass(frozen=True)
class Trial:
    corpus: str
    other_prompt: str  # beside the default
    methods: tuple[str, ...] = ("base",)
    settings: dict[str, Any] = field(default_factory=lambda: {"test_size": 250})


TRIALS = [
    Trial(
        "canard",
        "Copy the sentence of the passage that answers the question.{history} Question: {question} Passage: {document}",
    ),
    Trial(
        "canard",
        "Write the next question about the passage.{history} Passage: {document}",
        ("base", "ft"),
        {"task": "cqg", "train_size": 100, "test_size": 150},
    ),
    Trial(
        "doc2dial",
        "Answer the user with words from the document.{history} User: {question} Document: {document}",
        ("base", "ft"),
        {"test_size": 150},
    ),
    Trial(
        "cnn_dailymail", "Summarize this article. Article: {document}", settings={"train_size": 150, "test_size": 150}
    ),
    Trial("mutual", "{question} Which of these is the most sensible reply? {options}"),
    Trial(
        "snli", "Premise: {document} Hypothesis: {question} Does the premise entail the hypothesis? Options: {labels}"
    ),
]


def without_test_documents(corpus: Corpus) -> Corpus:
    """What is left counts as a partial copy, so a plan holds out a part of it afresh."""
    examples: list[Any] = list(corpus.examples()) or list(labelled_texts(corpus))
    tested = {example.group for example in hold_out(examples, Settings().split_seed, corpus.source.partial)[0]}
    rest = [example for example in examples if example.group not in tested]
    return replace(corpus, digest=cache.key_of(corpus.digest, "dev"), read=lambda: iter(rest), known_partial=True)


def scores(trial: Trial, prompt: str | None) -> list[Row]:
    settings = parse_settings(SHARED | trial.settings | {"prompt": prompt})
    plan, rows = plan_training(without_test_documents(zoe.load(trial.corpus)), trial.methods, settings), []
    for prepared in plan.runs(name="prompts", submission=new_submission()):
        execute(run := Run.create(runs_folder() / prepared.id, prepared.spec, prepared.records))
        about = {"corpus": trial.corpus, "method": run.spec.method, "prompt": run.spec.settings.prompt}
        rows.append(about | {"is_default": prompt is None, "overall": asdict(score_run(run).figures["overall"])})
    return rows


def main() -> None:
    rows = [row for trial in TRIALS for prompt in (None, trial.other_prompt) for row in scores(trial, prompt)]
    files.write_json(RESULTS / "prompts.json", rows)


if __name__ == "__main__":
    main()
